package editor

import (
	"context"
	"maps"
	"net/url"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/form"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/internal/store"
	"slipway.dev/slipway/internal/values"
)

// Page is a form's state, as it is to be shown.
type Page struct {
	request.Preview
	// Reason is as it was typed.
	Reason         string
	Values, Labels *form.Tree
	// Options is nil if the template takes none.
	Options *form.Tree
	// OptionCosts is what the cluster would cost with each option of the template's choices.
	OptionCosts request.OptionCosts
	Query       string
	// Wide is set if the user has given the YAML more room.
	Wide bool
	// Notes say what Slipway changed in pasted input, such as a removed secret. They stay until they are dismissed.
	Notes []string
	// LostSettings are those of pasted manifests that the cluster would not have. There is no review until the user agrees.
	LostSettings []string
	// Attempted is true once the user has pressed Review. From then on, empty required fields show as errors.
	Attempted bool
	// Interrupted is set if Slipway has just refused or removed some of the input. The user has to see that before a review.
	Interrupted bool
	// KeepsTyped is set if the page is to leave the YAML as it is being typed. The problems' lines are then those of that text.
	KeepsTyped bool
	// Undoable is the last step, if it can be undone.
	Undoable Step
	// Behind is the request that the draft edits or takes up again, or the zero Request.
	Behind cluster.Request

	// Stored names the draft in the database. Saved is set if that holds what the page shows.
	Stored store.Draft
	Saved  bool
	// SaveError is why a post could not be stored.
	SaveError error
	// Missing is set if the draft that was asked for is gone.
	Missing bool

	// lastingNotes leaves out the Notes about text that is still being typed.
	lastingNotes []string
	imported     imported
	opening      string
	// step is the one that made this page, if it is worth undoing.
	step Step
}

// Trees returns the page's forms.
func (p *Page) Trees() []*form.Tree {
	return slices.DeleteFunc([]*form.Tree{p.Values, p.Labels, p.Options}, func(t *form.Tree) bool { return t == nil })
}

// Reviewable reports whether the draft can go on to its review.
func (p *Page) Reviewable() bool {
	hasUnsaved := slices.ContainsFunc(p.Trees(), func(t *form.Tree) bool { return len(t.Unsaved) > 0 })
	return !p.Problems.HasBlocker() && !p.Interrupted && !hasUnsaved && len(p.LostSettings) == 0
}

// HasPassingProblems reports whether the page says something about the last step that its stored draft would not say again.
func (p *Page) HasPassingProblems() bool {
	return slices.ContainsFunc(p.Trees(), func(t *form.Tree) bool { return len(t.State.Problems) > len(t.Unsaved) })
}

// page checks the draft, and builds its page.
func (e *editor) page(ctx context.Context) (*Page, error) {
	action := e.posted.Get(form.ActionName)
	p := &Page{
		Reason: e.draft.Reason, Query: e.posted.Get(queryField), Wide: e.posted.Has(wideField), opening: e.posted.Get(openingField),
		Attempted: action == ReviewAction || e.posted.Has(attemptedField),
	}
	first, err := e.previewInput(ctx)
	if err != nil {
		return nil, err
	}
	if first.Truncated {
		first, err = e.refuseInput(ctx, p, first)
		if err != nil {
			return nil, err
		}
	}
	p.step = e.stepOf(first)
	p.LostSettings = LostSettings(first.Problems)
	if !first.FromManifests && action != AcceptLeftOutAction {
		p.LostSettings = e.posted[LostField]
	}
	if err := e.checkRewritten(ctx, p, first); err != nil {
		return nil, err
	}
	p.Notes = append(p.Notes, e.dropUnsavedSecrets()...)
	p.lastingNotes = p.Notes
	if len(p.Notes) == 0 || e.typing {
		p.lastingNotes = e.posted[NoteField]
	}
	if action == DismissAction {
		p.lastingNotes = nil
	}
	if len(p.Notes) == 0 {
		p.Notes = p.lastingNotes
	}
	p.KeepsTyped, p.imported = e.typing, e.imported
	p.OptionCosts = e.requests.OptionCostsOf(p.Preview)
	e.buildTrees(p)
	return p, nil
}

// refuseInput takes back a paste or an upload that is too large to be kept. The values are then as they were before it.
func (e *editor) refuseInput(ctx context.Context, p *Page, refused request.Preview) (request.Preview, error) {
	note := "What you added was not taken, and the values are as they were before."
	for _, problem := range refused.Problems {
		if problem.Source != "" && problem.Path == "" {
			p.Notes = append(p.Notes, noteOf(problem))
		}
	}
	p.Notes = append([]string{note}, p.Notes...)
	p.Interrupted = true
	e.typing = false
	if len(e.draft.Sources) > 0 && e.posted.Has(ValuesField) {
		e.draft.Sources = nil
		e.values.apply(e.posted)
		preview, err := e.preview(ctx)
		if err != nil {
			return preview, err
		}
		if !preview.Truncated {
			return preview, nil
		}
	}
	e.draft.Sources = nil
	e.values.state.Text = e.values.shown
	// The text before the paste may have had a syntax error, and then only the stored draft has it.
	stored, err := e.requests.Store.Draft(ctx, e.Caller.ID, e.draft.Spec.Org, e.posted.Get(IDField))
	if err == nil && stored.Fields.Get(e.values.BaseName()) == e.values.shown {
		e.values.state.Text = stored.Fields.Get(ValuesField)
	}
	return e.preview(ctx)
}

// checkRewritten gives the page its preview. If the planner rewrote the input, as when it imports manifests or removes
// a secret, what it said of the old text becomes notes, and the new text is checked afresh.
func (e *editor) checkRewritten(ctx context.Context, p *Page, first request.Preview) error {
	p.Preview = first
	typed, _ := e.current()
	if first.Spec.Values == typed.Spec.Values && first.Spec.Options == typed.Spec.Options && len(typed.Sources) == 0 {
		return nil
	}
	again, err := e.requests.Preview(ctx, e.Caller, first.Draft)
	if err != nil {
		return err
	}
	// Unless the text was pasted, leave out routine notices: about fields that Slipway sets, or that an empty form has too.
	notable := first.Problems.Where(func(problem cluster.Problem) bool {
		routine := slices.Contains(e.blank.Managed, problem.Path) || indexOf(e.blank.Problems, problem) >= 0
		return e.pasted || problem.Severity != cluster.Notice || !routine
	})
	p.Preview = again
	p.Notes = append(p.Notes, Notes(notable, again.Problems)...)
	p.Interrupted = p.Interrupted || first.Problems.HasBlocker() && !again.Problems.HasBlocker()
	if e.typing {
		for i, problem := range p.Problems {
			p.Problems[i].Line = 0
			if at := indexOf(first.Problems, problem); at >= 0 {
				p.Problems[i].Line = first.Problems[at].Line
			}
		}
	}
	return nil
}

// dropUnsavedSecrets removes the secrets from input that has not reached a YAML text, and so has not been searched for them.
func (e *editor) dropUnsavedSecrets() (notes []string) {
	t := e.blank.Template
	for part, rules := range map[*yamlForm]cluster.Template{&e.values: t, &e.options: {Schema: t.OptionsSchema}} {
		for name, typed := range part.state.Unsaved {
			path, _ := form.ParseControlName(name)
			if plan.MayBeSecret(rules, part.shown, path, typed) {
				delete(part.state.Unsaved, name)
				part.state.Problems = part.state.Problems.Where(func(problem cluster.Problem) bool { return problem.Path != path })
				notes = append(notes, string(path)+" was not changed, as what you typed looks like a secret")
			}
		}
	}
	return notes
}

func (e *editor) buildTrees(p *Page) {
	typed, labelProblems := e.current()
	p.Problems = append(p.Problems, labelProblems...)
	labels := e.labels.state.Text
	if len(labelProblems) == 0 && !maps.Equal(p.Spec.Labels, typed.Spec.Labels) {
		labels = labelsText(p.Spec.Labels)
	}
	p.Values = e.values.build(p.Spec.Values)
	p.Labels = e.labels.build(labels)
	if len(p.Template.OptionsSchema) > 0 || p.Spec.Options != "" {
		p.Options = e.options.build(p.Spec.Options)
	}
}

// pageOf builds the page that a post leads to.
func (s *Service) pageOf(ctx context.Context, f Form, post url.Values, files []values.Source) (*Page, error) {
	e, err := s.openPosted(ctx, f, post, files)
	if err != nil {
		return nil, err
	}
	p, err := e.page(ctx)
	if err != nil {
		return nil, err
	}
	if p.step != Import || len(p.Values.Unsaved) == 0 || p.Values.Stale {
		return p, nil
	}
	// Fields were edited while the YAML held manifests. Now that it holds values, the edits can be made.
	p, err = s.pageOf(ctx, f, p.fields(), nil)
	if err == nil {
		p.step = Import
	}
	return p, err
}
