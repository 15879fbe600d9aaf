package driver

import (
	"bytes"
	"reflect"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver/jsonedit"
)

// originalKey is the key of a template's Settings under which a driver keeps what ResolveTemplate replaced.
const originalKey = "untailored"

// SameTemplate reports whether two templates, resolved for the same org and hub, would render an existing cluster alike.
// It ignores the Starter, the Deprecation and the originals that ResolveTemplate keeps: rendering reads none,
// and older stored templates lack them.
func SameTemplate(a, b cluster.Template) bool {
	if reflect.DeepEqual(a, b) {
		return true
	}
	encode := func(t cluster.Template) []byte {
		t.Starter, t.Deprecated = "", nil
		t.Settings = jsonedit.Set(t.Settings, map[string]any{originalKey: nil})
		return jsonedit.Encode(t)
	}
	first := encode(a)
	return first != nil && bytes.Equal(first, encode(b))
}
