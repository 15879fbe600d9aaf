package plan

import (
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// WithFileChanges returns the revision's Spec with the changes that people have made to its files in Git.
func (c Revision) WithFileChanges(d driver.Driver, wrote, found []cluster.File) (cluster.Spec, error) {
	var specs []cluster.Spec
	for _, files := range [][]cluster.File{wrote, found} {
		spec, problems := c.readBack(d, SourcesOf(files))
		if problems.HasBlocker() {
			cause := problems.Where(cluster.Problem.Blocks)[0]
			reason := strings.TrimPrefix(cause.Source+": "+cause.String(), ": ")
			return c.Spec, cluster.Refuse(cluster.Conflict, "What is in Git cannot be read back as values: %s. Mend it there.", reason)
		}
		specs = append(specs, spec)
	}
	spec, err := c.withChanges(specs[0], specs[1])
	if wrote[0].Entry {
		spec.Values = specs[1].Values // A cluster's entry in a shared values file is its values, so its comments are taken too.
	}
	return spec, err
}

// SourcesOf returns files of a repository as input for an import.
func SourcesOf(files []cluster.File) (sources []values.Source) {
	for _, file := range files {
		sources = append(sources, values.Source{Name: file.Path, Bytes: []byte(file.Content)})
	}
	return sources
}

// hiddenLine stands for a line that may hold a secret.
const hiddenLine = "# (hidden, as it may hold a secret)"

// Redact hides the lines of a text that may hold a secret, except those that are also in own, the text that Slipway wrote.
func Redact(t cluster.Template, text, own string) string {
	b := &builder{in: Input{Template: t}}
	_ = b.loadTemplate() // With no schema, the usual names still count.
	kept := ScrubbedText{}
	kept.add(scrubRules{templates: []secretRules{b.secretRules(cluster.InValues)}}, []values.Source{{Bytes: []byte(text)}})
	scrubbed := strings.Split(kept.Text, "\n")
	known := map[string]bool{"": true}
	for line := range strings.Lines(own) {
		known[strings.TrimSpace(line)] = true
	}
	lines := slices.Collect(strings.Lines(text))
	for i, line := range lines {
		line = strings.Trim(line, " \t\r\n\ufeff")
		if !known[line] && (i >= len(scrubbed) || strings.TrimSpace(scrubbed[i]) != line) {
			lines[i] = hiddenLine + "\n"
		}
	}
	return strings.Join(lines, "")
}
