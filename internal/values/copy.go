package values

import (
	"cmp"
	"strings"

	"slipway.dev/slipway/internal/cluster"
)

// Subtree returns a subtree as a document of its own, with its comments and its scalars
// as written. Line still gives lines of the source. A missing subtree is an empty document.
func (d *Document) Subtree(path cluster.Path) *Document {
	if path == "" {
		return d.Clone()
	}
	if cut := d.copyAt(path); cut != nil && !cut.value.isNull() {
		for _, w := range []writer{{}, {conservative: true}} {
			text := w.block(cut.value) + "\n"
			if top := new(editor).verified(text, cut); top != nil {
				return &Document{source: d.source, text: text, root: top}
			}
		}
		// A subtree too large to parse again can still be read from the original nodes.
		return &Document{source: d.source, text: writer{}.block(cut.value) + "\n", root: cut}
	}
	empty, _ := build(d.source, "", 0, nil)
	empty.root.origin.source, empty.root.origin.line = d.Locate(path)
	return empty
}

// CopyFrom copies the value at a path of another document as it was written, so that 1.40 stays 1.40.
func (d *Document) CopyFrom(to cluster.Path, from *Document, at cluster.Path) error {
	return d.atomically(to, func() error {
		cut := from.copyAt(at)
		if cut == nil {
			return errMissing
		}
		return d.put(to.Segments(), cut)
	})
}

// copyAt returns a copy of the entry at path together with its original text, or nil.
func (d *Document) copyAt(path cluster.Path) *entry {
	found := d.find(path)
	if found == nil {
		return nil
	}
	if found.value.end == len(d.text) {
		if closed := d.Clone(); closed.closeBlockScalar() == nil {
			d, found = closed, closed.find(path)
		}
	}
	if hasOutsideAlias(found) {
		if expanded := d.Clone(); expanded.expand(everyAnchor) == nil {
			return expanded.copyWithText(expanded.find(path))
		}
	}
	return d.copyWithText(found)
}

// hasOutsideAlias reports whether an entry holds an alias of something outside it.
func hasOutsideAlias(holder *entry) bool {
	for e := range holder.written() {
		if e.value.target != nil && e.value.target.start < holder.value.start {
			return true
		}
	}
	return false
}

func (d *Document) copyWithText(e *entry) *entry {
	n := *e.value.resolved()
	if e.value.isBlock() {
		first := n.entries[0].start
		margin := column(d.text, first)
		text := strings.Repeat(" ", margin) + d.text[first:endOfComments(d.text, n.end, max(margin, 1))]
		if above := nextLine(d.text, e.mark); e.parent != nil && above < first && n.body <= max(above, n.start) {
			text = d.text[above:lineStart(d.text, first)] + text
		}
		n.verbatim = dedent(lineEndings.Replace(text), margin)
	}
	n.comment = strings.TrimRight(commentOn(d.text, e), " \t")
	return &entry{key: e.key, value: &n, origin: e.origin}
}

// Overlay layers another document over d, which keeps its text wherever it is not overridden.
// Maps merge and all else replaces. A null is written, so that it goes on to remove a default.
// The comments of both are kept.
func (d *Document) Overlay(over *Document) error {
	return d.undoOnError(func() error {
		if err := d.layer(over, true); err != nil {
			return err
		}
		return d.copyMissingComments(over)
	})
}

// AddMissingKeys adds the keys that another document has and this one lacks, as if that one held defaults.
func (d *Document) AddMissingKeys(under *Document) error { return d.layer(under, false) }

func (d *Document) layer(other *Document, wins bool) error {
	if len(other.root.value.fields) == 0 {
		return nil
	}
	return d.atomically("", func() error {
		other = other.Clone()
		if err := cmp.Or(other.closeBlockScalar(), other.expand(everyAnchor)); err != nil {
			return err
		}
		if touchesShared(d.root.value, other.root.value) {
			if err := d.expand(everyAnchor); err != nil {
				return err
			}
		}
		return d.change(func(e *editor) {
			if d.root.value.isNull() {
				e.replace(d.root, other.copyWithText(other.root))
			} else {
				e.layer(d.root, other, other.root.value, wins)
			}
		})
	})
}

// touchesShared reports whether layering other onto n could meet an anchor or an alias.
func touchesShared(n, other *node) bool {
	if n.anchor != "" || n.target != nil {
		return true
	}
	if !n.isMap() || !other.isMap() {
		for e := range (&entry{value: n}).written() {
			if e.value.anchor != "" {
				return true
			}
		}
		return false
	}
	for _, field := range other.fields {
		if own := n.byKey[field.key.value]; own != nil && (own.parent != n || touchesShared(own.value, field.value)) {
			return true
		}
	}
	return false
}

func (e *editor) layer(holder *entry, from *Document, other *node, wins bool) {
	var missing []*entry
	for _, field := range other.fields {
		switch own := holder.value.byKey[field.key.value]; {
		case own == nil:
			missing = append(missing, from.copyWithText(field))
		case own.value.isMap() && field.value.isMap():
			e.layer(own, from, field.value, wins)
		case wins:
			e.replace(own, from.copyWithText(field))
		}
	}
	e.add(holder, missing...)
}
