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
	"slipway.dev/slipway/internal/driver/jsonedit"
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

	var variables jsonedit.Object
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
		variables = variables.With(v.Name, jsonedit.Encode(use))
		overrides = append(overrides, closed(jsonedit.Object{
			{Key: "name", Value: jsonedit.Encode(map[string]any{"const": v.Name})},
			{Key: "value", Value: jsonedit.Encode(reference(key))},
			{Key: "definitionFrom", Value: jsonedit.Encode(reference("retired"))},
		}, []string{"name", "value"}, v.Name))
	}
	all := closed(variables, c.requiredVariables(), "Variables")
	if c.ExternalVariables {
		all["additionalProperties"] = map[string]any{}
		overrides = append(overrides, c.externalOverride())
	}
	definitions["variables"] = all
	definitions["override"] = len(overrides) > 0
	if len(overrides) > 0 {
		definitions["override"] = map[string]any{"title": "Override", "oneOf": overrides}
	}

	schema := jsonedit.Define(topologySchema, definitions)
	if len(c.requiredVariables()) > 0 {
		schema = jsonedit.Set(schema, map[string]any{"required": []string{"version", "variables"}})
	}
	return schema
}

// externalOverride allows any value under a name that the class's own variables do not have.
func (c class) externalOverride() map[string]any {
	name := map[string]any{"type": "string", "minLength": 1}
	if own := c.variableNames(); len(own) > 0 {
		name["not"] = map[string]any{"enum": own}
	}
	return closed(jsonedit.Object{
		{Key: "name", Value: jsonedit.Encode(name)},
		{Key: "value", Value: jsonedit.Encode(map[string]any{})},
		{Key: "definitionFrom", Value: jsonedit.Encode(reference("retired"))},
	}, []string{"name", "value"}, "A variable of an extension")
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
	var translated jsonedit.Object
	for _, name := range names {
		property := translate(driver.Field[map[string]any](fields, name), at.Key(name), order)
		translated = translated.With(name, jsonedit.Encode(property))
	}
	schema["properties"] = translated.JSON()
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

func closed(fields jsonedit.Object, required []string, title string) map[string]any {
	schema := map[string]any{"title": title, "type": "object", "properties": fields.JSON(), "additionalProperties": false}
	setRequired(schema, required)
	return schema
}

func reference(definition string) map[string]any {
	return map[string]any{"$ref": "#/$defs/" + definition}
}
