package capi

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	kubejson "k8s.io/apimachinery/pkg/util/json"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// topologySchema describes what all classes share. It refers to definitions that valuesSchema adds.
//
//go:embed topology.schema.json
var topologySchema []byte

func (c class) valuesSchema(order keyOrder) json.RawMessage {
	definitions := map[string]any{"version": c.versionSchema()}
	for _, list := range workerLists {
		var names []string
		for _, worker := range c.Workers[list] {
			names = append(names, worker.Name)
		}
		choice := map[string]any{"type": "string"}
		if len(names) > 0 {
			choice["enum"] = names
		}
		definitions[list+"Class"] = choice
	}

	var variables properties
	var overrides []any
	for i, v := range c.Variables {
		var source map[string]any
		_ = kubejson.Unmarshal(v.Schema, &source)
		// Numbered, because a variable's name may need escaping in a reference.
		key := "variable" + strconv.Itoa(i)
		use := reference(key)
		// An override is never made from the default, so its form must not show one.
		if source["default"] != nil {
			use["default"] = source["default"]
			delete(source, "default")
		}
		definitions[key] = translate(source, cluster.Path("spec.variables").Index(i).Key("schema").Key("openAPIV3Schema"), order)
		variables = append(variables, property{v.Name, use})
		overrides = append(overrides, closed(properties{
			{"name", map[string]any{"const": v.Name}},
			{"value", reference(key)},
			{"definitionFrom", reference("retired")},
		}, []string{"name", "value"}, v.Name))
	}
	definitions["variables"] = closed(variables, c.requiredVariables(), "Variables")
	definitions["override"] = len(overrides) > 0
	if len(overrides) > 0 {
		definitions["override"] = map[string]any{"title": "Override", "oneOf": overrides}
	}

	schema := define(topologySchema, definitions)
	if len(c.requiredVariables()) > 0 {
		schema = withMembers(schema, map[string]any{"required": []string{"version", "variables"}})
	}
	return schema
}

func (c class) requiredVariables() []string {
	var names []string
	for _, v := range c.Variables {
		if v.Required {
			names = append(names, v.Name)
		}
	}
	return names
}

// translate writes out what the dialect of CRDs leaves unsaid: an object is closed, and
// a required field that has a default needs no input. Formats and CEL rules are left to variableCheck.
func translate(source map[string]any, at cluster.Path, order keyOrder) map[string]any {
	schema := map[string]any{}
	maps.Copy(schema, source)
	delete(schema, "x-kubernetes-validations")
	delete(schema, "x-metadata")
	for _, keyword := range []string{"items", "additionalProperties"} {
		if child, ok := source[keyword].(map[string]any); ok {
			schema[keyword] = translate(child, at.Key(keyword), order)
		}
	}
	if source["type"] == "object" && source["additionalProperties"] == nil && source["x-kubernetes-preserve-unknown-fields"] != true {
		schema["additionalProperties"] = false
	}

	fields := driver.Field[map[string]any](source, "properties")
	if fields == nil {
		return schema
	}
	at = at.Key("properties")
	names := slices.SortedFunc(maps.Keys(fields), func(a, b string) int {
		return cmp.Or(cmp.Compare(slices.Index(order[at], a), slices.Index(order[at], b)), cmp.Compare(a, b))
	})
	var translated properties
	for _, name := range names {
		translated = append(translated, property{name, translate(driver.Field[map[string]any](fields, name), at.Key(name), order)})
	}
	schema["properties"] = translated
	setRequired(schema, slices.DeleteFunc(driver.Items[string](source, "required"), func(name string) bool {
		return driver.Field[any](fields, name, "default") != nil
	}))
	return schema
}

func setRequired(schema map[string]any, names []string) {
	delete(schema, "required")
	for _, name := range names {
		schema["required"] = append(driver.Field[[]any](schema, "required"), name)
	}
}

func closed(fields properties, required []string, title string) map[string]any {
	schema := map[string]any{"title": title, "type": "object", "properties": fields, "additionalProperties": false}
	setRequired(schema, required)
	return schema
}

func reference(definition string) map[string]any {
	return map[string]any{"$ref": "#/$defs/" + definition}
}

// define adds or replaces definitions of a schema.
func define(schema json.RawMessage, definitions map[string]any) json.RawMessage {
	var root struct {
		Definitions json.RawMessage `json:"$defs"`
	}
	_ = json.Unmarshal(schema, &root)
	return withMembers(schema, map[string]any{"$defs": withMembers(root.Definitions, definitions)})
}

// withMembers sets members of a JSON object that this package wrote. The order within the others is kept.
func withMembers(object json.RawMessage, members map[string]any) json.RawMessage {
	all := map[string]json.RawMessage{}
	_ = json.Unmarshal(object, &all)
	for key, value := range members {
		all[key] = encode(value)
	}
	return encode(all)
}

// properties keep their order in JSON, because forms follow it.
type properties []property

type property struct {
	name   string
	schema any
}

func (ps properties) MarshalJSON() ([]byte, error) {
	object := []byte{'{'}
	for i, p := range ps {
		if i > 0 {
			object = append(object, ',')
		}
		object = append(append(append(object, encode(p.name)...), ':'), encode(p.schema)...)
	}
	return append(object, '}'), nil
}
