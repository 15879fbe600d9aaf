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

// laterKeywords are those that draft 7 lacks, or reads differently.
var laterKeywords = []string{
	"prefixItems", "unevaluatedItems", "unevaluatedProperties", "dependentSchemas", "dependencies", "minContains", "maxContains",
	"$anchor", "$dynamicRef", "$dynamicAnchor", "$recursiveRef", "$recursiveAnchor", "contentEncoding", "contentMediaType",
}

// standard returns the schema with Kubernetes' keywords translated to JSON Schema. Every
// rule keeps its JSON pointer, by which its title and description are looked up later.
func (s *source) standard() any {
	draft, _ := s.objects[""]["$schema"].(string)
	var objects []map[string]any
	root := copyRules(s.root, &objects)
	fitsDraft7 := len(objects) > 0 && (draft == "" || strings.Contains(draft, "json-schema.org/draft/20"))
	for i, object := range objects {
		if s.hasOutsideRef(object) {
			delete(object, "$ref")
		}
		translate(object, draft)
		for keyword := range object {
			fitsDraft7 = fitsDraft7 && !slices.Contains(laterKeywords, keyword) && (keyword != "$id" || i == 0)
		}
	}
	if fitsDraft7 {
		for _, object := range objects {
			toDraft7(object, draft)
		}
		objects[0]["$schema"] = "http://json-schema.org/draft-07/schema#"
	}
	return root
}

// copyRules copies a schema without its annotations, and lists its objects, the root first.
func copyRules(schema any, objects *[]map[string]any) any {
	switch schema := schema.(type) {
	case []any:
		list := make([]any, len(schema))
		for i, item := range schema {
			list[i] = copyRules(item, objects)
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(schema))
		*objects = append(*objects, object)
		for keyword, value := range schema {
			named, isMap := value.(map[string]any)
			switch {
			case slices.Contains(annotations, keyword):
			case slices.Contains(nestingKeywords, keyword):
				object[keyword] = copyRules(value, objects)
			case isMap && slices.Contains(namingKeywords, keyword):
				named = maps.Clone(named)
				for name, inner := range named {
					named[name] = copyRules(inner, objects)
				}
				object[keyword] = named
			default:
				object[keyword] = value
			}
		}
		return object
	}
	return schema
}

// toDraft7 says the same in draft 7, which the validator compiles in under half the time.
func toDraft7(object map[string]any, draft string) {
	if ref, ok := object["$ref"]; ok {
		others, _ := object["allOf"].([]any)
		object["allOf"] = append(others, map[string]any{"$ref": ref})
		delete(object, "$ref")
	}
	if required, ok := object["dependentRequired"]; ok {
		object["dependencies"] = required
	}
	// Later drafts do not validate formats, and draft 7 would.
	if draft != "" {
		delete(object, "format")
	}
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
