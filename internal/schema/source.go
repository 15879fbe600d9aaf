package schema

import (
	"bytes"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// source is a schema as it was written. It keeps what the validator drops:
// the order of properties, extensions, and annotations beside a $ref.
type source struct {
	root any
	// objects and keys are indexed by JSON pointer.
	objects map[string]map[string]any
	keys    map[string][]string
	// base is the schema's own address, and files holds that and those of its parts.
	base  *url.URL
	files map[string]bool
}

// notes holds the keywords of a schema object that describe a value and do not validate it.
type notes struct {
	title, description    string
	order                 []string
	fallback              any
	examples, suggestions []any
	secret, deprecated    bool
	keepsUnknown          bool
	inferred              bool
	// unchecked is set if some of the rule is in another file.
	unchecked bool
}

var (
	pointerEscaper   = strings.NewReplacer("~", "~0", "/", "~1")
	pointerUnescaper = strings.NewReplacer("~1", "/", "~0", "~")
)

func readSource(raw []byte) (*source, error) {
	// The token reader alone would accept text after the schema.
	if err := json.Unmarshal(raw, new(json.RawMessage)); err != nil {
		return nil, err
	}
	s := &source{objects: map[string]map[string]any{}, keys: map[string][]string{}}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	var err error
	s.root, err = s.read(decoder, "")
	s.findFiles()
	return s, err
}

func (s *source) read(decoder *json.Decoder, pointer string) (any, error) {
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	var value any
	switch token {
	case json.Delim('{'):
		object := map[string]any{}
		for decoder.More() {
			name, err := decoder.Token()
			if err != nil {
				return nil, err
			}
			key, _ := name.(string)
			object[key], err = s.read(decoder, pointer+"/"+pointerEscaper.Replace(key))
			if err != nil {
				return nil, err
			}
			s.keys[pointer] = append(s.keys[pointer], key)
		}
		s.objects[pointer], value = object, object
	case json.Delim('['):
		list := []any{}
		for decoder.More() {
			item, err := s.read(decoder, pointer+"/"+strconv.Itoa(len(list)))
			if err != nil {
				return nil, err
			}
			list = append(list, item)
		}
		value = list
	default:
		return nativeNumbers(token), nil
	}
	_, err = decoder.Token()
	return value, err
}

func (s *source) notes(location string) *notes {
	_, pointer, _ := strings.Cut(location, "#")
	if unescaped, err := url.PathUnescape(pointer); err == nil {
		pointer = unescaped
	}
	object := s.objects[pointer]
	n := &notes{
		order:        s.keys[pointer+"/properties"],
		fallback:     object["default"],
		secret:       object["writeOnly"] == true || object["format"] == "password",
		deprecated:   object["deprecated"] == true,
		inferred:     object[InferredKey] == true,
		unchecked:    s.hasOutsideRef(object),
		keepsUnknown: object["x-kubernetes-preserve-unknown-fields"] == true || object["additionalProperties"] == true,
	}
	n.title, _ = object["title"].(string)
	n.description, _ = object["description"].(string)
	n.suggestions, _ = object["x-suggestions"].([]any)
	n.examples, _ = object["examples"].([]any)
	if example, ok := object["example"]; ok {
		n.examples = append(slices.Clip(n.examples), example)
	}
	return n
}

// nativeNumbers converts each json.Number to int64 or float64, as package values reads numbers.
func nativeNumbers(value any) any {
	switch value := value.(type) {
	case json.Number:
		if whole, err := value.Int64(); err == nil {
			return whole
		}
		fraction, _ := value.Float64()
		return fraction
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = nativeNumbers(item)
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(value))
		for key, item := range value {
			object[key] = nativeNumbers(item)
		}
		return object
	}
	return value
}
