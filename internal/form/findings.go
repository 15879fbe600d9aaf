package form

import (
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
)

// Finding is a problem, and the field that shows it.
type Finding struct {
	cluster.Problem
	// Label names the place for people. Anchor is the id of the field, if one shows the problem.
	Label, Anchor string
	// Text is the message as it reads beneath the field.
	Text string
	// Unfilled is set if the field is only still empty, which is not shown as an error while the user is typing.
	Unfilled bool
}

// AttachProblems attaches each validation problem, and those of the last edit, to the nearest field, and returns them all.
func (t *Tree) AttachProblems(problems cluster.Problems) (findings []Finding) {
	for _, problem := range slices.Concat(t.State.Problems, problems) {
		path := problem.Path
		for t.fields[path] == nil {
			path = path.Parent()
		}
		nearest := t.fields[path]
		fields := []*Field{nearest}
		if path == problem.Path && problem.Message == "is required" {
			fields = nearest.needs()
		}
		isHidden := path != problem.Path && problem.Path.WithinAny(t.Hidden) || slices.ContainsFunc(fields, (*Field).isClosed)
		if isHidden || nearest.Parent == nil && !nearest.TakesEntries {
			findings = append(findings, Finding{Problem: problem, Label: string(problem.Path), Text: problem.Message})
			continue
		}
		for _, f := range fields {
			finding := f.explain(problem, strings.TrimPrefix(strings.TrimPrefix(string(problem.Path), string(path)), "."))
			f.Problems = append(f.Problems, finding)
			findings = append(findings, finding)
		}
	}
	return findings
}

// explain words a problem that is at the field, or at a path below it that has no field.
func (f *Field) explain(problem cluster.Problem, below string) Finding {
	finding := Finding{Problem: problem, Label: f.Title(), Anchor: f.ID(), Text: problem.Message}
	if below != "" {
		finding.Label, finding.Text = strings.TrimPrefix(finding.Label+" › "+below, " › "), below+" "+problem.Message
	}
	unsaved := slices.Contains(f.tree.State.Problems, problem)
	finding.Unfilled = problem.Blocks() && below == "" && !unsaved && isEmpty(f.own) && isEmpty(f.merged()) &&
		!f.IsEntry && (f.declared() || f.IsItem)
	return finding
}

// needs returns the fields to fill in for a missing one: for a group, those that it requires.
func (f *Field) needs() (fields []*Field) {
	for _, child := range f.Children {
		if child.Required {
			fields = append(fields, child.needs()...)
		}
	}
	if len(fields) == 0 {
		return []*Field{f}
	}
	return fields
}

// HasProblems reports whether the field, or one that it shows, has a problem that stops the request.
func (f *Field) HasProblems() bool {
	return slices.ContainsFunc(f.Problems, Finding.Blocks) ||
		slices.ContainsFunc(f.Children, func(child *Field) bool { return !child.Promoted && child.HasProblems() })
}

// MustFill reports whether the user has to enter a value: the field is required, and has no default.
func (f *Field) MustFill() bool {
	return f.Required && !f.Locked && f.lacksDefault() && f.Parent.present()
}

// lacksDefault counts empty text and an empty list as no default. An empty map is a usual one.
func (f *Field) lacksDefault() bool {
	_, isMap := f.baseline.(map[string]any)
	return !isMap && isEmpty(f.baseline)
}

func (f *Field) present() bool {
	return f.Parent == nil || f.merged() != nil || f.Required && f.Parent.present()
}
