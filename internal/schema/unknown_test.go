package schema_test

import (
	"fmt"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/schema"
)

func TestAHintOffersOnlyAKeyThatFits(t *testing.T) {
	s, err := schema.Compile([]byte(`{"additionalProperties": false, "properties": {
		"name": {"type": "string"}, "minReplicas": {"type": "integer"}, "zones": {"type": "array"}, "version": {"type": "string"},
		"network": {"properties": {"labels": {"type": "object"}}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		key   string
		value any
		hint  string
	}{
		{"verison", 1.3, "did you mean version?"},
		{"zone", []any{"a"}, "did you mean zones?"},
		{"labels", map[string]any{}, "does it belong at network.labels?"},
		{"zone", true, ""},
		{"labels", "a", ""},
		{"maxReplicas", int64(1), ""},
		{"node", "a", ""},
	} {
		_, hint, _ := strings.Cut(s.Validate(map[string]any{c.key: c.value})[0].Message, "; ")
		if hint != c.hint {
			t.Errorf("%s: the hint is %q, want %q", fmt.Sprint(c.key, "=", c.value), hint, c.hint)
		}
	}
}
