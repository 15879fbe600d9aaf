package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/plan"
)

func revision(text string) plan.Revision {
	template := input("").Template
	template.Defaults += "pools: [{name: a, size: 1}, {name: b, size: 1}]\napps: {dns: {extra: x}}\n"
	return plan.Revision{Spec: cluster.Spec{Values: text}, Template: template}
}

func TestEditsMergeFieldByField(t *testing.T) {
	for _, c := range []struct{ name, base, mine, theirs, want string }{
		{"both sides' comments stay", "size: 1\n\nzones: [a]\n", "size: 2 # mine\n\nzones: [a]\n", "size: 1\n\nzones: [b] # theirs\n", "size: 2 # mine\n\nzones: [b] # theirs\n"},
		{"on one line", "free: {x: 1, z: 1}\n", "free: {x: 2, z: 1}\n", "free: {x: 1, z: 3}\n", "free: {x: 2, z: 3}\n"},
		{"new keys of a new map", "", "free: {x: 1}\n", "free: {z: 2}\n", "free: {z: 2, x: 1}\n"},
		{"a number that is text", "", "version: 1.40\n", "size: 2\n", "version: 1.40\nsize: 2\n"},
		{"a removal", "free: {x: 1, z: 1}\n", "free: {z: 1}\n", "free: {x: 1, z: 3}\n", "free: {z: 3}\n"},
		{"items of a default list", "", "pools: [{name: a, size: 5}, {name: b, size: 1}]\n", "pools: [{name: a, size: 1}, {name: b, size: 7}]\n", "pools: [{name: a, size: 5}, {name: b, size: 7}]\n"},
		{"an item that has moved", "", "pools: [{name: a, size: 1}, {name: b, size: 4}]\n", "pools: [{name: b, size: 1}]\n", "pools: [{name: b, size: 4}]\n"},
		{"two new items", "pools: []\n", "pools: [{name: c, size: 2}]\n", "pools: [{name: d}]\n", "pools: [{name: d}, {name: c, size: 2}]\n"},
		{"one field", "size: 1\n", "size: 2\n", "size: 3\n", "[size: has been changed to 3]"},
		{"one field, alike", "size: 1\n", "size: 2\n", "size: 2\n", "[size: has been changed to 2]"},
		{"a list without names", "", "zones: [a, b]\n", "zones: [c, a]\n", `[zones: has been changed to ["c","a"]]`},
		{"a change of what was removed", "", "pools: [{name: a, size: 5}, {name: b, size: 1}]\n", "pools: [{name: b, size: 1}]\n", "[pools.a: has been removed]"},
		{"a removal of what was changed", "", "pools: [{name: b, size: 1}]\n", "pools: [{name: a, size: 5}, {name: b, size: 1}]\n", "[pools.a.size: has been changed to 5]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			merged, clashes, err := revision(c.theirs).Merge(cluster.Spec{Values: c.base}, cluster.Spec{Values: c.mine})
			got := merged.Values
			if len(clashes) > 0 {
				got = fmt.Sprint(clashes)
			}
			if err != nil || got != c.want {
				t.Errorf("got %q, %v\nwant %q", got, err, c.want)
			}
		})
	}
}

func TestAnEditReachesWhatOnlyTheDefaultsHold(t *testing.T) {
	spec, err := revision("# ours\nsize: 2\n").WithEdits([]driver.Edit{{FieldRef: driver.ValueField("pools[1].size"), Value: int64(4)}, {FieldRef: driver.ValueField("apps.dns")}})
	want := "# ours size: 2 pools: - name: a size: 1 - name: b size: 4 apps: dns: null"
	if got := strings.Join(strings.Fields(spec.Values), " "); err != nil || got != want {
		t.Errorf("got %q, %v\nwant %q", got, err, want)
	}
}
