// Package jsonedit edits JSON schemas without reordering their properties, since a form shows its fields in that order.
package jsonedit

import (
	"bytes"
	"encoding/json"
	"slices"
)

// Encode returns a value as JSON. It is for text, settings and decoded JSON, which cannot fail to encode.
func Encode(value any) json.RawMessage {
	raw, _ := json.Marshal(value)
	return raw
}

// Object is a JSON object that keeps the order of its keys.
type Object []Member

// Member is one key of a JSON object, with its value.
type Member struct {
	Key   string
	Value json.RawMessage
}

// Parse splits a JSON object into its members. It returns false for any other JSON.
func Parse(raw json.RawMessage) (members Object, ok bool) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	if first, _ := decoder.Token(); first != json.Delim('{') {
		return nil, false
	}
	for decoder.More() {
		token, _ := decoder.Token()
		key, isKey := token.(string)
		var value json.RawMessage
		if !isKey || decoder.Decode(&value) != nil {
			return nil, false
		}
		members = append(members, Member{key, value})
	}
	return members, true
}

// Get returns the value of a key, or nil.
func (o Object) Get(key string) json.RawMessage {
	if i := o.index(key); i >= 0 {
		return o[i].Value
	}
	return nil
}

// With sets the value of a key. A new key goes last.
func (o Object) With(key string, value json.RawMessage) Object {
	if i := o.index(key); i >= 0 {
		o[i].Value = value
		return o
	}
	return append(o, Member{key, value})
}

// Without removes a key.
func (o Object) Without(key string) Object {
	return slices.DeleteFunc(o, func(m Member) bool { return m.Key == key })
}

func (o Object) index(key string) int {
	return slices.IndexFunc(o, func(m Member) bool { return m.Key == key })
}

// JSON returns the object as text, with its keys in their order.
func (o Object) JSON() json.RawMessage {
	members := make([][]byte, len(o))
	for i, m := range o {
		members[i] = slices.Concat(Encode(m.Key), []byte(":"), m.Value)
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}"))
}

// Edit changes the object that lies under nested keys. If there is none, raw is returned as it is.
func Edit(raw json.RawMessage, keys []string, change func(Object) Object) json.RawMessage {
	members, ok := Parse(raw)
	switch {
	case !ok, len(keys) > 0 && members.Get(keys[0]) == nil:
		return raw
	case len(keys) == 0:
		return change(members).JSON()
	}
	return members.With(keys[0], Edit(members.Get(keys[0]), keys[1:], change)).JSON()
}

// Set sets keys of a JSON object, or removes those whose value is nil. It sorts the object's own keys, and none further down.
func Set(object json.RawMessage, members map[string]any) json.RawMessage {
	all := map[string]json.RawMessage{}
	existing, _ := Parse(object)
	for _, m := range existing {
		all[m.Key] = m.Value
	}
	for key, value := range members {
		all[key] = Encode(value)
		if value == nil {
			delete(all, key)
		}
	}
	return Encode(all)
}

// Definitions returns the $defs of a schema. A schema that cannot be read has none.
func Definitions(schema json.RawMessage) Object {
	root, _ := Parse(schema)
	definitions, _ := Parse(root.Get("$defs"))
	return definitions
}

// Define adds or replaces entries in the $defs of a schema.
func Define(schema json.RawMessage, definitions map[string]any) json.RawMessage {
	return Set(schema, map[string]any{"$defs": Set(Definitions(schema).JSON(), definitions)})
}
