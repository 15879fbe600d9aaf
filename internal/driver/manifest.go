package driver

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

// Manifest is a Kubernetes object that a user pasted. It remembers which of its fields an import has used ("taken"), so that LeftOut
// can tell the user about the others.
type Manifest struct {
	// Object is the parsed manifest. Reading a field from it does not mark the field as taken.
	*Object
	Document *values.Document
	taken    []cluster.Path
}

// Manifests returns the documents that are Kubernetes objects.
func Manifests(documents []*values.Document) []*Manifest {
	var manifests []*Manifest
	for _, document := range documents {
		object := &Object{Object: document.Data(metadataTypes{})}
		if object.GetAPIVersion() != "" && object.GetKind() != "" {
			identity := []cluster.Path{"apiVersion", "kind", "metadata.name"}
			manifests = append(manifests, &Manifest{Object: object, Document: document, taken: identity})
		}
	}
	return manifests
}

// metadataTypes keeps a name or a label such as 1.40 as it was written.
type metadataTypes struct{}

func (metadataTypes) TypeAt(path cluster.Path) values.Type {
	if path.WithinAny([]cluster.Path{"metadata.name", "metadata.namespace", "metadata.labels.*", "metadata.annotations.*"}) {
		return values.String
	}
	return 0
}

// MarkUsed marks the fields that match the patterns as used by the import, so that LeftOut does not report them.
func (m *Manifest) MarkUsed(patterns ...cluster.Path) { m.taken = append(m.taken, patterns...) }

// TakeText returns a string field and marks it as used by the import. It returns "" if the field is missing or not a string.
func (m *Manifest) TakeText(path cluster.Path) string {
	value, _ := values.Get(m.Object.Object, path)
	text, isText := value.(string)
	if isText {
		m.MarkUsed(path)
	}
	return text
}

// TakeLabels returns the labels at a path, and marks them as used by the import. It leaves out Slipway's own labels, and those that
// start with one of the prefixes that controllers use.
func (m *Manifest) TakeLabels(path cluster.Path, controllers ...string) map[string]string {
	found, _ := values.Get(m.Object.Object, path)
	all, _ := found.(map[string]any)
	var labels map[string]string
	for key, value := range all {
		text, isText := value.(string)
		if !isText || slices.ContainsFunc(controllers, func(prefix string) bool { return strings.HasPrefix(key, prefix) }) {
			continue
		}
		m.MarkUsed(path.Key(key))
		if !strings.HasPrefix(key, cluster.MarkPrefix) {
			if labels == nil {
				labels = map[string]string{}
			}
			labels[key] = text
		}
	}
	return labels
}

// Org returns the org that Slipway rendered the object for, or "".
func (m *Manifest) Org() string {
	return Field[string](m.Object.Object, "metadata", "labels", cluster.OrgLabel)
}

// Problem returns a problem at the line of one of the manifest's fields.
func (m *Manifest) Problem(severity cluster.Severity, field cluster.Path, format string, args ...any) cluster.Problem {
	return cluster.Problem{
		Source: m.Document.Source(), Line: m.Document.Line(field), Severity: severity,
		Message: RefOf(m.Object).String() + " " + fmt.Sprintf(format, args...),
	}
}

// LostSetting returns the notice of a field that the rendered objects will lack, or have with another value.
func (m *Manifest) LostSetting(field cluster.Path, format string, args ...any) cluster.Problem {
	notice := m.Problem(cluster.Notice, field, format, args...)
	notice.LostSetting = true
	return notice
}

// MayBeIn reports whether the manifest can belong to a namespace. Where either namespace is left out, it can.
func (m *Manifest) MayBeIn(namespace string) bool {
	return namespace == "" || m.GetNamespace() == "" || m.GetNamespace() == namespace
}

// SkippedNotices returns a notice for each pasted object that an import has not used. It never quotes an object's content.
func SkippedNotices(all, used []*Manifest) (notices cluster.Problems) {
	for _, m := range all {
		if !slices.Contains(used, m) {
			notices = append(notices, m.Problem(cluster.Notice, "kind", "is left out: the template does not write it"))
		}
	}
	return notices
}

// setByHub are the fields that `kubectl get` adds.
var setByHub = []cluster.Path{
	"status", "metadata.uid", "metadata.resourceVersion", "metadata.generation", "metadata.creationTimestamp",
	"metadata.managedFields", "metadata.finalizers", "metadata.ownerReferences", "metadata.selfLink",
	`metadata.annotations.kubectl\.kubernetes\.io/last-applied-configuration`,
}

// LeftOut returns a notice for each pasted field that the import did not use, in the order of the text.
// Fields that hubs set, and the given ones that controllers set, share a single notice.
func (m *Manifest) LeftOut(setByControllers ...cluster.Path) cluster.Problems {
	automatic := slices.Concat(setByHub, setByControllers)
	labels := cluster.Path("metadata.labels")
	revision := cluster.Path("metadata.annotations").Key(cluster.RevisionAnnotation)
	m.MarkUsed(labels.Key(cluster.OrgLabel), labels.Key(cluster.ClusterLabel), revision)
	if m.Org() != "" {
		m.MarkUsed("metadata.namespace")
	}

	var notices cluster.Problems
	var live []string
	for _, field := range m.untaken(m.Object.Object, "", automatic) {
		switch {
		case field.WithinAny(automatic):
			live = append(live, string(field))
		case field == "metadata.namespace":
			notices = append(notices, m.Problem(cluster.Notice, field, "loses metadata.namespace: the org decides the namespace"))
		default:
			notices = append(notices, m.LostSetting(field, "loses %s: it has no place in the values", field))
		}
	}
	slices.SortStableFunc(notices, func(a, b cluster.Problem) int { return a.Line - b.Line })
	if len(live) > 0 {
		notices = append(notices, m.Problem(cluster.Notice, cluster.Path(live[0]), "loses what the hub set: %s", strings.Join(live, ", ")))
	}
	return notices
}

// untaken returns the fields that the import did not use. A map or list that is wholly unused is returned as one path.
func (m *Manifest) untaken(value any, at cluster.Path, named []cluster.Path) []cluster.Path {
	if _, empty := omitEmpty(value, "", nil); at.WithinAny(m.taken) || empty && value != "" {
		return nil
	}
	depth := len(at.Segments())
	partly := slices.ContainsFunc(slices.Concat(m.taken, named), func(pattern cluster.Path) bool {
		segments := pattern.Segments()
		return len(segments) > depth && at.Within(cluster.Path("").Join(segments[:depth]...))
	})
	var fields []cluster.Path
	if children, ok := value.(map[string]any); ok && partly {
		for _, key := range slices.Sorted(maps.Keys(children)) {
			fields = append(fields, m.untaken(children[key], at.Key(key), named)...)
		}
		return fields
	}
	if items, ok := value.([]any); ok && partly {
		for i, item := range items {
			fields = append(fields, m.untaken(item, at.Index(i), named)...)
		}
		return fields
	}
	return []cluster.Path{at}
}

// ImportEach implements Import for a back end whose cluster is a single object: it calls read on each pasted object of the kinds.
func ImportEach(
	t cluster.Template, documents []*values.Document, read func(cluster.Template, *Manifest) ImportedCluster, kinds ...GroupKind,
) ([]ImportedCluster, cluster.Problems) {
	var found []ImportedCluster
	var used []*Manifest
	all := Manifests(documents)
	for _, m := range all {
		if slices.Contains(kinds, KindOf(m.Object)) {
			found = append(found, read(t, m))
			used = append(used, m)
		}
	}
	if len(found) == 0 {
		return nil, nil
	}
	return found, SkippedNotices(all, used)
}

// CredentialAnnotation lets an import find a credential whose name is nowhere else in the objects.
const CredentialAnnotation = cluster.MarkPrefix + "credential"

// ValuesBuilder builds a values document from the fields of manifests.
// Its Text serves as Spec.Values, and its Locate as ImportedCluster.Locate.
type ValuesBuilder struct {
	*values.Document
	// Problems holds what could not be written.
	Problems cluster.Problems
}

// NewValuesBuilder returns a builder whose values document is empty.
func NewValuesBuilder() *ValuesBuilder {
	empty, _ := values.Parse("", "")
	return &ValuesBuilder{Document: empty}
}

// Copy writes a field of a pasted manifest to a path of the values, with its comments, and marks it as used. A missing field is
// skipped.
func (e *ValuesBuilder) Copy(to cluster.Path, m *Manifest, field cluster.Path) {
	if !m.Document.Has(field) {
		return
	}
	m.MarkUsed(field)
	if err := e.CopyFrom(to, m.Document, field); err != nil {
		e.Problems = append(e.Problems, m.Problem(cluster.Blocker, field, "has a %s that cannot be imported: %v", field, err))
	}
}
