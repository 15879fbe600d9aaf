package plan

import (
	"cmp"
	"fmt"
	"slices"

	"slipway.dev/slipway/internal/cluster"
)

const maxProblems = 200

// inManifest marks a lint problem in a pasted manifest. It is dropped if the imported values have a problem on the same line.
const inManifest cluster.InputPart = "manifest"

// report adds the problems of one check. Where an earlier check has
// refused a field, a later one would only repeat the cause in other words.
func (b *builder) report(problems cluster.Problems) {
	if len(problems) == 0 {
		return
	}
	refused := map[string]bool{}
	for _, p := range b.Problems {
		if p.In != inManifest && (p.Blocks() || p.Message == removedSecret) {
			refused[p.Field()] = true
		}
	}
	for _, p := range problems {
		if p.In == cluster.InValues && p.Blocks() && slices.Contains(b.namePaths, p.Path) {
			p.In, p.Path = cluster.InName, "" // The value is derived from the name, so the name is what the user must change.
		}
		if p.Field() == "" || p.Severity == cluster.Notice || !refused[p.Field()] {
			b.Problems = append(b.Problems, p)
		}
	}
}

// finishProblems gives problems their lines, and puts them in the order of the input.
func (b *builder) finishProblems() {
	type place struct {
		source string
		line   int
	}
	refused := map[place]bool{}
	for i := range b.Problems {
		p := &b.Problems[i]
		switch {
		case p.Source != "" || p.Line != 0:
		case p.In == cluster.InValues && b.values != nil:
			p.Source, p.Line = b.values.Locate(p.Path)
		case p.In == cluster.InOptions && b.options != nil:
			p.Source, p.Line = b.options.Locate(p.Path)
		}
		if p.In != inManifest && p.Line > 0 && (p.Blocks() || p.Message == removedSecret) {
			refused[place{p.Source, p.Line}] = true
		}
	}
	b.Problems = slices.DeleteFunc(b.Problems, func(p cluster.Problem) bool { return p.In == inManifest && refused[place{p.Source, p.Line}] })
	order := map[string]int{"": -1}
	for i, source := range b.sources() {
		order[source.Name] = i - len(b.sources()) - 1
	}
	for i, p := range b.Problems {
		if p.In == inManifest {
			b.Problems[i].In = cluster.InValues
		}
	}
	slices.SortFunc(b.Problems, func(x, y cluster.Problem) int {
		return cmp.Or(cmp.Compare(order[x.Source], order[y.Source]), cmp.Compare(x.Line, y.Line), cmp.Compare(x.String(), y.String()))
	})
	b.Problems = slices.Compact(b.Problems)
	if len(b.Problems) > maxProblems {
		rest := b.Problems[maxProblems:]
		summary := cluster.Problem{Message: fmt.Sprintf("%d more problems are not shown", len(rest))}
		if !rest.HasBlocker() {
			summary.Severity = cluster.Warning
		}
		b.Problems = append(b.Problems[:maxProblems], summary)
	}
}
