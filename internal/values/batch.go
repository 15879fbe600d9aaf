package values

import (
	"errors"
	"fmt"

	"go.yaml.in/yaml/v3"

	"slipway.dev/slipway/internal/cluster"
)

// Batch writes many values as SetHere would, one after another, but parses the text once for all that do not overlap.
// The document shows them only after Flush.
type Batch struct {
	document *Document
	origin   origin
	pending  pendingValue
}

// pendingValue is a value that is yet to be written, or a map or list on the way to some.
type pendingValue struct {
	segment cluster.PathSegment
	// value is nil on the way.
	value *node
	// children are in the order in which they were set.
	children  []*pendingValue
	bySegment map[cluster.PathSegment]*pendingValue
}

// NewBatch starts a batch of edits. Problems with its values name the source, if there is one.
func (d *Document) NewBatch(source string) *Batch {
	return &Batch{document: d, origin: origin{source: source}}
}

// Set adds a value to the batch. The index after a list's last appends.
func (b *Batch) Set(path cluster.Path, value any) error { return b.SetOver(Underlay{}, path, value) }

// SetOver is Set for a document that lies over defaults: see KeepDefaultsRemoved.
func (b *Batch) SetOver(under Underlay, path cluster.Path, value any) error {
	if b.document.editedBytes > maxEditedBytes {
		return errTooManyEdits
	}
	segments := path.Segments()
	if len(segments) == 0 || segments[0].IsIndex {
		return errors.New("the root must be a map")
	}
	if len(segments) > MaxDepth {
		return errors.New(extent{depth: len(segments)}.excess())
	}
	if b.pending.overlaps(segments) {
		if err := b.Flush(); err != nil {
			return err
		}
	}
	if err := b.document.KeepDefaultsRemoved(path, under); err != nil {
		return err
	}
	if err := b.checkIndexes(segments); err != nil {
		return fmt.Errorf("editing %s: %w", path, err)
	}
	if err := b.detach(path); err != nil {
		return err
	}
	at := &b.pending
	for _, segment := range segments {
		at = at.child(segment)
	}
	at.value = nodeOf(value)
	return nil
}

// detach writes out the aliases that a write at path would reach or break.
func (b *Batch) detach(path cluster.Path) error {
	d := b.document
	if err := d.ExpandAliases(path); err != nil {
		return err
	}
	segments := path.Segments()
	trail := d.entriesAlong(segments)
	last := trail[len(trail)-1]
	if len(trail) <= len(segments) && last.value.kind == kindHolding(segments[len(trail)-1]) {
		return nil
	}
	return d.expandAnchorsIn(last, nil)
}

// checkIndexes refuses an index that would leave a gap in a list.
func (b *Batch) checkIndexes(segments []cluster.PathSegment) error {
	trail, pending := b.document.entriesAlong(segments), &b.pending
	for i, segment := range segments {
		length := 0
		if i < len(trail) && trail[i].value.resolved().isList() {
			length = len(trail[i].value.resolved().entries)
		}
		follows := pending.bySegment[cluster.PathSegment{IsIndex: true, Index: segment.Index - 1}] != nil
		if segment.IsIndex && segment.Index > length && !follows {
			for _, item := range pending.children {
				length = max(length, item.segment.Index+1)
			}
			return fmt.Errorf("the list has %d items, so the next is [%d]", length, length)
		}
		pending = pending.bySegment[segment]
		if pending == nil {
			pending = &pendingValue{}
		}
	}
	return nil
}

// Flush writes the values that have been set.
func (b *Batch) Flush() error {
	pending := b.pending
	b.pending = pendingValue{}
	if len(pending.children) == 0 {
		return nil
	}
	return b.document.change(func(e *editor) { b.write(e, b.document.root, &pending) })
}

func (b *Batch) write(e *editor, holder *entry, pending *pendingValue) {
	if pending.value != nil || holder.value.kind != kindHolding(pending.children[0].segment) {
		e.replace(holder, b.entryOf(pending))
		return
	}
	var missing []*entry
	for _, child := range pending.children {
		// A key that comes from a merge key (<<) is overridden here, not edited at its anchor.
		if own := holder.value.child(child.segment); own != nil && own.parent == holder.value {
			b.write(e, own, child)
		} else {
			missing = append(missing, b.entryOf(child))
		}
	}
	e.add(holder, missing...)
}

func (b *Batch) entryOf(pending *pendingValue) *entry {
	made := &entry{value: pending.value}
	if made.value == nil {
		var entries []*entry
		for _, child := range pending.children {
			entries = append(entries, b.entryOf(child))
		}
		made.value = collection(kindHolding(pending.children[0].segment), entries...)
	}
	if !pending.segment.IsIndex {
		made.key = nodeOf(pending.segment.Key)
	}
	made.origin = b.origin
	return made
}

func kindHolding(segment cluster.PathSegment) yaml.Kind {
	if segment.IsIndex {
		return yaml.SequenceNode
	}
	return yaml.MappingNode
}

// overlaps reports whether a write at the path depends on a pending one: at, above or below it, or making a list of its map.
func (p *pendingValue) overlaps(segments []cluster.PathSegment) bool {
	if p.value != nil || len(segments) == 0 {
		return true
	}
	if next := p.bySegment[segments[0]]; next != nil {
		return next.overlaps(segments[1:])
	}
	return len(p.children) > 0 && p.children[0].segment.IsIndex != segments[0].IsIndex
}

func (p *pendingValue) child(segment cluster.PathSegment) *pendingValue {
	if p.bySegment == nil {
		p.bySegment = map[cluster.PathSegment]*pendingValue{}
	}
	if p.bySegment[segment] == nil {
		p.bySegment[segment] = &pendingValue{segment: segment}
		p.children = append(p.children, p.bySegment[segment])
	}
	return p.bySegment[segment]
}
