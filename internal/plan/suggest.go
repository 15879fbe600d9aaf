package plan

import (
	"cmp"
	"fmt"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
)

// Suggestion is a template that fits values or manifests that a user has pasted.
type Suggestion struct {
	Template cluster.Template
	// Reason says why, in words that are fit to show.
	Reason string
	// named, known and faults rank it, in that order.
	named  int
	known  float64
	faults int
}

// IsNamedByInput reports whether the input names the template's class or chart.
func (s Suggestion) IsNamedByInput() bool { return s.named > 0 }

// SuggestTemplates ranks the templates that fit the input, the best first. Its problems are those of input that cannot be read.
func SuggestTemplates(templates []cluster.Template, drivers driver.Set, sources []values.Source) ([]Suggestion, cluster.Problems) {
	documents, problems := readAll(sources)
	if problems.HasBlocker() {
		return nil, problems
	}
	var suggestions []Suggestion
	for _, t := range templates {
		if d := drivers[t.Driver]; d != nil {
			if suggestion, fits := fit(d, t, documents); fits {
				suggestions = append(suggestions, suggestion)
			}
		}
	}
	slices.SortStableFunc(suggestions, func(a, b Suggestion) int {
		return cmp.Or(cmp.Compare(b.named, a.named), cmp.Compare(b.known, a.known), cmp.Compare(a.faults, b.faults))
	})
	return suggestions, nil
}

func fit(d driver.Driver, t cluster.Template, documents []*values.Document) (Suggestion, bool) {
	suggestion := Suggestion{Template: t}
	pasted, _ := importDocuments(d, t, documents)
	if pasted == nil || len(pasted.clusters) == 0 && len(pasted.forOtherTemplates) > 0 {
		return suggestion, false
	}
	s, err := schema.Compile(t.Schema)
	if err != nil {
		return suggestion, false
	}
	overrides, imported := map[string]any{}, false
	for _, l := range pasted.layersOf(pasted.pick("")[0]) {
		document := l.document.Clone()
		moved, _ := migrate(document, t.Moves, s) // What cannot be moved counts as unknown.
		suggestion.faults += len(moved)
		overrides = values.Merge(overrides, s.Read(document))
		imported = imported || l.imported != nil
		if l.imported != nil && t.Upstream.Name != "" && l.imported.Upstream.Name == t.Upstream.Name {
			suggestion.named = 1
			if t.Upstream.Version != "" && l.imported.Upstream.Version == t.Upstream.Version {
				suggestion.named = 2
			}
		}
	}
	known, total := 0, 0
	for path := range values.Walk(overrides) {
		total++
		if s.TypeAt(path) != 0 || s.TypeAt(path.Parent()) != 0 && len(path.Segments()) > 3 {
			known++
		}
	}
	suggestion.known = float64(known) / float64(max(total, 1))
	if suggestion.named == 0 && !imported && suggestion.known <= 0.5 {
		return suggestion, false
	}
	if defaults, err := parseLayer("", t.Defaults, s); err == nil {
		suggestion.faults += len(s.Validate(values.Merge(nil, defaults.data, overrides))) + len(s.UnknownKeys(overrides))
	}
	suggestion.Reason = fmt.Sprintf("It knows %d of the %d values.", known, total)
	if suggestion.named > 0 {
		suggestion.Reason = fmt.Sprintf("The input names %s.", t.Upstream.Name)
	}
	return suggestion, true
}
