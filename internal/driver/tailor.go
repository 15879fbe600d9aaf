package driver

import (
	"bytes"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver/jsonedit"
)

// untailoredKey is where in a template's Settings a driver keeps what Tailor replaced.
const untailoredKey = "untailored"

// SameTemplate reports whether two templates that were tailored for one Env are the same to a cluster that exists.
// It passes over the Starter and what Tailor replaced. Neither reaches such a cluster, and older snapshots have lost both.
func SameTemplate(a, b cluster.Template) bool {
	encode := func(t cluster.Template) []byte {
		t.Starter = ""
		t.Settings = jsonedit.Set(t.Settings, map[string]any{untailoredKey: nil})
		return jsonedit.Encode(t)
	}
	first := encode(a)
	return first != nil && bytes.Equal(first, encode(b))
}
