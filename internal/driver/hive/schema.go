package hive

import (
	_ "embed"
	"encoding/json"

	"slipway.dev/slipway/internal/driver/jsonedit"
)

// fields defines every value and option. Deployments and pools each use some of them.
//
//go:embed fields.schema.json
var fields []byte

// schemaOf returns the schema of an object with the named definitions as its properties.
func schemaOf(names []string, keywords map[string]any) json.RawMessage {
	var properties jsonedit.Object
	for _, name := range names {
		properties = properties.With(name, jsonedit.Encode(map[string]any{"$ref": "#/$defs/" + name}))
	}
	keywords["type"] = "object"
	keywords["$defs"] = jsonedit.Definitions(fields).JSON()
	keywords["properties"] = properties.JSON()
	return jsonedit.Encode(keywords)
}

// suggest adds suggested values to some of a schema's definitions. A template's own schema may have none of them.
func suggest(schema json.RawMessage, suggestions map[string][]string) json.RawMessage {
	existing := jsonedit.Definitions(schema)
	if len(existing) == 0 {
		return schema
	}
	changed := map[string]any{}
	for name, words := range suggestions {
		if _, isObject := jsonedit.Parse(existing.Get(name)); isObject && len(words) > 0 {
			changed[name] = jsonedit.Set(existing.Get(name), map[string]any{"examples": nil, "x-suggestions": words})
		}
	}
	return jsonedit.Define(schema, changed)
}
