package values_test

import (
	"cmp"
	"reflect"
	"strings"
	"testing"

	kubeyaml "sigs.k8s.io/yaml"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

func TestNormalisedTextMeansTheSameToEveryReader(t *testing.T) {
	for text, want := range map[string]string{
		"m: {no: a, 1.30: b, 80: c, ~: d}\non: e # why\n":  `m: {"no": a, "1.30": b, 80: c, "~": d}` + "\n\"on\": e # why\n",
		"a: &a {k: 1, j: 1}\nb:\n  <<: *a\n  <<: {k: 2}\n": "a: &a {k: 1, j: 1}\nb:\n  j: 1\n  k: 2\n",
		"a: &a {k: 1}\nb:\n  <<: *a\n":                     "a: &a {k: 1}\nb:\n  <<: *a\n",
		"b: &b {80: a}\nx: {<<: *b, '80': c}\n":            "b: &b {\"80\": a}\nx: {<<: *b, '80': c}\n",
		"a: | # why\n  x":                                  "a: |- # why\n  x\n",
		"a: 1\n\n\n":                                       "a: 1\n",
		"a: |+\n  x\n\n":                                   "a: |+\n  x\n\n",
	} {
		d := parse(t, text)
		meant := asJSON(d.Data(nil))
		err := d.Normalise(always(0))
		helms, _ := kubeyaml.YAMLToJSON([]byte(d.Text()))
		if err != nil || d.Text() != want || string(helms) != meant {
			t.Errorf("%q became %q, which Helm's parser reads as %s: %v", text, d.Text(), helms, err)
		}
	}
}

func TestEditsKeepEachCommentAndTextWithItsValue(t *testing.T) {
	const (
		first  = "  # one\n  - a: 1 # beside\n    # below\n"
		second = "  # two\n  - b\n"
		flow   = "l: [\n  # one\n  a, # first\n  b # second\n]\n"
	)
	remove := func(path cluster.Path) edit {
		return func(d *values.Document) error { return cmp.Or(d.DeleteComments(path), d.Delete(path)) }
	}
	swap := func(d *values.Document) error { return d.Swap("l", 0, 1) }
	patch := func(d *values.Document) error { return d.Patch(d.Data(nil), object{"l": list{"b"}}) }
	overlay := func(d *values.Document) error { return d.Overlay(parse(t, "b: # why\n  c: |\n    x")) }
	for name, c := range map[string]struct {
		before string
		edit   edit
		after  string
	}{
		"remove the first":        {"l:\n" + first + second, remove("l[0]"), "l:\n" + second},
		"remove the last":         {"l:\n" + first + second, remove("l[1]"), "l:\n" + first},
		"remove by a patch":       {"l:\n" + first + second, patch, "l:\n" + second},
		"a commented-out item":    {"l:\n# - a: 0\n#   b: 0\n# one\n- a\n- b\n", remove("l[0]"), "l:\n# - a: 0\n#   b: 0\n- b\n"},
		"prose with a list":       {"l:\n# boot disk:\n# - etcd lives here\n# - logs\n- a\n- b\n", remove("l[0]"), "l:\n- b\n"},
		"prose after a dash":      {"l:\n# boot disk\n# - etcd lives here\n- a\n- b\n", remove("l[0]"), "l:\n- b\n"},
		"prose with a field":      {"l:\n- a\n# boot disk\n#   owner: platform\n- b\n", remove("l[1]"), "l:\n- a\n"},
		"a commented-out field":   {"l:\n- a: 1\n#   b: 2\n- c\n", remove("l[1]"), "l:\n- a: 1\n#   b: 2\n"},
		"a commented-out entry":   {"m:\n  # old:\n  #   size: 1\n  a: 1\n  b: 2\n", remove("m.a"), "m:\n  # old:\n  #   size: 1\n  b: 2\n"},
		"comments on merge keys":  {"m:\n  <<: {x: 1} # one\n  <<: {z: 1} # two\n", del("m.x"), "m:\n  z: 1 # two\n"},
		"text like a comment":     {"l:\n- |\n  # text\n- b\n", remove("l[1]"), "l:\n- |\n  # text\n"},
		"swap":                    {"l:\n" + first + second, swap, "l:\n" + second + first},
		"swap without a margin":   {"l:\r\n- a\r\n# two\r\n- b\r\n", swap, "l:\r\n# two\r\n- b\r\n- a\r\n"},
		"remove in brackets":      {flow, remove("l[1]"), "l: [\n  # one\n  a, # first\n]\n"},
		"swap in brackets":        {flow, swap, "l: [\n  b, # second\n  # one\n  a # first\n]\n"},
		"add in brackets":         {flow, set("l[2]", "c"), "l: [\n  # one\n  a, # first\n  b, # second\n  c\n]\n"},
		"after an open block":     {"a: >+2\n  x", set("b", 1), "a: >2-\n  x\nb: 1\n"},
		"above an open block":     {"b: 0\na: |\n  x", set("b", 1), "b: 1\na: |\n  x"},
		"a block at the very end": {"a: x", set("a", "p\nq\n"), "a: |\n  p\n  q\n"},
		"layer an open block":     {"a: 1\n", overlay, "a: 1\nb: # why\n  c: |-\n    x\n"},
		"one of two merge keys":   {"m:\n  <<: {a: 1}\n  <<: {a: 2, b: 2}\n", del("m.a"), "m:\n  b: 2\n"},
	} {
		t.Run(name, func(t *testing.T) {
			d := parse(t, c.before)
			if err := c.edit(d); err != nil || d.Text() != c.after {
				t.Errorf("got %q, %v\nwant %q", d.Text(), err, c.after)
			}
		})
	}
}

func TestOnlyALeftoverPlaceholderIsRefused(t *testing.T) {
	for value, refused := range map[string]bool{
		"node-${hostname}": false, "${hostname}": false, "${tag}.${node-name}": false,
		"${CLUSTER_NAME}": true, "${hostname}${ZONE}": true, "${cluster_name}-config": true, "org-${organization}": true,
		"${zone:=a}": true, "${aws_region}": true,
	} {
		if problems := parse(t, "region: "+value).Lint(always(0)); len(problems) != 1 || problems.HasBlocker() != refused {
			t.Errorf("%s: got %v", value, problems)
		}
	}
}

func TestDefaultsThatOnlyHelmAcceptsAreReadAsItDoes(t *testing.T) {
	for text, want := range map[string]object{
		"a: 1\na: 2\n":                {"a": int64(2)},
		"m: {a: 1}\n---\nm: {b: 2}\n": {"m": object{"a": int64(1), "b": int64(2)}},
		"a: 1\n<<: {a: 2}\n":          {"a": int64(2)},
	} {
		if d, problems := values.ParseDefaults("values.yaml", text); d == nil || !reflect.DeepEqual(d.Data(nil), want) {
			t.Errorf("%q: got %v, %v", text, d, problems)
		}
	}
}

func TestUnusualSpacesAndEmojiLeaveTextInABlock(t *testing.T) {
	for char, inBlock := range map[string]bool{
		"\u00a0": true, "\U0001F469\u200d\U0001F4BB": true, "\u3000": true, "\u00ad": true, "\u2028": false, "\u202e": false, "\x1b": false,
	} {
		data := object{"values": "a: x" + char + "z\nb: 2\n"}
		text := values.Marshal(data)
		helms, err := kubeyaml.YAMLToJSON([]byte(text))
		if err != nil || string(helms) != asJSON(data) || strings.HasPrefix(text, "values: |\n") != inBlock {
			t.Errorf("%q is written as %q: %v", char, text, err)
		}
	}
}
