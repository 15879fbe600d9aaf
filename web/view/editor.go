package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/editor"
	"slipway.dev/slipway/internal/form"
)

// Editor is the data of the page on which a user fills in a request.
type Editor struct {
	*editor.Page
	// Refused is true if this very response answers a press of Review that found problems.
	Refused bool
	// User is the id under which a tab keeps what it could not send.
	User string
	// Blank is true for the form as it starts. Drafts are then the user's unfinished ones of this form.
	Blank  bool
	Drafts []editor.Draft
	// FromStore is true if the page shows a stored draft.
	FromStore bool

	findings        []form.Finding
	values, options form.Layout
	labels          form.Layout
	matches         []form.Match
}

// specFields gives the id and label of the control for each part of a Spec.
var specFields = map[cluster.InputPart]form.Finding{
	cluster.InName:       {Anchor: "name", Label: "Name"},
	cluster.InTarget:     {Anchor: "target", Label: "Target"},
	cluster.InCredential: {Anchor: "credential", Label: "Credential"},
	cluster.InLifetime:   {Anchor: "lifetime", Label: "Lifetime"},
	cluster.InPolicy:     {Anchor: "needs", Label: "Policy"},
	cluster.InReason:     {Anchor: "reason", Label: "Reason"},
}

// Arrange puts the problems at their fields, and lays the fields out. Call it before rendering.
func (e *Editor) Arrange() {
	trees := map[cluster.InputPart]*form.Tree{cluster.InValues: e.Values, cluster.InLabels: e.Labels, cluster.InOptions: e.Options}
	if e.picking() {
		problem := cluster.Problem{Message: "must be picked from the list"}
		e.findings = append(e.findings, form.Finding{Problem: problem, Anchor: "found", Label: "Cluster", Unfilled: true})
	}
	for _, problem := range e.Problems {
		// The forms' own problems are added below. While a cluster is being picked, the list covers the name and the template.
		if trees[problem.In] != nil || e.picking() && (problem.In == cluster.InName || problem.In == cluster.InTemplate) {
			continue
		}
		finding := specFields[problem.In]
		if problem.In == cluster.InCredential && len(e.Credentials) == 0 {
			finding.Anchor = ""
		}
		finding.Problem = problem
		finding.Text = problem.Message
		finding.Label = cmp.Or(finding.Label, capital(problem.In))
		finding.Unfilled = problem.In == cluster.InName && e.Spec.Name == "" && len(e.Found) == 0 ||
			problem.In == cluster.InCredential && e.Spec.Credential == "" && len(e.Credentials) > 0
		for _, choice := range e.Template.Choices {
			if problem.In == cluster.InChoices && problem.Path == cluster.Path("").Key(choice.Name) {
				finding.Anchor, finding.Label = editor.ChoicePrefix+choice.Name, choice.Title
				finding.Unfilled = e.Spec.Choices[choice.Name] == ""
			}
		}
		e.findings = append(e.findings, finding)
	}
	for _, in := range []cluster.InputPart{cluster.InValues, cluster.InOptions, cluster.InLabels} {
		if tree := trees[in]; tree != nil {
			e.findings = append(e.findings, tree.AttachProblems(e.Problems.Where(func(p cluster.Problem) bool { return p.In == in }))...)
		}
	}
	e.labels = e.Labels.Arrange()
	if e.Query != "" && !e.short() {
		e.matches = e.Values.Search(e.Query)
		if e.Options != nil {
			e.matches = slices.Concat(e.Options.Search(e.Query), e.matches)
		}
		return
	}
	e.values = e.Values.Arrange()
	if e.Options != nil {
		e.options = e.Options.Arrange()
	}
}

// undoWords says what each step did, and names the button that takes it back.
var undoWords = map[editor.Step]struct{ done, button string }{
	editor.Import:    {"Imported.", "Undo"},
	editor.Removal:   {"Removed.", "Undo"},
	editor.StartOver: {"Started over.", "Undo"},
	editor.Undo:      {"Undone.", "Redo"},
	editor.Redo:      {"Done again.", "Undo"},
}

func (e *Editor) saveStatus() string {
	switch {
	case e.SaveError != nil:
		return "The draft could not be saved. Keep this page open."
	case e.Undoable != "":
		return undoWords[e.Undoable].done
	case e.Saved:
		return "Draft saved."
	}
	return ""
}

// lineNumbers returns a line with its number for each line of a text.
func lineNumbers(text string) string {
	var numbers strings.Builder
	for line := range strings.Count(text, "\n") + 1 {
		fmt.Fprintln(&numbers, line+1)
	}
	return numbers.String()
}

func (e *Editor) title() string {
	switch {
	case e.Draft.RequestID != "":
		return "Edit the request"
	case e.fixed():
		return "Change " + e.Spec.Name
	}
	return "New cluster: " + e.Template.Title
}

// origin is the page that the editor was opened from.
func (e *Editor) origin() Crumb {
	switch {
	case e.Draft.RequestID != "":
		return Crumb{"Request", RequestPath(e.Spec.Org, e.Draft.RequestID)}
	case e.fixed():
		return Crumb{e.Spec.Name, ClusterPath(e.Spec.Org, e.Spec.Name)}
	}
	return Crumb{"Catalog", CatalogPath(e.Spec.Org)}
}

func (e *Editor) focus() (id string) {
	for _, tree := range e.Trees() {
		id = cmp.Or(id, tree.Focus)
	}
	return id
}

// fixed reports whether the cluster exists, so that its name and target cannot change.
func (e *Editor) fixed() bool { return e.Draft.Operation != cluster.Create }

// picking reports whether a new cluster is still to be picked from those in a paste.
func (e *Editor) picking() bool { return len(e.Found) > 0 && !e.fixed() }

func (e *Editor) about(in cluster.InputPart) []form.Finding {
	return slices.DeleteFunc(slices.Clone(e.findings), func(f form.Finding) bool { return f.In != in })
}

func (e *Editor) specControl(in cluster.InputPart) templ.Attributes {
	id := specFields[in].Anchor
	attributes := e.described(id, e.about(in), true)
	attributes["name"] = id
	return attributes
}

func (e *Editor) notYetAnError(f form.Finding) bool { return f.Unfilled && !e.Attempted }

// shown returns the findings to show beneath a field. Empty required fields have none until the user presses Review.
func (e *Editor) shown(findings []form.Finding) []form.Finding {
	return slices.DeleteFunc(slices.Clone(findings), e.notYetAnError)
}

func (e *Editor) tone(f form.Finding) string {
	switch {
	case e.notYetAnError(f):
		return "neutral"
	case f.Blocks():
		return "bad"
	case f.Severity == cluster.Warning:
		return "warn"
	}
	return "info"
}

// verdict counts the problems and warnings, as in "2 problems, 1 warning", and returns the worst tone among them.
func (e *Editor) verdict() (words, tone string) {
	counts := map[string]int{}
	for _, f := range e.findings {
		counts[e.tone(f)]++
	}
	var parts []string
	if n := len(e.LostSettings); n > 0 {
		parts = append(parts, countAs(n, "lost setting to agree to", "lost settings to agree to"))
	}
	for _, kind := range []struct{ tone, one, many string }{
		{"bad", "problem", "problems"}, {"neutral", "field to fill in", "fields to fill in"}, {"warn", "warning", "warnings"},
	} {
		if n := counts[kind.tone]; n > 0 {
			parts = append(parts, countAs(n, kind.one, kind.many))
			tone = cmp.Or(tone, kind.tone)
		}
	}
	if len(parts) == 0 {
		return "Ready to review", "good"
	}
	return strings.Join(parts, ", "), cmp.Or(tone, "warn")
}

// maxMatches keeps a one-letter search from loading the whole form.
const maxMatches = 30

func (e *Editor) firstMatches() []form.Match { return e.matches[:min(len(e.matches), maxMatches)] }

func (e *Editor) matchCount() string {
	if len(e.matches) > maxMatches {
		return fmt.Sprintf("Found %d settings. These are the first %d.", len(e.matches), maxMatches)
	}
	return "Found " + count(len(e.matches), "setting") + "."
}

func (e *Editor) matchLabel(match form.Match) string {
	label := match.Title()
	if e.Options != nil && e.Options.Field(match.Path) == match.Field {
		label = "Options › " + label
	}
	if match.Inside != "" {
		label += " (has " + match.Inside + ")"
	}
	return label
}

func (e *Editor) targetHelp() string {
	for _, target := range e.Targets {
		if target.Name == e.Spec.Target && target.Description != "" {
			return target.Description
		}
	}
	return "Where the manifests go once they are approved."
}

func (e *Editor) credentialHelp() string {
	for _, credential := range e.Credentials {
		if credential.Name == e.Spec.Credential && credential.Description != "" {
			return credential.Description
		}
	}
	return "The account that the cluster is built with."
}
