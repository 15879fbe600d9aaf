// Package diff finds the structural differences between two versions of JSON-like data: a cluster's values, or a Kubernetes object.
package diff

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
)

// Kind says which of the two versions have a field. A field that is null counts as present.
type Kind int

// A field is Changed if both versions have it, Added if only the later one does, and Removed if only the earlier one does.
const (
	Changed Kind = iota
	Added
	Removed
)

// Difference is a field or a list item on which two versions of some data disagree.
type Difference struct {
	Kind Kind
	// Before and After are the two values. A version that lacks the field has nil.
	Before, After any
	// Path calls a list item by its name if all items have one, so that it stays the same when items move.
	Path cluster.Path
	// IndexPath calls a list item by its index: in the later version, unless it was removed.
	IndexPath cluster.Path
	// Key is the map key or item name that Path ends in. BeforeIndex is a list item's index in the earlier version.
	Key         string
	BeforeIndex int
}

// Compare lists the differences between two values, sorted by key. What was added or removed is listed as a whole.
// Lists of named items are compared by name. Other lists are compared item by item if identities are given, and else as a whole.
func Compare(before, after any, identities ...Identity) []Difference {
	if reflect.DeepEqual(before, after) {
		return nil
	}
	return Difference{Before: before, After: after}.flatten(identities)
}

func (d Difference) flatten(identities []Identity) (list []Difference) {
	children, ok := d.Children(identities...)
	if !ok || d.Before == nil || d.After == nil {
		return []Difference{d}
	}
	for _, child := range sortedByKey(children) {
		list = append(list, child.flatten(identities)...)
	}
	return list
}

// Leaves splits a map or list that was added or removed as a whole into one difference for each value in it.
func (d Difference) Leaves() (leaves []Difference) {
	children, _ := d.Children()
	if len(children) == 0 {
		return []Difference{d}
	}
	for _, child := range sortedByKey(children) {
		leaves = append(leaves, child.Leaves()...)
	}
	return leaves
}

func sortedByKey(list []Difference) []Difference {
	slices.SortStableFunc(list, func(a, b Difference) int { return strings.Compare(a.Key, b.Key) })
	return list
}

// Overlaps reports whether two differences are about the same field, or one is inside the other.
func (d Difference) Overlaps(other Difference) bool {
	return d.Path.Within(other.Path) || other.Path.Within(d.Path)
}

// Children returns the differences one level down, in two maps or two lists. A nil value counts as an empty one.
// It returns false for values that can only be compared as a whole.
func (d Difference) Children(identities ...Identity) ([]Difference, bool) {
	if before, after, ok := bothAre[map[string]any](d); ok {
		return d.fields(before, after), true
	}
	before, after, ok := bothAre[[]any](d)
	named := AllNamed(before) && AllNamed(after)
	if named {
		identities = []Identity{ByName}
	}
	if !ok || len(identities) == 0 {
		return nil, false
	}
	return d.items(before, after, Match(before, after, identities...), named), true
}

func bothAre[T any](d Difference) (before, after T, ok bool) {
	before, beforeIs := d.Before.(T)
	after, afterIs := d.After.(T)
	return before, after, beforeIs && (afterIs || d.After == nil) || afterIs && d.Before == nil
}

func (d Difference) fields(before, after map[string]any) (children []Difference) {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		child := Difference{Key: key, Before: before[key], After: after[key]}
		if _, had := before[key]; !had {
			child.Kind = Added
		} else if _, has := after[key]; !has {
			child.Kind = Removed
		} else if reflect.DeepEqual(child.Before, child.After) {
			continue
		}
		child.Path, child.IndexPath = d.Path.Key(key), d.IndexPath.Key(key)
		children = append(children, child)
	}
	return children
}

// items lists the changed and removed items in their earlier order, and then the added ones.
func (d Difference) items(before, after []any, match []int, named bool) (children []Difference) {
	add := func(child Difference, index int, item any) {
		child.Path, child.IndexPath = d.Path.Index(index), d.IndexPath.Index(index)
		if named {
			child.Key = Name(item)
			child.Path = d.Path.Key(child.Key)
		}
		children = append(children, child)
	}
	matched := map[int]bool{}
	for i, j := range match {
		matched[j] = true
		if j < 0 {
			add(Difference{Kind: Removed, Before: before[i], BeforeIndex: i}, i, before[i])
		} else if !reflect.DeepEqual(before[i], after[j]) {
			add(Difference{Before: before[i], After: after[j], BeforeIndex: i}, j, after[j])
		}
	}
	for j, item := range after {
		if !matched[j] {
			add(Difference{Kind: Added, After: item}, j, item)
		}
	}
	return children
}
