// Package values reads and edits a user's YAML, and keeps its comments, order, anchors and layout.
package values

import "slipway.dev/slipway/internal/cluster"

// The limits on one input. Depth and nodes are counted with aliases expanded.
const (
	MaxBytes = 1 << 20
	MaxDepth = 64
	MaxNodes = 100_000
	// maxPathBytes keeps one huge key from being copied into the path of every value below it.
	maxPathBytes = 2048
	// maxEditedBytes bounds the work of editing one document, since each edit parses all of its text again.
	maxEditedBytes = 32 * MaxBytes
)

// Document is one YAML document and the text that it came from.
// Reading it is safe from several goroutines. A failed edit leaves it as it was.
type Document struct {
	source string
	text   string
	// root holds the root. The tree is never changed: an edit replaces it.
	root *entry
	// editedBytes is the sum of the text's sizes after each edit.
	editedBytes int
}

// Source returns the name of the file that the document was read from.
func (d *Document) Source() string { return d.source }

// Text returns the document as it was written.
func (d *Document) Text() string { return d.text }

// Clone returns a document that can be edited on its own.
func (d *Document) Clone() *Document { return new(*d) }

// Has reports whether a value, even null, is written at path.
func (d *Document) Has(path cluster.Path) bool { return d.find(path) != nil }

// Keys returns the keys of the map at path, in the order of the text.
func (d *Document) Keys(path cluster.Path) []string {
	found := d.find(path)
	if found == nil || !found.value.resolved().isMap() {
		return nil
	}
	var keys []string
	for _, field := range found.value.resolved().fields {
		keys = append(keys, field.key.value)
	}
	return keys
}

// Scalar returns the text of the scalar at path, whatever its type. It is "" for null and for anything else.
func (d *Document) Scalar(path cluster.Path) string {
	if found := d.find(path); found != nil && !found.value.resolved().isNull() {
		return found.value.resolved().value
	}
	return ""
}

// Line returns the line of path or else of its nearest written ancestor, or 0.
// It stays the line of the source, however the document is edited.
func (d *Document) Line(path cluster.Path) int {
	_, line := d.Locate(path)
	return line
}

// Locate returns the file and line that the value at path came from, even if it was copied from another document.
func (d *Document) Locate(path cluster.Path) (source string, line int) {
	nearest := origin{source: d.source}
	for _, e := range d.entriesAlong(path.Segments()) {
		if e.origin != (origin{}) {
			nearest = e.origin
		}
	}
	return nearest.source, nearest.line
}

// Relocated returns a copy of the document in which locate decides each value's file and line, for use in error messages.
func (d *Document) Relocated(locate func(cluster.Path) (source string, line int)) *Document {
	relocated, problems := parse(d.source, d.text, 0)
	if problems.HasBlocker() {
		return d.Clone()
	}
	relocated.root.origin.source, relocated.root.origin.line = locate("")
	for path, e := range relocated.all() {
		e.origin.source, e.origin.line = locate(path)
	}
	return relocated
}

// entriesAlong returns the root entry and each entry on a path, as far as the path exists.
func (d *Document) entriesAlong(segments []cluster.PathSegment) []*entry {
	trail := []*entry{d.root}
	for i, segment := range segments {
		next := trail[i].value.resolved().child(segment)
		if next == nil {
			break
		}
		trail = append(trail, next)
	}
	return trail
}

func (d *Document) find(path cluster.Path) *entry {
	segments := path.Segments()
	if trail := d.entriesAlong(segments); len(trail) > len(segments) {
		return trail[len(segments)]
	}
	return nil
}
