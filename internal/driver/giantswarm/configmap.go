package giantswarm

import (
	"regexp"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// valuesOf layers the pasted ConfigMaps that an App names. Their names follow no one scheme. It returns nil on a blocker.
func (p *importer) valuesOf(app *driver.Manifest) (*values.Document, []*driver.Manifest) {
	merged, _ := values.Parse(app.Document.Source(), "")
	var read []*driver.Manifest
	var missing cluster.Path
	for _, field := range configFields {
		name := app.Document.Scalar(field.Key("name"))
		if name == "" {
			continue
		}
		configMap := p.configMap(app.Document.Scalar(field.Key("namespace")), name)
		missing = ""
		if configMap == nil {
			missing = field
			continue
		}
		app.MarkUsed(field)
		configMap.MarkUsed("metadata.namespace", labelField(clusterLabel))
		document := p.valuesIn(configMap)
		if document == nil {
			return nil, nil
		}
		read = append(read, configMap)
		if len(read) == 1 {
			merged = document
		} else if err := merged.Overlay(document); err != nil {
			p.refuse(configMap, "data", "cannot be layered over %s: %v", read[0].GetName(), err)
			return nil, nil
		}
	}
	// The last ConfigMap wins over the others, so without it the import would describe a different cluster.
	if missing != "" {
		name := app.Document.Scalar(missing.Key("name"))
		p.refuse(app, missing,
			"keeps its values in the ConfigMap %s, which is not in the input: paste the two together, or the values alone", name)
		return nil, nil
	}
	return merged, read
}

func (p *importer) configMap(namespace, name string) *driver.Manifest {
	for _, m := range driver.OfKind(p.manifests, configMapKind) {
		if m.GetName() == name && m.MayBeIn(namespace) {
			return m
		}
	}
	return nil
}

// valuesIn parses the text in a ConfigMap, with the lines that it has in the paste. It returns nil on a blocker.
func (p *importer) valuesIn(m *driver.Manifest) *values.Document {
	p.used = append(p.used, m)
	keys := m.Document.Keys("data")
	if len(keys) != 1 {
		p.refuse(m, "data", "must have exactly one key in data, which holds the values")
		return nil
	}
	field := cluster.Path("data").Key(keys[0])
	if len(m.Document.Keys(field)) > 0 {
		p.refuse(m, field, "must hold its values as text: put a | after %q", keys[0]+":")
		return nil
	}
	m.MarkUsed(field)

	source, start := m.Document.Locate(field)
	// Only a literal block has a line for each line of its text.
	literal := regexp.MustCompile(regexp.QuoteMeta(keys[0]) + `["']?:[ \t]+\|`).MatchString(m.Document.Text())
	inPaste := func(line int) int {
		if literal {
			return start + line
		}
		return start
	}
	refuse := func(problems cluster.Problems) {
		for _, problem := range problems {
			problem.Source = source
			problem.Line = inPaste(problem.Line)
			p.problems = append(p.problems, problem)
		}
	}
	document, problems := values.Parse(source, m.Document.Scalar(field))
	if document == nil {
		refuse(problems)
		return nil
	}
	// Layering one ConfigMap over another would hide these.
	if ambiguities := document.Ambiguities(); len(ambiguities) > 0 {
		refuse(ambiguities)
		return nil
	}
	return document.Relocated(func(path cluster.Path) (string, int) { return source, inPaste(document.Line(path)) })
}
