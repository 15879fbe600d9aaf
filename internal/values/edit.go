package values

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"

	"slipway.dev/slipway/internal/cluster"
)

var errMissing = errors.New("there is no such value")

func (d *Document) undoOnError(edit func() error) error {
	before := *d
	err := edit()
	if err != nil {
		*d = before
	}
	return err
}

func (d *Document) atomically(path cluster.Path, edit func() error) error {
	if err := d.undoOnError(edit); err != nil {
		return fmt.Errorf("editing %s: %w", path, err)
	}
	return nil
}

// Set writes a value, and any parents that are missing. The index after a list's last appends.
// An edit through an alias or a merged key changes that place alone. An edit
// where an anchor is defined also reaches its aliases, as it would in a text editor.
func (d *Document) Set(path cluster.Path, value any) error {
	n := nodeOf(value)
	if old := d.find(path); old != nil && reflect.DeepEqual(old.value.data("", nil), n.data("", nil)) {
		return nil
	}
	return d.atomically(path, func() error { return d.put(path.Segments(), &entry{value: n}) })
}

func (d *Document) put(segments []cluster.PathSegment, with *entry) error {
	if len(segments) > MaxDepth {
		return errors.New(extent{depth: len(segments)}.excess())
	}
	if len(segments) == 0 && !with.value.resolved().isMap() || len(segments) > 0 && segments[0].IsIndex {
		return errors.New("the root must be a map")
	}
	if err := d.unshare(segments); err != nil {
		return err
	}
	trail := d.entriesAlong(segments)
	depth := len(trail) - 1
	if depth > 0 && trail[depth].parent != trail[depth-1].value {
		depth-- // A key that comes from a merge key (<<) is overridden here, not edited at its anchor.
	}
	holder := trail[depth]
	for i, segment := range slices.Backward(segments[depth:]) {
		kind, key, length := yaml.MappingNode, nodeOf(segment.Key), 0
		if segment.IsIndex {
			kind, key = yaml.SequenceNode, nil
		}
		extends := i == 0 && holder.value.kind == kind
		if extends {
			length = len(holder.value.entries)
		}
		if segment.IsIndex && segment.Index != length {
			return fmt.Errorf("the list has %d items, so the next is [%d]", length, length)
		}
		child := &entry{key: key, value: with.value, origin: with.origin}
		if extends {
			return d.change(func(e *editor) { e.add(holder, child) })
		}
		with = &entry{value: collection(kind, child)}
	}
	keep := holder.value
	if keep.kind != with.value.resolved().kind {
		keep = nil
	}
	if err := d.expandAnchorsIn(holder, keep); err != nil {
		return err
	}
	return d.change(func(e *editor) { e.replace(d.entriesAlong(segments)[depth], with) })
}

// Delete removes a key or an item, if it is there. A map or list that loses its last entry stays, empty.
func (d *Document) Delete(path cluster.Path) error {
	if !d.Has(path) {
		return nil
	}
	if path == "" {
		return d.Set(path, map[string]any{})
	}
	return d.atomically(path, func() error {
		if err := d.unshareKey(path.Segments()); err != nil {
			return err
		}
		if err := d.expandAnchorsIn(d.find(path), nil); err != nil {
			return err
		}
		unwanted := d.find(path)
		return d.change(func(e *editor) {
			e.remove(d.find(path.Parent()), func(child *entry) bool { return child == unwanted })
		})
	})
}

// Rename gives the value at path another key, in the same place.
func (d *Document) Rename(path cluster.Path, newKey string) error {
	renamed := path.Parent().Key(newKey)
	return d.atomically(path, func() error {
		switch old := d.find(path); {
		case old == nil || old.key == nil:
			return errMissing
		case renamed == path:
			return nil
		case d.Has(renamed):
			return fmt.Errorf("the key %q is taken", newKey)
		}
		if err := d.unshareKey(path.Segments()); err != nil {
			return err
		}
		old, key := d.find(path), nodeOf(newKey)
		return d.change(func(e *editor) {
			e.replaced[old] = []*entry{{key: key, value: old.value, origin: old.origin}}
			e.splice(old.key.start, old.key.end, e.key(key, old.inFlow()))
		})
	})
}

// Swap exchanges two items of a list, each with its comments.
func (d *Document) Swap(list cluster.Path, i, j int) error {
	swap := func(e *editor) {
		a, b := d.find(list.Index(i)), d.find(list.Index(j))
		end := func(item *entry) int {
			if item.inFlow() {
				return item.value.end
			}
			return lineEnd(e.text, item.value.end)
		}
		if !e.conservative {
			e.swapComments(a, b)
		}
		for old, with := range map[*entry]*entry{a: b, b: a} {
			e.replaced[old] = []*entry{with}
			if e.conservative {
				e.replace(old, with)
			} else {
				e.splice(old.start, end(old), e.text[with.start:end(with)])
			}
		}
	}
	return d.atomically(list, func() error {
		if min(i, j) < 0 || !d.Has(list.Index(max(i, j))) {
			return errMissing
		}
		if i == j {
			return nil
		}
		if err := d.unshare(list.Index(i).Segments()); err != nil {
			return err
		}
		// An alias must not end up above its anchor.
		if err := d.expandAnchorsIn(d.find(list), d.find(list).value); err != nil {
			return err
		}
		return d.change(swap)
	})
}

// Move takes a value to another path as it was written, and removes the maps that this leaves empty.
func (d *Document) Move(from, to cluster.Path) error {
	if from == to {
		return nil
	}
	return d.undoOnError(func() error { return d.move(from, to) })
}

func (d *Document) move(from, to cluster.Path) error {
	before := d.Clone()
	if err := errors.Join(d.ExpandAliases(from), d.ExpandAliases(to)); err != nil {
		return err
	}
	if from.Parent() == to.Parent() && !d.Has(to) && len(d.Keys(from.Parent())) > 0 {
		return d.Rename(from, to.Segments()[len(to.Segments())-1].Key)
	}
	if to.Within(from) {
		if err := d.Set(from, nil); err != nil {
			return err
		}
		return d.CopyFrom(to, before, from)
	}
	if err := d.CopyFrom(to, before, from); err != nil {
		return err
	}
	if from.Within(to) {
		return nil
	}
	return d.Prune(from)
}

// Prune is Delete, and also removes the maps that this leaves empty.
func (d *Document) Prune(path cluster.Path) error {
	if !d.Has(path) {
		return nil
	}
	for path.Parent() != "" && len(d.Keys(path.Parent())) == 1 && d.find(path.Parent()).key != nil {
		path = path.Parent()
	}
	return d.Delete(path)
}
