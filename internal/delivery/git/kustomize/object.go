package kustomize

import (
	"maps"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/diff"
	"slipway.dev/slipway/internal/values"
)

// Object is a manifest as data.
type Object struct {
	cluster.Ref
	Data map[string]any
}

// Parse reads one manifest.
func Parse(manifest string) (Object, error) {
	document, problems := values.Parse("", manifest)
	if document == nil {
		return Object{}, unreadable("A built manifest", problems[0])
	}
	o := Object{Data: document.Data(nil)}
	o.Kind, o.Namespace, o.Name = document.Scalar("kind"), document.Scalar("metadata.namespace"), document.Scalar("metadata.name")
	if group, _, found := strings.Cut(document.Scalar("apiVersion"), "/"); found {
		o.Group = group
	}
	return o, nil
}

// Text returns the string at a path, or "".
func (o Object) Text(path cluster.Path) string {
	value, _ := values.Get(o.Data, path)
	text, _ := value.(string)
	return text
}

// Manifest returns the object as YAML.
func (o Object) Manifest() string { return values.Marshal(o.Data) }

// Values returns the YAML that is in the only key of a ConfigMap, or nil for any other object.
func (o Object) Values() map[string]any { return o.content().values }

// content is an object with the YAML in a ConfigMap's only key set apart, so that it can be compared and edited field by field.
type content struct {
	fields, values map[string]any
	// valuesAt is where the YAML is in the object, or "".
	valuesAt cluster.Path
}

func (o Object) content() content {
	data, _ := o.Data["data"].(map[string]any)
	if o.Kind != "ConfigMap" || len(data) != 1 {
		return content{fields: o.Data}
	}
	at := cluster.Path("data").Key(slices.Collect(maps.Keys(data))[0])
	document, _ := values.Parse("", o.Text(at))
	if document == nil {
		return content{fields: o.Data}
	}
	fields := maps.Clone(o.Data)
	delete(fields, "data")
	return content{fields: fields, values: document.Data(nil), valuesAt: at}
}

// ConflictingFields lists the fields to which a rendered object gives another value than a built one.
// A field that either leaves out is no clash, nor is a name that aliases maps to the built object's.
func ConflictingFields(rendered, built Object, aliases map[string]string) (paths []cluster.Path) {
	for _, d := range diff.Compare(built.content().fields, rendered.content().fields, diff.ByIndex) {
		switch d.After.(type) {
		case nil, map[string]any, []any:
			continue
		}
		text, _ := d.After.(string)
		alias, renamed := aliases[text]
		if d.Before != nil && d.After != "" && (!renamed || alias != d.Before) {
			paths = append(paths, d.IndexPath)
		}
	}
	return paths
}
