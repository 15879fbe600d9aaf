package kustomize

import (
	"maps"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

// Object is a manifest as data.
type Object struct {
	cluster.Ref
	Data map[string]any
}

// embedded stands for the data of a ConfigMap whose one key holds YAML, which is then compared and edited field by field.
type embedded struct {
	key    string
	values map[string]any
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

// Values returns the YAML in a ConfigMap of values, or nil.
func (o Object) Values() map[string]any {
	inside, _ := o.opened()["data"].(embedded)
	return inside.values
}

// opened returns the object's data, with any embedded YAML parsed.
func (o Object) opened() map[string]any {
	data, _ := o.Data["data"].(map[string]any)
	if o.Kind != "ConfigMap" || len(data) != 1 {
		return o.Data
	}
	opened := maps.Clone(o.Data)
	for key, value := range data {
		text, _ := value.(string)
		if document, _ := values.Parse("", text); document != nil {
			opened["data"] = embedded{key, document.Data(nil)}
		}
	}
	return opened
}
