package values

import (
	"cmp"
	"slices"

	"slipway.dev/slipway/internal/cluster"
)

// ExpandAliases replaces every YAML alias of the value at path, or of one of its parents, by a copy,
// so that an edit there changes nothing else.
func (d *Document) ExpandAliases(path cluster.Path) error {
	return d.atomically(path, func() error {
		if err := d.unshare(path.Segments()); err != nil {
			return err
		}
		trail := d.entriesAlong(path.Segments())
		if !slices.ContainsFunc(trail, func(e *entry) bool { return e.value.anchor != "" }) {
			return nil
		}
		// The search for aliases reads the whole document, even if it finds none.
		d.editedBytes += len(d.text)
		if d.editedBytes > maxEditedBytes {
			return errTooManyEdits
		}
		return d.expand(func(target *node) bool {
			return slices.ContainsFunc(trail, func(e *entry) bool { return e.value == target })
		})
	})
}

// SetHere writes a value like Set, but YAML aliases of the old value keep the old value.
func (d *Document) SetHere(path cluster.Path, value any) error {
	return d.undoOnError(func() error { return cmp.Or(d.ExpandAliases(path), d.Set(path, value)) })
}

// DeleteHere removes a value like Delete, but YAML aliases of the map or list around it keep the value.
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
	return d.expandAndFlatten(isTarget, func(*node) bool { return false })
}

// expandAndFlatten is expand, and also writes out the merge keys of each map that mustFlatten picks.
func (d *Document) expandAndFlatten(isTarget, mustFlatten func(*node) bool) error {
	names := func(e *entry) bool { return e.value.target != nil && isTarget(e.value.target) }
	mergesTarget := func(e *entry) bool { return e.isMerge() && slices.ContainsFunc(slices.Collect(e.written()), names) }
	return d.change(func(e *editor) {
		var visit func(*entry)
		visit = func(holder *entry) {
			flattened := mustFlatten(holder.value) || slices.ContainsFunc(holder.value.entries, mergesTarget)
			if flattened {
				e.flatten(holder)
			}
			for _, child := range holder.value.entries {
				switch {
				case flattened && child.isMerge():
				case names(child):
					e.replace(child, child)
				default:
					visit(child)
				}
			}
		}
		visit(d.root)
	})
}

func everyAnchor(*node) bool { return true }

// expandAnchorsIn writes out the aliases of anchors inside an entry that is about to be removed, except aliases of keep.
func (d *Document) expandAnchorsIn(unwanted *entry, keep *node) error {
	anchored := map[*node]bool{}
	for e := range unwanted.written() {
		if e.value.anchor != "" && e.value != keep {
			anchored[e.value] = true
		}
	}
	if len(anchored) == 0 {
		return nil
	}
	return d.expand(func(target *node) bool { return anchored[target] })
}

// unshare makes sure that every map or list on a path is written
// out in its place, and does not come from an alias or a merge key.
func (d *Document) unshare(segments []cluster.PathSegment) error {
	for i := 1; i < len(segments); i++ {
		trail := d.entriesAlong(segments[:i])
		if len(trail) <= i {
			return nil
		}
		holder, current := trail[i-1], trail[i]
		if current.parent == holder.value && current.value.target == nil {
			continue
		}
		err := d.change(func(e *editor) {
			switch alias := current.value; {
			case current.parent != holder.value:
				e.add(holder, current)
			case alias.target != nil:
				// A map becomes a merge key, so that its other keys still change with the anchor.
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

// unshareKey is unshare, and also writes out a merge key (<<) that supplies the last key of the path.
func (d *Document) unshareKey(segments []cluster.PathSegment) error {
	if err := d.unshare(segments); err != nil {
		return err
	}
	last := len(segments) - 1
	holder := d.entriesAlong(segments)[last]
	if !slices.ContainsFunc(holder.value.entries, func(child *entry) bool { return child.brings(segments[last].Key) != nil }) {
		return nil
	}
	return d.change(func(e *editor) { e.flatten(holder) })
}
