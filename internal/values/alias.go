package values

import (
	"cmp"
	"slices"

	"slipway.dev/slipway/internal/cluster"
)

// ExpandAliases writes out the aliases that follow the value at path or one of its parents,
// so that an edit there changes nothing else.
func (d *Document) ExpandAliases(path cluster.Path) error {
	return d.atomically(path, func() error {
		if err := d.own(path.Segments()); err != nil {
			return err
		}
		trail := d.trail(path.Segments())
		return d.expand(func(target *node) bool {
			return slices.ContainsFunc(trail, func(e *entry) bool { return e.value == target })
		})
	})
}

// SetHere is Set that changes no other place: aliases of the old value keep the old value.
func (d *Document) SetHere(path cluster.Path, value any) error {
	return d.undoOnError(func() error { return cmp.Or(d.ExpandAliases(path), d.Set(path, value)) })
}

// DeleteHere is Delete that changes no other place: aliases of the map or list around the value keep the value.
func (d *Document) DeleteHere(path cluster.Path) error {
	if !d.Has(path) {
		return nil
	}
	return d.undoOnError(func() error { return cmp.Or(d.ExpandAliases(path), d.Delete(path)) })
}

// PruneHere is DeleteHere, and also removes the maps that this leaves empty.
func (d *Document) PruneHere(path cluster.Path) error {
	return d.undoOnError(func() error { return cmp.Or(d.ExpandAliases(path), d.Prune(path)) })
}

// expand writes out every alias and merge key that names one of the targets.
func (d *Document) expand(isTarget func(*node) bool) error {
	names := func(e *entry) bool { return e.value.target != nil && isTarget(e.value.target) }
	return d.change(func(e *editor) {
		var visit func(*entry)
		visit = func(holder *entry) {
			for _, child := range holder.value.entries {
				switch {
				case child.isMerge() && slices.ContainsFunc(slices.Collect(child.written()), names):
					e.flatten(holder, child)
				case names(child):
					e.replace(child, child)
				default:
					visit(child)
				}
			}
		}
		visit(d.top)
	})
}

func everyAnchor(*node) bool { return true }

// release writes out the aliases of anchors within an entry that is about to go, but for those of keep.
func (d *Document) release(doomed *entry, keep *node) error {
	anchored := map[*node]bool{}
	for e := range doomed.written() {
		if e.value.anchor != "" && e.value != keep {
			anchored[e.value] = true
		}
	}
	return d.expand(func(target *node) bool { return anchored[target] })
}

// own makes sure that every collection that the steps pass through is written
// in its place, and not borrowed through an alias or a merge key.
func (d *Document) own(steps []cluster.PathSegment) error {
	for i := 1; i < len(steps); i++ {
		trail := d.trail(steps[:i])
		if len(trail) <= i {
			return nil
		}
		holder, current := trail[i-1], trail[i]
		err := d.change(func(e *editor) {
			switch alias := current.value; {
			case current.parent != holder.value:
				e.add(holder, current)
			case alias.target != nil:
				// A map goes on following its anchor in the keys that are not edited.
				copied := *alias.target
				if len(copied.fields) > 0 && copied.isMap() {
					copied.verbatim = "<<: *" + alias.value
				}
				e.replace(current, &entry{value: &copied})
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// ownKey is own, and also sees to it that no merge key supplies the last step.
func (d *Document) ownKey(steps []cluster.PathSegment) error {
	if err := d.own(steps); err != nil {
		return err
	}
	last := len(steps) - 1
	holder := d.trail(steps)[last]
	return d.change(func(e *editor) {
		for _, child := range holder.value.entries {
			if child.isMerge() && slices.ContainsFunc(child.mergedMaps(), func(n *node) bool { return n.child(steps[last]) != nil }) {
				e.flatten(holder, child)
			}
		}
	})
}
