package hive

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"
)

// fields defines every value and option. Both shapes pick from it.
//
//go:embed fields.schema.json
var fields []byte

// rawObject is a JSON object whose members keep the order of their own keys, which forms follow.
type rawObject = map[string]json.RawMessage

// schemaOf returns the schema of an object with the named definitions as its properties.
func schemaOf(names []string, keywords map[string]any) (json.RawMessage, error) {
	var root rawObject
	if err := json.Unmarshal(fields, &root); err != nil {
		return nil, err
	}
	properties := make([]string, len(names))
	for i, name := range names {
		properties[i] = fmt.Sprintf(`%q: {"$ref": "#/$defs/%[1]s"}`, name)
	}
	keywords["type"], keywords["$defs"] = "object", root["$defs"]
	keywords["properties"] = json.RawMessage("{" + strings.Join(properties, ",") + "}")
	return json.Marshal(keywords)
}

// suggest offers words for some of a schema's definitions. A template's own schema may have none of them.
func suggest(schema json.RawMessage, offers map[string][]string) json.RawMessage {
	var root, definitions rawObject
	if json.Unmarshal(schema, &root) != nil || json.Unmarshal(root["$defs"], &definitions) != nil {
		return schema
	}
	for name, words := range offers {
		var definition rawObject
		if len(words) > 0 && json.Unmarshal(definitions[name], &definition) == nil && definition != nil {
			delete(definition, "examples")
			definition["x-suggestions"] = encode(words)
			definitions[name] = encode(definition)
		}
	}
	root["$defs"] = encode(definitions)
	return encode(root)
}

// definitionIn returns one of a schema's definitions, or nil.
func definitionIn(schema json.RawMessage, name string) json.RawMessage {
	var root struct {
		Definitions rawObject `json:"$defs"`
	}
	_ = json.Unmarshal(schema, &root) // A schema that cannot be read has none.
	return root.Definitions[name]
}

// redefine replaces one of a schema's definitions.
func redefine(schema json.RawMessage, name string, definition json.RawMessage) json.RawMessage {
	var root, definitions rawObject
	if json.Unmarshal(schema, &root) != nil || json.Unmarshal(root["$defs"], &definitions) != nil || definitions[name] == nil {
		return schema
	}
	definitions[name] = definition
	root["$defs"] = encode(definitions)
	return encode(root)
}

func encode[T []string | rawObject | storedSettings](value T) json.RawMessage {
	encoded, _ := json.Marshal(value) // Strings and decoded JSON always encode.
	return encoded
}
