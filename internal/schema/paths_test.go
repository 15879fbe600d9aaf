package schema_test

import (
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/schema"
)

const pathsSchema = `{"additionalProperties": true, "properties": {
	"region": {"type": "string"},
	"plane": {"properties": {"replicas": {"type": "integer"}, "retired": false}},
	"workers": {"type": "array", "items": {"properties": {"size": {"type": "integer"}}}},
	"pools": {"patternProperties": {"^[a-z]+$": {"properties": {"disk": {"type": "integer"}}}}},
	"labels": {"type": "object", "additionalProperties": {"type": "string"}},
	"tags": {"type": "object"},
	"flags": {"additionalProperties": true, "properties": {"verbose": {}}},
	"store": {"oneOf": [{"properties": {"bucket": {}}}, {"properties": {"volume": {}}}]},
	"tree": {"$ref": "#"}}}`

func pathsOf(t *testing.T, text string) schema.PathChecker {
	t.Helper()
	compiled, err := schema.Compile([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return compiled.PathChecker(map[string]any{"undeclared": int64(1), "tags": map[string]any{"team": "a"}})
}

func TestPathsOfTheSchemaTheDefaultsAndFreeMapsAreReal(t *testing.T) {
	t.Parallel()
	paths := pathsOf(t, pathsSchema)
	for _, path := range []cluster.Path{
		"region", "plane.*", "*.replicas", "workers.*.size", "workers[7].size", "pools.*.disk", "pools.main.disk", "undeclared",
		`labels.example\.com/a`, "tags.teams", "tags.*.deep", "store.bucket", "store.volume", "tree.tree.region",
	} {
		if !paths.Has(path) {
			t.Errorf("%s is not real", path)
		}
	}
}

func TestAChartWithNoSchemaAdmitsAnyKey(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"", "{}", `{"x-inferred": true, "properties": {"region": {}}}`} {
		if !pathsOf(t, text).Has("any.key[0]") {
			t.Errorf("%q refuses a key", text)
		}
	}
}

func TestAPathThatIsNotRealGetsTheNearestOne(t *testing.T) {
	t.Parallel()
	paths := pathsOf(t, pathsSchema)
	for path, want := range map[cluster.Path]string{
		"regoin":          "; did you mean region?",
		"Plane.replcas":   "; did you mean plane.replicas?",
		"replicas":        "; did you mean plane.replicas?",
		"undeclard":       "; did you mean undeclared?",
		"workers.size":    "; did you mean workers.*.size?",
		"workers.0.size":  "; did you mean workers.*.size?",
		"workers.*.sise":  "; did you mean workers.*.size?",
		"pools.*.dsik":    "; did you mean pools.*.disk?",
		"pools.BIG.disk":  "; did you mean pools.*.disk?",
		"flags.verbos":    "; did you mean flags.verbose?",
		"store[0].bucket": "; did you mean store.bucket?",
		"flags.other":     "; the nearest is flags.verbose",
		"plane.count":     "; the nearest is plane.replicas",
		"plane.retired":   "; the nearest is plane.replicas",
		"region.name":     "; the nearest is region",
		"region.*":        "; the nearest is region",
		"labels.a.b":      "; the nearest is labels.a",
		"undeclared.a":    "; the nearest is undeclared",
	} {
		got := schema.NearestPathHint(path, paths)
		if paths.Has(path) || got != want {
			t.Errorf("%s: real is %v, and the hint is %q, want %q", path, paths.Has(path), got, want)
		}
	}
}
