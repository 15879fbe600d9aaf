package values

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

var errNotInPlace = errors.New("it is written in a way that cannot be changed in place: edit the YAML instead")

var errTooManyEdits = errors.New("these are too many separate changes to values of this size: edit the YAML instead")

// editor records each edit of a document twice: as text to replace, and as the data
// that the result must hold. The edited text is kept only if it parses to that data.
type editor struct {
	writer
	text     string
	usesCRLF bool
	splices  []splice
	// replaced maps an entry to those that take its place, and added a collection to those after its last.
	replaced map[*entry][]*entry
	added    map[*node][]*entry
	// successors maps an anchored node to the one that its aliases now name.
	successors map[*node]*node
}

type splice struct {
	start, end int
	text       string
}

// attempts are the ways to write an edit, from the one that changes the least text.
var attempts = []struct{ conservative, endsLastLine bool }{{false, false}, {false, true}, {true, false}, {true, true}}

// change applies edits that do not overlap, and parses the text once for all of them.
func (d *Document) change(edits func(*editor)) error {
	isJSON := len(d.root.value.entries) > 0 && d.root.value.isFlow() && json.Valid([]byte(d.text))
	usesCRLF := strings.HasPrefix(d.text[lineEnd(d.text, 0):], "\r\n")
	for _, attempt := range attempts {
		if attempt.endsLastLine && !lacksFinalLineBreak(d.text) {
			continue
		}
		e := &editor{
			writer: writer{conservative: attempt.conservative, json: isJSON}, text: d.text, usesCRLF: usesCRLF,
			replaced: map[*entry][]*entry{}, added: map[*node][]*entry{}, successors: map[*node]*node{},
		}
		edits(e)
		if len(e.splices) == 0 {
			return nil
		}
		if d.editedBytes > maxEditedBytes {
			return errTooManyEdits
		}
		if attempt.endsLastLine {
			e.endLastLine(d.openBlockScalar())
		}
		text, ok := e.spliced()
		if !ok {
			continue
		}
		if len(text) > MaxBytes {
			return errors.New(tooLarge("")[0].Message)
		}
		want := d.root
		if with := e.replaced[want]; with != nil {
			want = with[0]
		}
		if edited := e.verified(text, want); edited != nil {
			d.text, d.root = text, edited
			d.editedBytes += len(text)
			return nil
		}
	}
	return errNotInPlace
}

// verified parses text, and returns its root if that means what want does.
func (e *editor) verified(text string, want *entry) *entry {
	nodes, err := decode(text)
	if err != nil {
		return nil
	}
	if parsed, _ := build("", text, 0, nodes); parsed != nil && e.matches(want, parsed.root) {
		return parsed.root
	}
	return nil
}

func (e *editor) splice(start, end int, text string) {
	if e.usesCRLF {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\r\n")
	}
	e.splices = append(e.splices, splice{start, end, text})
}

func (e *editor) spliced() (string, bool) {
	slices.SortStableFunc(e.splices, func(a, b splice) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end)) })
	var text strings.Builder
	done := 0
	for _, s := range e.splices {
		if s.start < done || s.end < s.start {
			return "", false
		}
		text.WriteString(e.text[done:s.start])
		text.WriteString(s.text)
		done = s.end
	}
	return text.String() + e.text[done:], true
}

// fields returns what a collection is to hold after the edits.
func (e *editor) fields(n *node) []*entry {
	entries := make([]*entry, 0, len(n.entries))
	for _, old := range n.entries {
		if with, ok := e.replaced[old]; ok {
			entries = append(entries, with...)
		} else {
			entries = append(entries, old)
		}
	}
	return resolveMerges(append(entries, e.added[n]...), func(merged *node) []*entry {
		return e.fields(cmp.Or(e.successors[merged], merged))
	})
}

// matches reports whether two entries hold the same data, and copies each value's file and line to the new tree.
func (e *editor) matches(want, got *entry) bool {
	got.origin = want.origin
	a, b := want.value.resolved(), got.value.resolved()
	if want.value.target != nil {
		a = cmp.Or(e.successors[a], a)
	}
	if a.isScalar() {
		return b.isScalar() && a.read(0) == b.read(0) && (a.isNull() || a.value == b.value)
	}
	fields := e.fields(a)
	if a.kind != b.kind || len(fields) != len(b.fields) {
		return len(fields) == 0 && got.parent == nil && b.isNull()
	}
	for i, field := range fields {
		other := b.fields[i]
		if field.key != nil {
			other = b.byKey[field.key.value]
		}
		if other == nil || !e.matches(field, other) {
			return false
		}
	}
	return true
}
