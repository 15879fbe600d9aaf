package hive

import (
	"errors"
	"fmt"
	"iter"
	"maps"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

const groupsPath cluster.Path = "clusterGroup." + groupsKey

// PatternFile is the values-hub.yaml of a Validated Pattern. Its errors are worded to come after the file's name and a colon.
type PatternFile struct{ hubValues }

// ParsePatternFile parses a Validated Pattern's values-hub.yaml. It refuses a file whose groups it could not safely edit.
func ParsePatternFile(text string) (PatternFile, error) {
	document, problems := values.Parse("", text)
	if document == nil {
		return PatternFile{}, fmt.Errorf("line %d: %s", problems[0].Line, problems[0])
	}
	f := PatternFile{hubValues{document, document.Data(nil)}}
	if len(f.Keys(groupsPath.Parent())) == 0 {
		return PatternFile{}, errors.New("it has no clusterGroup, so it is not a hub's values")
	}
	// An edit must not replace what it does not understand.
	for _, group := range f.members(groupsPath, &problems) {
		for _, s := range modes {
			f.members(group.Key(s.section), &problems)
		}
	}
	if problems.HasBlocker() {
		return PatternFile{}, fmt.Errorf("line %d: %s", problems[0].Line, problems[0])
	}
	return f, nil
}

func (f PatternFile) list(at cluster.Path) []cluster.Path {
	return f.members(at, new(cluster.Problems))
}

func (f PatternFile) nameAt(at cluster.Path) string { return f.Scalar(at.Key("name")) }

func groupOf(entry cluster.Path) cluster.Path { return entry.Parent().Parent() }

// entries yields the path of each deployment and pool, with its section.
func (f PatternFile) entries() iter.Seq2[cluster.Path, string] {
	return func(yield func(cluster.Path, string) bool) {
		for _, group := range f.list(groupsPath) {
			for _, s := range modes {
				for _, at := range f.list(group.Key(s.section)) {
					if !yield(at, s.section) {
						return
					}
				}
			}
		}
	}
}

func (f PatternFile) entry(at cluster.Path) PatternEntry {
	segments := at.Segments()
	return PatternEntry{
		Name: f.nameAt(at), Group: f.nameAt(groupOf(at)), Labels: f.groupLabels(groupOf(at)),
		section: segments[len(segments)-2].Key, values: ownLines(f.Document, at),
	}
}

func (f PatternFile) groupLabels(group cluster.Path) map[string]string {
	return unlessImplied(f.labels(group.Key("acmlabels"), new(cluster.Problems)), f.nameAt(group))
}

// unlessImplied drops the label that the chart gives a group which has none.
func unlessImplied(labels map[string]string, group string) map[string]string {
	if len(labels) == 0 || maps.Equal(labels, map[string]string{groupLabel: group}) {
		return nil
	}
	return labels
}

// locate returns the path of an entry, or "".
func (f PatternFile) locate(e PatternEntry) cluster.Path {
	for at, section := range f.entries() {
		if section == e.section && f.nameAt(at) == e.Name && f.nameAt(groupOf(at)) == e.Group {
			return at
		}
	}
	return ""
}

// Find returns the file's own version of the entry with the same name, group and kind, if it has one.
func (f PatternFile) Find(e PatternEntry) (PatternEntry, bool) {
	if at := f.locate(e); at != "" {
		return f.entry(at), true
	}
	return PatternEntry{}, false
}

// Entries returns all the deployments and pools in the file.
func (f PatternFile) Entries() (entries []PatternEntry) {
	for at := range f.entries() {
		entries = append(entries, f.entry(at))
	}
	return entries
}

// GroupLabels returns the labels of the group that an entry is in or would join, if the file has it.
func (f PatternFile) GroupLabels(e PatternEntry) (map[string]string, bool) {
	group := f.groupFor(e)
	return f.groupLabels(group), group != ""
}

func (f PatternFile) groupFor(e PatternEntry) cluster.Path {
	if at := f.locate(e); at != "" {
		return groupOf(at)
	}
	for _, group := range f.list(groupsPath) {
		if f.nameAt(group) == e.Group {
			return group
		}
	}
	return ""
}
