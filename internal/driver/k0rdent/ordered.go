package k0rdent

import (
	"bytes"
	"encoding/json"
	"slices"
)

// object is a JSON object that keeps the order of its keys, which forms follow.
type object []member

type member struct {
	key   string
	value json.RawMessage
}

// edit changes the object under nested keys. If there is none, raw is returned as it is.
func edit(raw json.RawMessage, keys []string, change func(object) object) json.RawMessage {
	members, ok := readObject(raw)
	switch {
	case !ok, len(keys) > 0 && members.get(keys[0]) == nil:
		return raw
	case len(keys) == 0:
		return change(members).encode()
	}
	return members.with(keys[0], edit(members.get(keys[0]), keys[1:], change)).encode()
}

func readObject(raw json.RawMessage) (members object, ok bool) {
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
		members = append(members, member{key, value})
	}
	return members, true
}

func (o object) index(key string) int {
	return slices.IndexFunc(o, func(m member) bool { return m.key == key })
}

func (o object) get(key string) json.RawMessage {
	if i := o.index(key); i >= 0 {
		return o[i].value
	}
	return nil
}

func (o object) with(key string, value json.RawMessage) object {
	if i := o.index(key); i >= 0 {
		o[i].value = value
		return o
	}
	return append(o, member{key, value})
}

func (o object) without(key string) object {
	return slices.DeleteFunc(o, func(m member) bool { return m.key == key })
}

func (o object) encode() json.RawMessage {
	members := make([][]byte, len(o))
	for i, m := range o {
		members[i] = slices.Concat(quote(m.key), []byte(":"), m.value)
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}"))
}

func quote[T string | []string](text T) json.RawMessage {
	raw, _ := json.Marshal(text) // Text always encodes.
	return raw
}
