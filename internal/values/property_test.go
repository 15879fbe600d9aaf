package values_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

var awkward = []string{
	"a", "b", "size", "", " x", "x ", "1.40", "012", "1e3", "1_0", "0x1f", "12:30", "2026-01-02", "y", "no", "null", "~", "=", "a.b/c", "- x", "a: b", "a #b",
	"it's", `"q"`, `\n`, "[x]", "x,y", "*x", "é😀", "\u2028", "\x01", "a\tb", "---", "one\ntwo", "one\n\n  two\n", "kept\n\n", " lead\nx", "# not\na comment\n",
}

type generator struct{ *rand.Rand }

func (g generator) word() string { return awkward[g.IntN(len(awkward))] }

func (g generator) value(depth int) any {
	switch kind := g.IntN(5 + 2*min(depth, 2)); kind {
	case 0:
		return list{nil, true, false, 1.5, int64(5000000), int64(-1)}[g.IntN(6)]
	case 1, 2, 3, 4:
		return g.word()
	case 5, 7:
		items := list{}
		for range g.IntN(4) {
			items = append(items, g.value(depth-1))
		}
		return items
	}
	return g.object(depth - 1)
}

func (g generator) object(depth int) object {
	fields := object{}
	for range g.IntN(5) {
		fields[g.word()] = g.value(depth)
	}
	return fields
}

// document has the YAML library write data, in a mix of styles and with comments, aliases and merge keys.
func (g generator) document(t *testing.T) string {
	data := g.object(3)
	if g.IntN(8) == 0 {
		text, _ := json.MarshalIndent(data, "", "\t")
		return string(text)
	}
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(values.Marshal(data)), &root); err != nil {
		t.Fatal(err)
	}
	var anchored []*yaml.Node
	var restyle func(n *yaml.Node, inFlow bool)
	restyle = func(n *yaml.Node, inFlow bool) {
		if n.Kind != yaml.ScalarNode && g.IntN(6) == 0 {
			n.Style, inFlow = yaml.FlowStyle, true
		}
		earlier := slices.Clone(anchored)
		for i, child := range n.Content {
			switch isKey := n.Kind == yaml.MappingNode && i%2 == 0; {
			case isKey && !inFlow && g.IntN(4) == 0:
				child.HeadComment = "above"
			case isKey:
			case len(anchored) > 0 && g.IntN(6) == 0:
				n.Content[i] = aliasOf(anchored[g.IntN(len(anchored))])
			default:
				restyle(child, inFlow)
				if g.IntN(4) == 0 {
					child.Anchor, anchored = fmt.Sprint("x", len(anchored)), append(anchored, child)
				}
				if child.Kind == yaml.ScalarNode && !inFlow && g.IntN(4) == 0 {
					child.LineComment = "beside"
				}
			}
		}
		if i := slices.IndexFunc(earlier, func(n *yaml.Node) bool { return n.Kind == yaml.MappingNode }); i >= 0 && n.Kind == yaml.MappingNode && g.IntN(2) == 0 {
			n.Content = slices.Insert(n.Content, 0, &yaml.Node{Kind: yaml.ScalarNode, Value: "<<"}, aliasOf(earlier[i]))
		}
	}
	restyle(root.Content[0], false)
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if g.IntN(2) == 0 {
		encoder.CompactSeqIndent()
	}
	if err := encoder.Encode(&root); err != nil {
		t.Fatal(err)
	}
	if g.IntN(4) == 0 {
		return strings.ReplaceAll(text.String(), "\n", "\r\n")
	}
	return text.String()
}

func aliasOf(n *yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.AliasNode, Value: n.Anchor, Alias: n}
}

// meaning reads text with the YAML library alone, and formats the result as JSON.
func meaning(t *testing.T, text string) string {
	data := object{}
	if err := yaml.Unmarshal([]byte(text), &data); err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return asJSON(data)
}

func asJSON(data any) string {
	text, _ := json.Marshal(data)
	return string(text)
}

// changed is the model of an edit: data with the value at the segments passed through change.
func changed(data any, segments []cluster.PathSegment, change func(any) any) any {
	switch {
	case len(segments) == 0:
		return change(data)
	case segments[0].IsIndex:
		data.(list)[segments[0].Index] = changed(data.(list)[segments[0].Index], segments[1:], change)
	default:
		data.(object)[segments[0].Key] = changed(data.(object)[segments[0].Key], segments[1:], change)
	}
	return data
}

// edit makes one edit at path to both the document and the data.
func (g generator) edit(d *values.Document, data object, path cluster.Path) error {
	old, _ := values.Get(data, path)
	value, last := g.value(2), path.Segments()[len(path.Segments())-1]
	put := func(path cluster.Path, value any) { changed(data, path.Segments(), func(any) any { return value }) }
	remove := func(parent any) any {
		if last.IsIndex {
			return slices.Delete(parent.(list), last.Index, last.Index+1)
		}
		delete(parent.(object), last.Key)
		return parent
	}
	switch items, _ := old.(list); {
	case len(items) > 1 && g.IntN(2) == 0:
		items[0], items[1] = items[1], items[0]
		return d.Swap(path, 0, 1)
	case items != nil && g.IntN(2) == 0:
		put(path, append(items, value))
		return d.Set(path.Index(len(items)), value)
	case g.IntN(4) == 0:
		changed(data, path.Parent().Segments(), remove)
		return d.Delete(path)
	case g.IntN(5) == 0:
		data["copy"] = old
		return d.CopyFrom("copy", d.Subtree(path.Parent()), cluster.Path("").Join(last))
	case !last.IsIndex && g.IntN(5) == 0:
		changed(data, path.Parent().Segments(), remove)
		put(path.Parent().Key("renamed"), old)
		return d.Rename(path, "renamed")
	case !last.IsIndex && g.IntN(3) == 0:
		put(path.Parent().Key("new"), object{"below": value})
		return d.Set(path.Parent().Key("new").Key("below"), value)
	}
	put(path, value)
	return d.Set(path, value)
}

func TestASingleEditChangesThatValueAndNoOther(t *testing.T) {
	for seed := range uint64(400) {
		g := generator{rand.New(rand.NewPCG(seed, 1))}
		text := g.document(t)
		d := parse(t, text)
		data := d.Data(nil)
		var paths []cluster.Path
		for path := range values.Walk(data) {
			for ; path != ""; path = path.Parent() {
				paths = append(paths, path)
			}
		}
		if len(paths) == 0 {
			continue
		}
		path := paths[g.IntN(len(paths))]
		err := d.ExpandAliases(path)
		if err == nil {
			err = g.edit(d, data, path)
		}
		if err != nil || meaning(t, d.Text()) != asJSON(data) {
			t.Fatalf("seed %d, at %q: %v\nfrom\n%s\ngot\n%s\nwant %s", seed, path, err, text, d.Text(), asJSON(data))
		}
	}
}

func TestOverlayAgreesWithMerge(t *testing.T) {
	for seed := range uint64(150) {
		g := generator{rand.New(rand.NewPCG(seed, 2))}
		under, over := parse(t, g.document(t)), parse(t, g.document(t))
		d := under.Clone()
		err := d.Overlay(over)
		if want := values.Merge(nil, under.Data(nil), over.Data(nil)); err != nil || !reflect.DeepEqual(values.Merge(nil, d.Data(nil)), want) {
			t.Fatalf("seed %d: %v\n%s\nunder\n%s\ngave\n%s", seed, err, under.Text(), over.Text(), d.Text())
		}
	}
}

func TestReadersOfBothYAMLVersionsAgreeOnWhatMarshalWrites(t *testing.T) {
	for seed := range uint64(150) {
		data := generator{rand.New(rand.NewPCG(seed, 3))}.object(3)
		text := values.Marshal(data)
		older, err := kubeyaml.YAMLToJSON([]byte(text))
		if err != nil || string(older) != asJSON(data) || meaning(t, text) != asJSON(data) || !reflect.DeepEqual(parse(t, text).Data(nil), data) {
			t.Fatalf("seed %d: %v\n%s\nwant %s", seed, err, text, asJSON(data))
		}
	}
}

func FuzzEditsApplyOrChangeNothing(f *testing.F) {
	for _, seed := range []string{
		"a: 1 # c\n", "a: &x {b: [1, 2]}\nc:\n  <<: *x\n", "a: |+\n  x\n\n", "? a\n: 1\n", "{a, b: }", "a: [b: 1]\n",
		"```\n  a: 1\n```", "a: !!str\n---\nb: 1\n", "\ufeffa:\r\n- - 1\r\n", "a: \"x\n  y\"\u2028b: 1", "\xff\xfe", "```", "\n\x00",
		"a: {\n  # c\n  b: 1, # d\n  c: 2\n}", "a:\n  <<: {b: 1}\n  <<: {b: 2}\n  no: |\n    x",
	} {
		f.Add(seed, "a.b", "x\ny")
		f.Add(seed, "a", "1.40")
	}
	f.Fuzz(func(t *testing.T, text, at, value string) {
		documents, _ := read(text)
		path, err := cluster.ParsePath(strings.ToValidUTF8(at, "\ufffd"))
		if err != nil {
			return
		}
		for _, d := range documents {
			before := d.Text()
			d.Subtree(path).Lint(nil)
			if other := d.Clone(); other.DeleteComments(path) == nil && other.Normalise(always(0)) == nil {
				parse(t, other.Text())
			}
			if d.Set(path, value) != nil {
				if d.Text() != before {
					t.Errorf("a refused edit left %q", d.Text())
				}
			} else if got, _ := values.Get(parse(t, d.Text()).Data(nil), path); got != strings.ToValidUTF8(value, "\ufffd") {
				t.Errorf("got %q in %q", got, d.Text())
			}
			if d.Delete(path) == nil {
				parse(t, d.Text())
			}
		}
	})
}
