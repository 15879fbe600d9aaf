package form

import (
	"cmp"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/schema"
)

// Match is a field that a search found.
type Match struct {
	*Field
	// Inside names what matched, when that has no field until an item is added or a choice is made.
	Inside string
}

// Search finds fields whose title, path or description has every word of the query.
// Those that match by name come first. Call it instead of Arrange.
func (t *Tree) Search(query string) []Match {
	words := strings.Fields(strings.ToLower(query))
	var byName, byDescription []Match
	var visit func(f *Field)
	visit = func(f *Field) {
		name := f.Title() + " " + string(f.Path)
		whole := f.Kind != Group || f.Branches != nil || f.TakesEntries
		found := len(byName) + len(byDescription)
		switch {
		case f.Parent != nil && whole && hasAll(name, words):
			byName = append(byName, Match{Field: f})
			return
		case f.Parent != nil && hasAll(name+" "+f.Description, words) && !hasAll(name, words):
			byDescription = append(byDescription, Match{Field: f})
			return
		}
		for _, child := range f.Children {
			visit(child)
		}
		if found == len(byName)+len(byDescription) && f.HasChildren() && (whole || f.undecided.DependsOnValue()) {
			named := func(name, _ string) bool { return hasAll(name, words) }
			described := func(name, description string) bool { return hasAll(name+" "+description, words) }
			if inside := cmp.Or(t.findInside(f.undecided, f.Path, named, nil), t.findInside(f.undecided, f.Path, described, nil)); inside != "" {
				byDescription = append(byDescription, Match{f, inside})
			}
		}
	}
	visit(t.Root)
	matches := slices.Concat(byName, byDescription)
	for _, match := range matches {
		match.Promoted = true
		for f := range match.All() {
			f.Open = f.opens()
		}
	}
	return matches
}

func (t *Tree) findInside(node *schema.Node, path cluster.Path, matches func(name, description string) bool, outer []*schema.Node) string {
	if slices.ContainsFunc(outer, node.IsRecursive) || len(outer) > maxSearchDepth || path.WithinAny(t.Hidden) {
		return ""
	}
	outer, node = append(outer, node), node.WithAllBranches()
	for _, key := range node.Keys() {
		child := node.Child(cluster.PathSegment{Key: key})
		if child.Title == "" {
			child.Title = humanize(key)
		}
		if !path.Key(key).WithinAny(t.Hidden) && matches(child.Title+" "+string(path.Key(key)), child.Description) {
			return child.Title
		}
		if inside := t.findInside(child, path.Key(key), matches, outer); inside != "" {
			return inside
		}
	}
	switch {
	case node.DescribesItems():
		return t.findInside(node.Child(cluster.PathSegment{IsIndex: true}), path, matches, outer)
	case node.TakesEntries():
		return t.findInside(node.Entry(""), path, matches, outer)
	}
	return ""
}

// maxSearchDepth ends the search of a list or map that holds nothing but itself.
const maxSearchDepth = 16

func hasAll(text string, words []string) bool {
	text = strings.ToLower(text)
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}
