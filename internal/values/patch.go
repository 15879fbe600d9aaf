package values

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/diff"
)

// Patch edits the document wherever from and to differ. It keeps all else: comments, order, and fields or items that neither has.
func (d *Document) Patch(from, to map[string]any) error { return d.PatchAt("", from, to) }

// PatchAt edits the value at path wherever from and to differ, and keeps all else as Patch does.
func (d *Document) PatchAt(path cluster.Path, from, to any) error {
	return d.undoOnError(func() error { return d.patch(path, diff.Difference{Before: from, After: to}) })
}

func (d *Document) patch(at cluster.Path, change diff.Difference) error {
	if change.Kind == diff.Changed && reflect.DeepEqual(change.Before, change.After) {
		return nil
	}
	_, wasMap := change.Before.(map[string]any)
	_, isMap := change.After.(map[string]any)
	to, isList := change.After.([]any)
	written, hasList := d.dataAt(at).([]any)
	switch {
	case change.Kind == diff.Removed:
		// A map that goes may hold other people's fields too, as labels do.
		if wasMap && !reflect.DeepEqual(d.dataAt(at), change.Before) {
			if err := d.patchFields(at, change); err != nil {
				return err
			}
			if len(d.Keys(at)) > 0 {
				return nil
			}
		}
		return d.DeleteHere(at)
	case isMap && (wasMap || len(d.Keys(at)) > 0):
		if !wasMap {
			change.Before = nil
		}
		return d.patchFields(at, change)
	case isList && hasList:
		from, _ := change.Before.([]any)
		return d.patchItems(at, written, from, to)
	}
	return d.SetHere(at, change.After)
}

func (d *Document) dataAt(path cluster.Path) any {
	if found := d.find(path); found != nil {
		return found.value.data("", nil)
	}
	return nil
}

func (d *Document) patchFields(at cluster.Path, change diff.Difference) error {
	fields, _ := change.Children()
	// Removals come last, since a map that becomes empty on the way would lose its layout.
	slices.SortStableFunc(fields, func(a, b diff.Difference) int { return cmp.Compare(a.Kind, b.Kind) })
	for _, field := range fields {
		if err := d.patch(at.Key(field.Key), field); err != nil {
			return err
		}
	}
	return nil
}

func (d *Document) patchItems(at cluster.Path, written, from, to []any) error {
	d.resolveNames(at, written, from)
	writtenInFrom, fromInTo := matchItems(written, from), matchItems(from, to)
	writtenInTo := diff.Match(written, to, diff.ByValue, diff.ByName)
	// The new order is followed only if the document has no order of its own.
	reorder := slices.IsSorted(slices.DeleteFunc(slices.Clone(writtenInFrom), isUnmatched))

	// targets holds the index in to of each item that stays in the document, or -1 for an item of the document's own.
	var targets, removed []int
	for i, was := range writtenInFrom {
		switch {
		case was < 0 && writtenInTo[i] < 0:
			targets = append(targets, -1)
		case was < 0:
			// The change adds an item that the document has already, perhaps with other values.
			targets = append(targets, writtenInTo[i])
			if err := d.PatchAt(at.Index(i), nil, to[writtenInTo[i]]); err != nil {
				return err
			}
		case fromInTo[was] < 0:
			removed = append(removed, i)
		default:
			targets = append(targets, fromInTo[was])
			if err := d.PatchAt(at.Index(i), from[was], to[fromInTo[was]]); err != nil {
				return err
			}
		}
	}
	for j, item := range to {
		was := slices.Index(fromInTo, j)
		leftOut := was >= 0 && diff.Name(item) != "" && reflect.DeepEqual(from[was], item)
		if leftOut || slices.Contains(targets, j) {
			continue
		}
		if err := d.addItem(at.Index(len(targets)+len(removed)), item); err != nil {
			return err
		}
		targets = append(targets, j)
	}
	for _, i := range slices.Backward(removed) {
		if err := cmp.Or(d.ExpandAliases(at), d.DeleteComments(at.Index(i)), d.DeleteHere(at.Index(i))); err != nil {
			return err
		}
	}
	if !reorder {
		return nil
	}
	return d.sortItems(at, targets)
}

// matchItems pairs the items that are equal, then those with the same name, and then nameless ones at the same index.
func matchItems(items, others []any) []int {
	unmoved := func(index int, item any) string { return diff.ByIndex(index, item) + " " + diff.ByValue(index, item) }
	nameless := func(index int, item any) string {
		if diff.Name(item) != "" {
			return ""
		}
		return diff.ByIndex(index, item)
	}
	return diff.Match(items, others, unmoved, diff.ByValue, diff.ByName, nameless)
}

// resolveNames gives written items the names that the caller knows them by: as text, and with any ${variable} filled in.
func (d *Document) resolveNames(at cluster.Path, written, from []any) {
	for i, item := range written {
		name := d.Scalar(at.Index(i).Key("name"))
		if strings.Contains(name, "${") && i < len(from) && !slices.ContainsFunc(from, hasName(name)) {
			name = diff.Name(from[i])
		}
		if name != "" && slices.ContainsFunc(from, hasName(name)) {
			item.(map[string]any)["name"] = name
		}
	}
}

func hasName(name string) func(any) bool {
	return func(item any) bool { return diff.Name(item) == name }
}

// addItem writes an item's name before its other fields, as people do.
func (d *Document) addItem(at cluster.Path, item any) error {
	start := item
	if name := diff.Name(item); name != "" {
		start = map[string]any{"name": name}
	}
	if err := d.SetHere(at, start); err != nil {
		return err
	}
	return d.PatchAt(at, start, item)
}

func isUnmatched(index int) bool { return index < 0 }

// sortItems puts a list's items in the order of their targets. An item with no target keeps its place.
func (d *Document) sortItems(list cluster.Path, targets []int) error {
	for i := range targets {
		if isUnmatched(targets[i]) {
			continue
		}
		least := slices.Min(slices.DeleteFunc(slices.Clone(targets[i:]), isUnmatched))
		j := i + slices.Index(targets[i:], least)
		if j == i {
			continue
		}
		if err := d.ExpandAliases(list); err != nil {
			return err
		}
		if err := d.Swap(list, i, j); err != nil {
			return err
		}
		targets[i], targets[j] = targets[j], targets[i]
	}
	return nil
}
