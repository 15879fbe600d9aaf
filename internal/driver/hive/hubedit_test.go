package hive_test

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"sigs.k8s.io/yaml"

	"slipway.dev/slipway/internal/driver/hive"
)

const entryValues = "# for the load test\nname: c1\nopenshiftVersion: 4.20.24 # pinned\nplatform:\n  aws: {region: us-east-1}\n"

func hubEntry(t testing.TB, group, section, text string) hive.PatternEntry {
	t.Helper()
	entry, err := hive.ReadPatternEntry("clusterGroup:\n managedClusterGroups:\n - name: " + group + "\n   " + section + ":\n    key:\n     " + strings.ReplaceAll(text, "\n", "\n     "))
	if err != nil {
		t.Fatal(err)
	}
	return entry
}

type hubEdit func(hive.PatternFile, hive.PatternEntry) (string, error)

func tryEdit(text string, edit hubEdit, entry hive.PatternEntry) (string, error) {
	file, err := hive.ParsePatternFile(text)
	if err != nil {
		return "", err
	}
	return edit(file, entry)
}

func edited(t *testing.T, text string, edit hubEdit, entry hive.PatternEntry) string {
	t.Helper()
	result, err := tryEdit(text, edit, entry)
	if err != nil {
		t.Fatalf("%v, in:\n%s", err, text)
	}
	if err := yaml.Unmarshal([]byte(result), new(any)); err != nil {
		t.Fatalf("Helm's parser says %v of:\n%s", err, result)
	}
	return result
}

// changedLines returns the lines that a change takes out and puts in, without their white space.
func changedLines(before, after string) (removed, added []string) {
	ended := func(text string) string { return strings.TrimSuffix(strings.ReplaceAll(text, "\r", ""), "\n") + "\n" }
	for _, line := range slices.Collect(strings.Lines(udiff.Unified("a", "b", ended(before), ended(after))))[2:] {
		switch line[0] {
		case '-':
			removed = append(removed, strings.TrimSpace(line[1:]))
		case '+':
			added = append(added, strings.TrimSpace(line[1:]))
		}
	}
	return removed, added
}

var savings = map[string]func(string) string{
	"as it is":         func(text string) string { return text },
	"CRLF":             func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
	"BOM":              func(text string) string { return "\ufeff" + text },
	"no final newline": func(text string) string { return strings.TrimRight(text, "\n") },
	"mixed line ends": func(text string) string {
		return strings.Replace(strings.ReplaceAll(text, "\n", "\r\n"), "\r\n", "\n", 1)
	},
	"all of those": func(text string) string {
		return "\ufeff" + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\r\n")
	},
	"document marker": func(text string) string { return "---\n" + text + "...\n" },
	"anchors": func(text string) string {
		return "first: &cluster {c1: x}\n" + strings.Replace(text, "clusterGroup:\n", "clusterGroup:\n  <<: *cluster\n", 1) + "last: *cluster\n"
	},
}

func TestAnEntrysLifeTouchesOnlyItsOwnLines(t *testing.T) {
	for name, group := range map[string]string{
		"multicloud-gitops-values-hub.yaml": "group-one", "multicluster-devsecops-values-hub.yaml": "production", "common-acm-test-values.yaml": "region-one",
	} {
		text := string(corpus(t, name).Bytes)
		for saving, save := range savings {
			t.Run(name+"/"+saving+"/its group", func(t *testing.T) { liveIn(t, save(text), group, "clusterPools") })
			t.Run(name+"/"+saving+"/a new group", func(t *testing.T) { liveIn(t, save(text), "acme", "clusterDeployments") })
		}
	}
}

func liveIn(t *testing.T, original, group, section string) {
	first := hubEntry(t, group, section, entryValues)
	created := edited(t, original, hive.PatternFile.Add, first)
	removed, added := changedLines(original, created)
	added = slices.DeleteFunc(added, func(line string) bool { return strings.HasSuffix(line, "# added by Slipway") || line == "acme:" })
	if want := []string{"c1:", "# for the load test", "name: c1", "openshiftVersion: 4.20.24 # pinned", "platform:", "aws: {region: us-east-1}"}; len(removed) > 0 || !slices.Equal(added, want) {
		t.Errorf("adding removed %q and added %q", removed, added)
	}
	second := hubEntry(t, group, section, strings.Replace(entryValues, "4.20.24", "4.21.1", 1))
	updated := edited(t, created, hive.PatternFile.Replace, second)
	if updated != strings.Replace(created, "4.20.24 # pinned", "4.21.1 # pinned", 1) {
		t.Errorf("editing gave:\n%s", udiff.Unified("before", "after", created, updated))
	}
	mixed := func(text string) bool {
		return strings.Contains(text, "\r") && strings.Count(text, "\r\n") != strings.Count(text, "\n")
	}
	if mixed(updated) && !mixed(original) {
		t.Error("the line endings are mixed")
	}
	neighbour := hubEntry(t, group, section, "name: c2\n")
	left := edited(t, edited(t, updated, hive.PatternFile.Add, neighbour), hive.PatternFile.Remove, second)
	if alone := edited(t, original, hive.PatternFile.Add, neighbour); left != alone {
		t.Errorf("removing one of two gave:\n%s", udiff.Unified("want", "got", alone, left))
	}
	if last := edited(t, left, hive.PatternFile.Remove, neighbour); last != original {
		t.Errorf("removing did not restore the file:\n%s", udiff.Unified("original", "got", original, last))
	}
}

const hubHead = "clusterGroup:\n  name: hub\n"

var hubShapes = map[string]struct{ text, afterwards string }{
	"no groups":         {text: hubHead + "other: 1\n"},
	"an empty map":      {text: hubHead + "  managedClusterGroups: {} # none yet\n"},
	"an empty list":     {text: hubHead + "  managedClusterGroups: []\n"},
	"an empty section":  {text: hubHead + "  managedClusterGroups:\n  - name: acme\n    clusterDeployments: {}\n"},
	"a list of entries": {text: hubHead + "  managedClusterGroups:\n  - name: acme\n    clusterDeployments:\n    - name: old\n"},
	"keys that are taken": {
		text: hubHead + "  managedClusterGroups:\n    acme: {name: other}\n    x:\n      name: acme\n      clusterDeployments:\n        c1: {name: old}\n        c1-2: null\n",
	},
	"an anchor beside it": {text: hubHead + "  managedClusterGroups:\n  - name: acme\n    clusterDeployments:\n      a: &a {name: a}\n      b: {<<: *a, name: b}\n"},
	"only comments":       {hubHead + "  managedClusterGroups:\n  # - name: later\n", hubHead + "  managedClusterGroups: {}\n  # - name: later\n"},
}

func TestEveryShapeOfFileComesBack(t *testing.T) {
	entry := hubEntry(t, "acme", "clusterDeployments", entryValues)
	for name, shape := range hubShapes {
		if got := edited(t, edited(t, shape.text, hive.PatternFile.Add, entry), hive.PatternFile.Remove, entry); got != cmp.Or(shape.afterwards, shape.text) {
			t.Errorf("%s became:\n%s", name, got)
		}
	}
}

func TestWhatPeopleAddToSlipwaysGroupStays(t *testing.T) {
	entry := hubEntry(t, "acme", "clusterDeployments", entryValues)
	created := edited(t, hubHead+"  managedClusterGroups: []\n", hive.PatternFile.Add, entry)
	for before, theirs := range map[string]string{
		"      clusterDeployments:": "      targetRevision: stable\n", "        c1:": "        # ask before you remove one\n", "    - name: acme": "    # the shop's\n",
	} {
		if !strings.Contains(created, "\n"+before) {
			t.Fatalf("no %q in:\n%s", before, created)
		}
		got := edited(t, strings.Replace(created, "\n"+before, "\n"+theirs+before, 1), hive.PatternFile.Remove, entry)
		if !strings.Contains(got, theirs) || strings.Contains(got, "c1") {
			t.Errorf("with %q, what is left is:\n%s", theirs, got)
		}
	}
}

func TestAnEditThatWouldReachOthersIsRefused(t *testing.T) {
	const groups = hubHead + "  managedClusterGroups:\n"
	entry := hubEntry(t, "acme", "clusterDeployments", entryValues)
	for _, c := range []struct {
		text string
		edit hubEdit
		want string
	}{
		{groups + "  - &g\n    name: acme\n  - {<<: *g, name: twin}\n", hive.PatternFile.Add, "an anchor ties line"},
		{groups + "  - name: a\n    clusterDeployments: &d {x: {name: x}}\n  - name: acme\n    clusterDeployments: *d\n", hive.PatternFile.Add, "an anchor ties line 7"},
		{groups + "  - name: acme\n    clusterDeployments:\n      a: &a {name: c1}\n      b: {<<: *a, name: b}\n", hive.PatternFile.Replace, "an anchor ties line 6"},
		{groups + "  - name: acme\n    clusterDeployments:\n      a: {name: c1, baseDomain: &d x}\nother: *d\n", hive.PatternFile.Remove, "an anchor ties line 6"},
		{groups + "  - name: acme\n    clusterPools:\n      a: {name: c1}\n", hive.PatternFile.Add, "line 6 already makes c1-acme"},
		{groups + "  - {name: acme}\n", hive.PatternFile.Add, "with its comments"},
		{groups + "    some text\n", hive.PatternFile.Add, "must be a list or a map"},
		{hubHead + "  managedClusterGroups: { # none yet\n  }\n", hive.PatternFile.Add, "comment"},
		{"global: {}\n", hive.PatternFile.Add, "no clusterGroup"},
		{hubHead + "  name: again\n", hive.PatternFile.Add, "line 3"},
	} {
		if got, err := tryEdit(c.text, c.edit, entry); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("want %q, got %v and:\n%s", c.want, err, got)
		}
	}
}

// Whatever the file, an entry is refused, or comes and goes with no other entry changed and no comment lost.
func FuzzHubFile(f *testing.F) {
	for _, shape := range hubShapes {
		for _, save := range savings {
			f.Add(save(shape.text))
		}
	}
	entry, changed := hubEntry(f, "acme", "clusterDeployments", entryValues), hubEntry(f, "acme", "clusterDeployments", "name: c1\nsize: 2\n")
	f.Fuzz(func(t *testing.T, text string) {
		original, err := hive.ParsePatternFile(text)
		// What Slipway added may go, and NaN equals nothing.
		if err != nil || strings.Contains(text, "added by Slipway") || !reflect.DeepEqual(original.Data(nil), original.Data(nil)) {
			return
		}
		file := original
		for _, step := range []struct {
			edit  hubEdit
			entry hive.PatternEntry
			stays bool
		}{{hive.PatternFile.Add, entry, true}, {hive.PatternFile.Replace, changed, true}, {hive.PatternFile.Remove, changed, false}} {
			text, err = step.edit(file, step.entry)
			if err != nil {
				return
			}
			file, err = hive.ParsePatternFile(text)
			if err != nil {
				t.Fatalf("%v, in %q", err, text)
			}
			if found, there := file.Find(entry); there != step.stays || there && !found.SameValues(step.entry) {
				t.Fatalf("the entry is wrong in %q", text)
			}
		}
		if !slices.EqualFunc(original.Entries(), file.Entries(), hive.PatternEntry.SameValues) || strings.Count(text, "#") < strings.Count(original.Text(), "#") {
			t.Fatalf("others' lines have changed in %q", text)
		}
		before, after := original.Data(nil), file.Data(nil)
		before["clusterGroup"], after["clusterGroup"] = nil, nil
		if !reflect.DeepEqual(before, after) {
			t.Fatalf("other values have changed in %q", text)
		}
	})
}
