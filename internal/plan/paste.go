package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// A layer is a document of values, or a cluster that the driver imported.
type layer struct {
	document *values.Document
	imported *driver.ImportedCluster
	// cluster numbers the clusters of the input from 1. Plain values have 0, and apply to all.
	cluster int
}

// place returns the file and line of the layer's first value.
func (l layer) place() (source string, line int) {
	var first cluster.Path
	if keys := l.document.Keys(""); len(keys) > 0 {
		first = first.Key(keys[0])
	}
	return l.document.Locate(first)
}

// parsedInput is the user's input, sorted into layers.
type parsedInput struct {
	layers   []layer
	clusters []*driver.ImportedCluster
	// forOtherTemplates holds the clusters that need another template.
	forOtherTemplates []cluster.Spec
	// found lists both kinds, in the order of the input.
	found []PastedCluster
}

// parseInput returns nil if some of the input cannot be used.
func parseInput(d driver.Driver, t cluster.Template, sources []values.Source) (*parsedInput, cluster.Problems) {
	documents, problems := readAll(sources)
	if problems.HasBlocker() {
		return nil, problems
	}
	p, more := importDocuments(d, t, documents)
	return p, append(problems, more...)
}

func readAll(sources []values.Source) (documents []*values.Document, problems cluster.Problems) {
	size := 0
	for _, source := range sources {
		size += len(source.Bytes)
		if size > values.MaxBytes && len(source.Bytes) <= values.MaxBytes {
			message := fmt.Sprintf("the files together are larger than the limit of %d MiB", values.MaxBytes>>20)
			return nil, append(problems, cluster.Problem{Source: source.Name, Message: message})
		}
		read, more := values.Read(source)
		problems = append(problems, more...)
		if len(read) == 0 && !more.HasBlocker() {
			if len(source.Bytes) == 0 {
				problems = append(problems, cluster.Problem{Source: source.Name, Severity: cluster.Warning, Message: "the file is empty"})
			}
			// A file of nothing but comments is kept, so that they are not lost.
			if comments, _ := values.Parse(source.Name, source.Text()); comments != nil {
				documents = append(documents, comments)
			}
		}
		for _, document := range read {
			documents = append(documents, slices.DeleteFunc(unpack(document), isAddOn)...)
		}
		if len(documents) > maxDocuments {
			message := fmt.Sprintf("the input is over the limit of %d documents", maxDocuments)
			return nil, append(problems, cluster.Problem{Source: source.Name, Message: message})
		}
	}
	return documents, problems
}

const maxDocuments = 200

// isAddOn reports whether a manifest is one that a template has added to a cluster. It is no part of the values.
func isAddOn(d *values.Document) bool {
	return d.Has(cluster.Path("metadata.labels").Key(cluster.AddOnLabel))
}

// unpack returns the items of a List, as `kubectl get -o yaml` prints it, or else the document.
func unpack(d *values.Document) []*values.Document {
	const items cluster.Path = "items"
	if !d.IsManifest() || !strings.HasSuffix(d.Scalar("kind"), "List") || !d.Has(items.Index(0)) {
		return []*values.Document{d}
	}
	var documents []*values.Document
	for i := 0; i <= maxDocuments && d.Has(items.Index(i)); i++ {
		documents = append(documents, d.Subtree(items.Index(i)))
	}
	return documents
}

// importDocuments has the driver import the documents. Consecutive manifests are imported
// together, even from different files, since one cluster may take several.
func importDocuments(d driver.Driver, t cluster.Template, documents []*values.Document) (*parsedInput, cluster.Problems) {
	var problems cluster.Problems
	p, usable := &parsedInput{}, true
	for len(documents) > 0 {
		count := 1
		for documents[0].IsManifest() && count < len(documents) && documents[count].IsManifest() {
			count++
		}
		group := documents[:count]
		documents = documents[count:]
		copies := make([]*values.Document, count)
		for i, document := range group {
			copies[i] = document.Clone()
		}
		found, more := d.Import(t, copies)
		if len(found) == 0 && len(more) == 0 && !group[0].IsManifest() {
			p.layers = append(p.layers, layer{document: group[0]})
			continue
		}
		if len(found) == 0 {
			usable = false
			if !more.HasBlocker() {
				more = cluster.Problems{noCluster(t, group)}
			}
		}
		for i := range found {
			more = append(more, p.add(&found[i], group[0].Source())...)
		}
		usable = usable && !slices.ContainsFunc(p.layers, func(l layer) bool { return l.document == nil })
		for _, problem := range more {
			problem.Source = cmp.Or(problem.Source, group[0].Source())
			problems = append(problems, problem)
		}
		if len(found) > 0 {
			problems = append(problems, lintManifests(group)...)
		}
	}
	if !usable {
		return nil, problems
	}
	return p, problems
}

// add makes a layer of an imported cluster. One that an earlier file also describes is the same cluster.
func (p *parsedInput) add(imported *driver.ImportedCluster, source string) cluster.Problems {
	if imported.Spec.Template != "" {
		p.forOtherTemplates = append(p.forOtherTemplates, imported.Spec)
		p.list(imported, 0)
		return nil
	}
	locate := imported.Locate
	if locate == nil {
		locate = func(cluster.Path) (string, int) { return source, 0 }
	}
	document, problems := values.Parse(source, imported.Spec.Values)
	for i := range problems {
		problems[i].Source, problems[i].Line = locate(problems[i].Path)
	}
	if document == nil {
		p.layers = append(p.layers, layer{imported: imported})
		return problems
	}
	added := layer{document.Relocated(locate), imported, len(p.clusters) + 1}
	source, _ = added.place()
	for _, earlier := range p.layers {
		if earlier.cluster == 0 || earlier.imported.Spec.Name != imported.Spec.Name {
			continue
		}
		if other, _ := earlier.place(); other != source {
			added.cluster = earlier.cluster
		}
	}
	if added.cluster > len(p.clusters) {
		p.clusters = append(p.clusters, imported)
	}
	p.layers = append(p.layers, added)
	p.list(imported, added.cluster)
	return nil
}

func noCluster(t cluster.Template, group []*values.Document) cluster.Problem {
	var kinds []string
	for _, document := range group {
		kind := fmt.Sprintf("%s (%s)", document.Scalar("kind"), document.Scalar("apiVersion"))
		if document.IsManifest() && !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	message := fmt.Sprintf("the input holds no cluster for the template %s", t.Name)
	if len(kinds) > 0 {
		message = fmt.Sprintf("the input is a Kubernetes manifest of kind %s: it holds neither values nor a cluster for the template %s",
			strings.Join(kinds, ", "), t.Name)
	}
	return cluster.Problem{Source: group[0].Source(), Line: group[0].Line("kind"), Message: message}
}

// lintManifests finds placeholders in all of the manifests, since an import keeps only some fields.
func lintManifests(group []*values.Document) (problems cluster.Problems) {
	for _, document := range group {
		if !document.IsManifest() || document.Scalar("kind") == "Secret" {
			continue
		}
		for _, problem := range document.Lint(nil) {
			if !hasSecretName(problem.Path) {
				problem.In, problem.Message, problem.Path = inManifest, string(problem.Path)+" "+problem.Message, ""
				problems = append(problems, problem)
			}
		}
	}
	return problems
}
