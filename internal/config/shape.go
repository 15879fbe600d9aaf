package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"slipway.dev/slipway/internal/cluster"
)

// problems gathers the mistakes in a config.
type problems struct {
	list []cluster.Problem
	// skipsFiles leaves unchecked what only the machine that serves has.
	skipsFiles bool
}

func (m *problems) add(key cluster.Path, format string, args ...any) {
	m.list = append(m.list, cluster.Problem{Path: key, Message: fmt.Sprintf(format, args...)})
}

// in returns one line for each mistake, with its place. A mistake in orgDefaults is told once, and not for each org.
func (m *problems) in(root *tree) error {
	var lines []string
	for _, problem := range m.list {
		if line := root.locate(problem.Path).String() + ": " + problem.Message; !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return errors.New(strings.Join(lines, "\n"))
}

// shape finds every unknown key and wrong type. A decoder would stop at
// the first wrong type, and name Go's types rather than the file's keys.
func (m *problems) shape(key cluster.Path, value json.RawMessage, want reflect.Type) {
	var fields map[string]json.RawMessage
	var items []json.RawMessage
	writtenAsText := want == reflect.TypeFor[metav1.Duration]() || want == reflect.TypeFor[netip.Prefix]()
	switch {
	// If an empty git or pullRequests key were read as absent, Slipway would write straight to the hub or branch, with no pull request.
	case want.Kind() == reflect.Pointer && want.Elem().Kind() == reflect.Struct && string(value) == "null":
		m.add(key, "is empty: give its keys, write {} for their defaults, or remove it")
	case want.Kind() == reflect.Pointer:
		m.shape(key, value, want.Elem())
	case want.Kind() == reflect.Slice && json.Unmarshal(value, &items) == nil:
		for i, item := range items {
			m.shape(key.Index(i), item, want.Elem())
		}
	case want.Kind() == reflect.Struct && !writtenAsText && json.Unmarshal(value, &fields) == nil:
		m.fields(key, fields, want)
	case want == reflect.TypeFor[map[string]float64]() && json.Unmarshal(value, &fields) == nil:
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			if string(fields[name]) == "null" || json.Unmarshal(fields[name], new(float64)) != nil {
				m.add(key.Key(name), "must be a plain number, such as 0.096")
			}
		}
	case json.Unmarshal(value, reflect.New(want).Interface()) != nil:
		m.add(key, "must be %s", describe(want))
	}
}

func (m *problems) fields(key cluster.Path, given map[string]json.RawMessage, want reflect.Type) {
	known := map[string]reflect.Type{}
	for field := range want.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name != "" && name != "-" {
			known[name] = field.Type
		}
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		switch fieldType, ok := known[name]; {
		case !ok:
			m.add(key.Key(name), "unknown key; the keys here are %s", strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		case fieldType != reflect.TypeFor[json.RawMessage]():
			m.shape(key.Key(name), given[name], fieldType)
		}
	}
}

// settings checks a driver's settings against the Go type that the driver declares for them.
func (m *problems) settings(key cluster.Path, value json.RawMessage, want reflect.Type) {
	switch {
	case slices.Contains([]string{"", "null", "{}"}, string(value)):
	case want == nil:
		m.add(key, "this driver takes no settings here")
	default:
		m.shape(key, value, want)
	}
}

func describe(want reflect.Type) string {
	switch want {
	case reflect.TypeFor[SecretSource]():
		return "{file: PATH} or {env: NAME}; secrets are not written in this file"
	case reflect.TypeFor[metav1.Duration]():
		return "a duration such as 8h or 90m"
	case reflect.TypeFor[cluster.Duration]():
		return "a number of days, hours or minutes, such as 7d or 36h"
	case reflect.TypeFor[netip.Prefix]():
		return "an address range such as 10.64.0.0/10 or fd00:10::/48"
	case reflect.TypeFor[cluster.Path]():
		return "a path such as workers.pools[0].size"
	}
	switch want.Kind() {
	case reflect.String:
		return "text; put quotes around a number or a word such as yes"
	case reflect.Int:
		return "a whole number"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	default:
		return "a map of keys and values"
	}
}
