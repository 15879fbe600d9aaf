package form_test

import (
	"encoding/json"
	"net/url"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/form"
	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
)

// page posts a form as a browser does: every control, changed or not.
type page struct {
	t *testing.T
	*form.Tree
}

func open(t *testing.T, schemaText, defaults, text string) *page {
	t.Helper()
	compiled, err := schema.Compile(json.RawMessage(schemaText))
	if err != nil {
		t.Fatal(err)
	}
	document, problems := values.Parse("defaults", defaults)
	if document == nil {
		t.Fatal(problems)
	}
	f := form.Form{Name: "values", Schema: compiled, Underlay: values.Underlay{Defaults: compiled.Read(document)}}
	return &page{t, f.Build(form.NewState(text))}
}

func (p *page) field(path cluster.Path) *form.Field {
	p.t.Helper()
	f := p.Field(path)
	if f == nil {
		p.t.Fatalf("there is no field %s for:\n%s", path, p.Text)
	}
	return f
}

// post takes pairs of a control's name and its new value.
func (p *page) post(pairs ...string) {
	post := url.Values{p.Name: {p.Text}, p.BaseName(): {p.Base}, form.ViewName: p.OpenSectionActions()}
	for f := range p.Root.All() {
		for _, role := range []form.ControlRole{form.ValueRole, form.KeyRole, form.NewKeyRole, form.BranchRole} {
			shown, _ := f.ShownValue(role)
			post.Set(f.Name(role), shown)
		}
	}
	for i := 0; i < len(pairs); i += 2 {
		post.Set(pairs[i], pairs[i+1])
	}
	p.Tree = p.Build(p.Apply(post))
}

func (p *page) enter(path cluster.Path, role form.ControlRole, typed string) {
	p.t.Helper()
	p.post(p.field(path).Name(role), typed)
}

func (p *page) set(path cluster.Path, typed string) {
	p.t.Helper()
	p.enter(path, form.ValueRole, typed)
}

func (p *page) pick(path cluster.Path, branch int) {
	p.t.Helper()
	p.enter(path, form.BranchRole, p.field(path).Branches[branch].Value)
}

func (p *page) press(verb form.ButtonAction, path cluster.Path) {
	p.t.Helper()
	p.post(form.ActionName, p.field(path).Action(verb))
}

func (p *page) data() map[string]any {
	document, _ := values.Parse("", p.Text)
	return p.Schema.Read(document)
}

func (p *page) problems() cluster.Problems {
	return p.Schema.Validate(values.Merge(p.Underlay.Merged(), p.data()))
}

func (p *page) expect(text string) {
	p.t.Helper()
	if p.Text != text || len(p.Problems) > 0 {
		p.t.Fatalf("the text is:\n%s\nwant:\n%s\nproblems: %v", p.Text, text, p.Problems)
	}
}
