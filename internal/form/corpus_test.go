package form_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/catalog"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/capi"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/form"
	"slipway.dev/slipway/internal/values"
)

func openClass(t *testing.T, name string) (*page, string) {
	t.Helper()
	template, err := catalog.Load(name, os.DirFS(need.Corpus(t, "templates", name)), driver.NewSet(capi.Driver{}))
	if err != nil {
		t.Fatal(err)
	}
	p := open(t, string(template.Schema), template.Defaults, "")
	p.Hidden = template.Hidden
	p.post()
	return p, string(template.Schema)
}

func openChart(t *testing.T, name string) (*page, string) {
	t.Helper()
	read := func(file string) string {
		text, err := os.ReadFile(need.Corpus(t, "templates", name, file))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	schemaText := read("values.schema.json")
	return open(t, schemaText, read("values.yaml"), ""), schemaText
}

func TestEveryLeafOfTheCorpusCanBeSet(t *testing.T) {
	files, _ := filepath.Glob(need.Corpus(t, "templates", "*", "template.yaml"))
	if len(files) == 0 {
		t.Fatal("the corpus has no schemas")
	}
	for _, file := range files {
		name := filepath.Base(filepath.Dir(file))
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if !strings.HasPrefix(name, "capi-") {
				checkLeaves(openChart(t, name))
				return
			}
			checkLeaves(openClass(t, name))
		})
	}
}

// checkLeaves compares what the form can set with the leaves that a plain reading of the JSON finds.
func checkLeaves(p *page, schemaText string) {
	var root map[string]any
	if err := json.Unmarshal([]byte(schemaText), &root); err != nil {
		p.t.Fatal(err)
	}
	leaves, reached := map[cluster.Path]bool{}, map[cluster.Path]bool{}
	findLeaves(root, root, "", leaves)
	p.setAll("", "", reached)
	for leaf := range leaves {
		if !reached[leaf] && !leaf.WithinAny(p.Hidden) {
			p.t.Errorf("%s cannot be set", leaf)
		}
	}
	p.t.Logf("%d leaves", len(leaves))
}

func findLeaves(root map[string]any, schema any, path cluster.Path, leaves map[cluster.Path]bool) {
	object, ok := schema.(map[string]any)
	if !ok || object["deprecated"] == true {
		delete(leaves, path)
		return
	}
	child := func(key string, inner any) {
		if _, ok := inner.(map[string]any); ok {
			leaves[path.Key(key)] = true
			findLeaves(root, inner, path.Key(key), leaves)
			delete(leaves, path)
		}
	}
	if ref, ok := object["$ref"].(string); ok {
		target, _ := values.Get(root, cluster.Path(strings.ReplaceAll(ref[2:], "/", ".")))
		findLeaves(root, target, path, leaves)
	}
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		branches, _ := object[keyword].([]any)
		for _, branch := range branches {
			findLeaves(root, branch, path, leaves)
		}
	}
	properties, _ := object["properties"].(map[string]any)
	for key, inner := range properties {
		child(key, inner)
	}
	patterns, _ := object["patternProperties"].(map[string]any)
	for _, inner := range patterns {
		child("*", inner)
	}
	child("*", object["additionalProperties"])
	child("*", object["items"])
}

// setAll sets every field at or below path as a person would, and leaves the page as it found it.
func (p *page) setAll(path, pattern cluster.Path, reached map[cluster.Path]bool) {
	start := p.Tree
	for branch := range max(len(p.field(path).Branches), 1) {
		p.Tree = start
		if p.field(path).Branches != nil {
			p.pick(path, branch)
			value, _ := values.Get(p.data(), path)
			tags, _ := value.(map[string]any)
			for tag := range tags {
				reached[pattern.Key(tag)] = true
			}
		}
		p.setLeaves(p.unfold(path, pattern, reached))
	}
	p.Tree = start
}

// unfold sets what is in the lists, maps and choices below path, and returns the other fields, so that they can share a post.
func (p *page) unfold(path, pattern cluster.Path, reached map[cluster.Path]bool) (leaves []*form.Field) {
	f, start := p.field(path), p.Tree
	if !f.HasChildren() {
		reached[pattern] = true
		return []*form.Field{f}
	}
	for _, child := range f.Children {
		segments := child.Path.Segments()
		inner := pattern.Join(segments[len(segments)-1])
		p.focusOn(child)
		switch {
		case child.IsItem || child.IsEntry:
		case child.Branches != nil || isLarge(child):
			p.setAll(child.Path, inner, reached)
		default:
			leaves = append(leaves, p.unfold(child.Path, inner, reached)...)
		}
		p.Tree = start
	}
	switch {
	case f.Kind == form.List:
		p.press(form.Add, path)
		p.setAll(path.Index(len(f.Children)), pattern.Key("*"), reached)
	case f.TakesEntries:
		p.enter(path, form.NewKeyRole, "entry")
		p.setAll(path.Key("entry"), pattern.Key("*"), reached)
	}
	p.Tree = start
	return leaves
}

func isLarge(f *form.Field) bool { return len(slices.Collect(f.All())) > 15 }

// focusOn hides the large sections beside a field, which each post would else build anew. Their values stay.
func (p *page) focusOn(f *form.Field) {
	narrowed := *p.Tree
	for _, other := range f.Parent.Children {
		if other != f && isLarge(other) {
			narrowed.Hidden = append(slices.Clip(narrowed.Hidden), other.Path)
		}
	}
	p.Tree = &narrowed
}

func (p *page) setLeaves(fields []*form.Field) {
	fields = slices.DeleteFunc(fields, func(f *form.Field) bool { return f.Kind == form.Secret })
	if len(fields) == 0 {
		return
	}
	var pairs []string
	for _, f := range fields {
		pairs = append(pairs, f.Name(form.ValueRole), sample(f))
	}
	p.post(pairs...)
	data := p.data()
	for _, f := range fields {
		got, written := values.Get(data, f.Path)
		want, _ := values.Parse("", "v: "+sample(f))
		if f.Kind == form.Select && written {
			got, want = p.field(f.Path).Value, nil
		}
		if want == nil && got != sample(f) || want != nil && !reflect.DeepEqual(got, want.Data(nil)["v"]) {
			p.t.Errorf("%s holds %#v after entering %q: %v", f.Path, got, sample(f), p.Problems)
		}
	}
}

func sample(f *form.Field) string {
	switch f.Kind {
	case form.Switch:
		return map[string]string{"true": "false", "false": "true"}[f.Value]
	case form.Select:
		return f.Options[len(f.Options)-1].Value
	case form.Number:
		return "4711"
	case form.YAML:
		return "{some: thing}"
	}
	return "something"
}

func TestALargeSchemaOpensSmall(t *testing.T) {
	p, _ := openChart(t, "giantswarm-cluster-aws")
	p.Featured = []cluster.Path{"global.nodePools.*.instanceType"}
	layout := p.Build(p.State).Arrange()
	var essentials []cluster.Path
	for _, f := range layout.Essentials {
		essentials = append(essentials, f.Path)
	}
	want := []cluster.Path{"global.connectivity.baseDomain", "global.managementCluster", "global.release.version", "global.nodePools"}
	if !slices.Equal(essentials, want) {
		t.Errorf("the essentials are %v", essentials)
	}
	if len(layout.Sections) > 12 || slices.ContainsFunc(layout.Sections, func(f *form.Field) bool { return f.Open || f.Path == "global" }) {
		t.Error("want a few shut sections, taken from inside global")
	}
}

func TestSearchFindsFieldsByTitlePathOrDescription(t *testing.T) {
	for query, want := range map[string]cluster.Path{
		"ec2 instance TYPE":         "global.controlPlane.instanceType",
		"connectivity.proxy.noPro":  "global.connectivity.proxy.noProxy",
		"user-friendly description": "global.metadata.description",
		"consolidateAfter":          "global.nodePools",
	} {
		p, _ := openChart(t, "giantswarm-cluster-aws")
		if matches := p.Search(query); !slices.ContainsFunc(matches, func(m form.Match) bool { return m.Path == want }) {
			t.Errorf("%q does not find %s among %d matches", query, want, len(matches))
		}
	}
}
