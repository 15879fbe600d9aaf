package schema

import (
	"maps"
	"slices"
	"strings"
)

var (
	// Keywords whose value is a schema or a list of them, and those whose value is a map of them.
	nestingKeywords = []string{
		"items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "additionalProperties",
		"unevaluatedProperties", "propertyNames", "allOf", "anyOf", "oneOf", "not", "if", "then", "else",
	}
	namingKeywords = []string{"properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions"}
	// The validator has no use for these, and compiles faster without them.
	annotations = []string{"title", "description", "default", "examples", "example", "$comment"}
)

// standard returns the schema with Kubernetes' keywords put in JSON Schema's terms.
func (s *source) standard() any {
	draft, _ := s.object("")["$schema"].(string)
	return standardize(s.root, draft)
}

func standardize(schema any, draft string) any {
	switch schema := schema.(type) {
	case []any:
		list := make([]any, len(schema))
		for i, item := range schema {
			list[i] = standardize(item, draft)
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(schema))
		for keyword, value := range schema {
			named, isMap := value.(map[string]any)
			switch {
			case slices.Contains(annotations, keyword):
			case slices.Contains(nestingKeywords, keyword):
				object[keyword] = standardize(value, draft)
			case isMap && slices.Contains(namingKeywords, keyword):
				named = maps.Clone(named)
				for name, inner := range named {
					named[name] = standardize(inner, draft)
				}
				object[keyword] = named
			default:
				object[keyword] = value
			}
		}
		translate(object, draft)
		return object
	}
	return schema
}

func translate(object map[string]any, draft string) {
	if object["x-kubernetes-int-or-string"] == true {
		object["type"] = []any{"integer", "string"}
	}
	if object["nullable"] == true {
		if name, ok := object["type"].(string); ok && name != "null" {
			object["type"] = []any{name, "null"}
		} else if names, ok := object["type"].([]any); ok && !slices.Contains(names, "null") {
			object["type"] = append(slices.Clip(names), "null")
		}
	}
	if object["x-kubernetes-list-type"] == "set" {
		object["uniqueItems"] = true
	}
	if strings.Contains(draft, "draft-04") {
		return
	}
	for flag, bound := range map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"} {
		if exclusive, ok := object[flag].(bool); ok {
			delete(object, flag)
			if limit, ok := object[bound]; ok && exclusive {
				object[flag] = limit
				delete(object, bound)
			}
		}
	}
	if tuple, ok := object["items"].([]any); ok && draft == "" {
		object["prefixItems"] = tuple
		delete(object, "items")
		if rest, ok := object["additionalItems"]; ok {
			object["items"] = rest
		}
	}
}
