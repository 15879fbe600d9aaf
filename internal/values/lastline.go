package values

import (
	"slices"
	"strings"
)

func lacksFinalLineBreak(text string) bool { return column(text, len(text)) > 0 }

// openBlockScalar returns the block scalar (| or >) whose last line ends the file with no line break, or nil.
// Anything that is written after it adds a line break to its value.
func (d *Document) openBlockScalar() *node {
	n := d.root.value
	for n.isBlock() {
		n = n.entries[len(n.entries)-1].value
	}
	if n.isBlockScalar() && n.end == len(d.text) && lacksFinalLineBreak(d.text) && !strings.HasSuffix(n.value, "\n") {
		return n
	}
	return nil
}

// endLastLine adds the final line break. If there is an open block scalar, its | becomes |-, so that it keeps its value.
func (e *editor) endLastLine(open *node) {
	if open != nil {
		start := skipBlank(e.text, open.body) + 1
		end := len(e.text) - len(strings.TrimLeft(e.text[start:], "+-123456789"))
		if !slices.ContainsFunc(e.splices, func(s splice) bool { return s.start < start && start <= s.end }) {
			e.splice(start, end, strings.Trim(e.text[start:end], "+-")+"-")
		}
	}
	e.splice(len(e.text), len(e.text), "\n")
}

// closeBlockScalar ends the last line of an open block scalar, so that its text means the same wherever it is copied.
func (d *Document) closeBlockScalar() error {
	open := d.openBlockScalar()
	if open == nil {
		return nil
	}
	return d.change(func(e *editor) { e.endLastLine(open) })
}

// trimBlankLines removes the blank lines at the end of the text, unless they are part of a value.
func (d *Document) trimBlankLines() {
	end := nextLine(d.text, len(strings.TrimRightFunc(d.text, isSpace)))
	if end == len(d.text) {
		return
	}
	if root := new(editor).verified(d.text[:end], d.root); root != nil {
		d.text, d.root = d.text[:end], root
	}
}
