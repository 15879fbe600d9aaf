package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/form"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/internal/values"
)

// Editor is the page on which a request is written.
type Editor struct {
	request.Preview
	// Reason is as it was typed.
	Reason         string
	Values, Labels *form.Tree
	// Options is nil if the template takes none.
	Options *form.Tree
	Query   string
	// Notes say what was done to pasted input. They stay until they are dismissed.
	Notes []string
	// Attempted is true once the person has asked to go on, so that what is missing counts as a mistake.
	Attempted bool
	// Refused is true if that was just now.
	Refused bool
	// User is the id of the person, whose browser keeps the draft. Resumes is true if the page should open with it.
	User    string
	Resumes bool

	findings        []form.Finding
	values, options form.Layout
	labels          form.Layout
	matches         []form.Match
}

// specFields gives the id and label of the control for each part of a Spec.
var specFields = map[cluster.Input]form.Finding{
	cluster.InName:       {Anchor: "name", Label: "Cluster name"},
	cluster.InTarget:     {Anchor: "target", Label: "Target"},
	cluster.InCredential: {Anchor: "credential", Label: "Credential"},
	cluster.InLifetime:   {Anchor: "lifetime", Label: "Lifetime"},
	cluster.InPolicy:     {Anchor: "needs", Label: "Policy"},
	cluster.InReason:     {Anchor: "reason", Label: "Reason"},
}

// Arrange puts the problems at their fields, and lays the fields out. Call it before rendering.
func (e *Editor) Arrange() {
	trees := map[cluster.Input]*form.Tree{cluster.InValues: e.Values, cluster.InLabels: e.Labels, cluster.InOptions: e.Options}
	if e.picking() {
		e.findings = append(e.findings, form.Finding{Problem: cluster.Problem{Message: "must be picked from the list"}, Anchor: "found", Label: "Cluster", Unfilled: true})
	}
	for _, problem := range e.Problems {
		// The list of clusters says all that there is to say of the name and the template.
		if trees[problem.In] != nil || e.picking() && (problem.In == cluster.InName || problem.In == cluster.InTemplate) {
			continue
		}
		finding := specFields[problem.In]
		if problem.In == cluster.InCredential && len(e.Credentials) == 0 {
			finding.Anchor = ""
		}
		finding.Problem, finding.Text, finding.Label = problem, problem.Message, cmp.Or(finding.Label, capital(problem.In))
		finding.Unfilled = problem.In == cluster.InName && e.Spec.Name == "" && len(e.Found) == 0 ||
			problem.In == cluster.InCredential && e.Spec.Credential == "" && len(e.Credentials) > 0
		e.findings = append(e.findings, finding)
	}
	for _, in := range []cluster.Input{cluster.InValues, cluster.InOptions, cluster.InLabels} {
		if tree := trees[in]; tree != nil {
			e.findings = append(e.findings, tree.Explain(e.Problems.Where(func(p cluster.Problem) bool { return p.In == in }))...)
		}
	}
	if e.Query != "" {
		e.matches = e.Values.Search(e.Query)
	} else {
		e.values = e.Values.Arrange()
	}
	if e.Options != nil {
		e.options = e.Options.Arrange()
	}
	e.labels = e.Labels.Arrange()
}

// LabelsText returns labels as the editor posts them.
func LabelsText(labels map[string]string) string {
	if len(labels) == 0 {
		return ""
	}
	data := map[string]any{}
	for key, value := range labels {
		data[key] = value
	}
	return values.Marshal(data)
}

// draftKey names a draft in the browser. A draft of an older revision would undo what has changed since.
func draftKey(user string, draft request.Draft) string {
	return fmt.Sprintf("%s %s %d", user, EditorPath(draft), draft.BaseRevision)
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

func (e *Editor) trees() []*form.Tree {
	return slices.DeleteFunc([]*form.Tree{e.Values, e.Labels, e.Options}, func(t *form.Tree) bool { return t == nil })
}

func (e *Editor) focus() (id string) {
	for _, tree := range e.trees() {
		id = cmp.Or(id, tree.Focus)
	}
	return id
}

// fixed reports whether the cluster exists, so that its name and target cannot change.
func (e *Editor) fixed() bool { return e.Draft.Operation != cluster.Create }

// picking reports whether a new cluster is still to be picked from those in a paste.
func (e *Editor) picking() bool { return len(e.Found) > 0 && !e.fixed() }

func (e *Editor) about(in cluster.Input) []form.Finding {
	return slices.DeleteFunc(slices.Clone(e.findings), func(f form.Finding) bool { return f.In != in })
}

func (e *Editor) specControl(in cluster.Input) templ.Attributes {
	id := specFields[in].Anchor
	attributes := e.described(id, e.about(in), true)
	attributes["name"] = id
	return attributes
}

func (e *Editor) waits(f form.Finding) bool { return f.Unfilled && !e.Attempted }

// shown returns the findings to put beneath a field.
func (e *Editor) shown(findings []form.Finding) []form.Finding {
	return slices.DeleteFunc(slices.Clone(findings), e.waits)
}

func (e *Editor) tone(f form.Finding) string {
	switch {
	case e.waits(f):
		return "neutral"
	case f.Blocks():
		return "bad"
	case f.Severity == cluster.Warning:
		return "warn"
	}
	return "info"
}

// verdict sums up the findings, in words and as a tone.
func (e *Editor) verdict() (words, tone string) {
	counts := map[string]int{}
	for _, f := range e.findings {
		counts[e.tone(f)]++
	}
	var parts []string
	for _, kind := range []struct{ tone, one, many string }{
		{"bad", "problem", "problems"}, {"neutral", "field to fill in", "fields to fill in"}, {"warn", "warning", "warnings"},
	} {
		if n := counts[kind.tone]; n > 0 {
			parts, tone = append(parts, countAs(n, kind.one, kind.many)), cmp.Or(tone, kind.tone)
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "Ready to review"), cmp.Or(tone, "good")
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

func matchLabel(match form.Match) string {
	if match.Inside != "" {
		return match.Title() + " (has " + match.Inside + ")"
	}
	return match.Title()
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
