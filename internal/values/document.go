// Package values reads and edits a user's YAML without disturbing how it was written.
package values

// Document is one YAML document and the text that it came from.
type Document struct{ text string }

// Text returns the document as it was written.
func (d *Document) Text() string { return d.text }
