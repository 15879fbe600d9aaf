package plan

import (
	"errors"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

// maxReparsedBytes bounds the product of a text's size and the moves or layers that each parse it again.
const maxReparsedBytes = 4 * values.MaxBytes

// migrate moves values from their paths in an older template to their new ones, and reports each at its old line.
func migrate(d *values.Document, moves []cluster.ValueMove, types values.Types) (cluster.Problems, error) {
	m := migration{document: d}
	for _, rule := range moves {
		// From the end, so that dropping an item does not renumber the next.
		for _, from := range slices.Backward(matches(d, "", rule.From.Segments())) {
			to := fillWildcards(rule, from)
			if to != "" && to.Within(from) && !needsWrapping(d, from, to, types) {
				continue
			}
			if err := m.move(from, to); err != nil {
				return nil, err
			}
		}
	}
	return m.problems, nil
}

type migration struct {
	document *values.Document
	problems cluster.Problems
}

func (m *migration) move(from, to cluster.Path) error {
	d := m.document
	if len(m.problems)*len(d.Text()) > maxReparsedBytes {
		return errors.New("the input is too large for the number of values that have to move from an older layout")
	}
	if keys := d.Keys(from); to != "" && len(keys) > 0 && len(d.Keys(to)) > 0 {
		for _, key := range keys {
			if err := m.move(from.Key(key), to.Key(key)); err != nil {
				return err
			}
		}
		return nil
	}
	source, line := d.Locate(from)
	taken := d.Scalar(to) != "" || len(d.Keys(to)) > 0 || d.Has(to.Index(0))
	switch {
	case to == "":
		m.problems.Note(from, "was removed, as this template no longer has it")
	case taken && !from.Within(to):
		m.problems.Warn(from, "was removed, as it has moved to %s, which is set already", to)
		to = ""
	default:
		m.problems.Note(to, "was moved here from %s", from)
	}
	last := &m.problems[len(m.problems)-1]
	last.Source, last.Line = source, line
	if to != "" {
		return d.Move(from, to)
	}
	return d.PruneHere(from)
}

// needsWrapping tells old values from new ones for a move such as apps.* to apps.*.values, which matches both.
func needsWrapping(d *values.Document, from, to cluster.Path, types values.Types) bool {
	keys := d.Keys(from)
	return !d.Has(to) && (len(keys) > 0 || d.Scalar(from) != "" || d.Has(from.Index(0))) &&
		!slices.ContainsFunc(keys, func(key string) bool { return types.TypeAt(from.Key(key)) != 0 })
}

// matches returns the written paths below at that fit a pattern.
func matches(d *values.Document, at cluster.Path, pattern []cluster.PathSegment) (paths []cluster.Path) {
	switch {
	case !d.Has(at):
		return nil
	case len(pattern) == 0:
		return []cluster.Path{at}
	case pattern[0].Key != cluster.AnySegment:
		return matches(d, at.Join(pattern[0]), pattern[1:])
	}
	for _, key := range d.Keys(at) {
		paths = append(paths, matches(d, at.Key(key), pattern[1:])...)
	}
	for i := 0; d.Has(at.Index(i)); i++ {
		paths = append(paths, matches(d, at.Index(i), pattern[1:])...)
	}
	return paths
}

// fillWildcards gives the wildcards of a move's To, in order, what those of its From matched.
func fillWildcards(rule cluster.ValueMove, from cluster.Path) cluster.Path {
	var matched []cluster.PathSegment
	for i, segment := range rule.From.Segments() {
		if segment.Key == cluster.AnySegment {
			matched = append(matched, from.Segments()[i])
		}
	}
	segments := rule.To.Segments()
	for i, segment := range segments {
		if segment.Key == cluster.AnySegment && len(matched) > 0 {
			segments[i], matched = matched[0], matched[1:]
		}
	}
	return cluster.Path("").Join(segments...)
}
