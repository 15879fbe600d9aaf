package driver

import (
	"bytes"
	"encoding/json"

	"slipway.dev/slipway/internal/cluster"
)

// untailoredKey is where in a template's Settings a driver keeps what Tailor replaced.
const untailoredKey = "untailored"

// SameTemplate reports whether two templates that were tailored for one Env are the same to a cluster that exists.
// It passes over the Starter and what Tailor replaced. Neither reaches such a cluster, and older snapshots have lost both.
func SameTemplate(a, b cluster.Template) bool {
	first, firstErr := inForce(a)
	second, secondErr := inForce(b)
	return firstErr == nil && secondErr == nil && bytes.Equal(first, second)
}

func inForce(t cluster.Template) ([]byte, error) {
	t.Starter = ""
	var settings map[string]json.RawMessage
	if err := json.Unmarshal(t.Settings, &settings); err == nil {
		delete(settings, untailoredKey)
		t.Settings, _ = json.Marshal(settings) // They were just read from JSON.
	}
	return json.Marshal(t)
}
