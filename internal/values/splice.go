package values

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// header matches the rest of a line that holds no value, only what introduces one.
var header = regexp.MustCompile(`^(?:[ \t]*[&!|>]\S*)*([ \t]+#.*)?[ \t]*$`)

// commentOn returns the comment beside an entry's key or value, with the space before it.
func commentOn(text string, e *entry) string {
	if e.parent == nil || e.inFlow() {
		return ""
	}
	if !e.value.isBlock() && !e.value.isBlockScalar() {
		return text[e.value.end:lineEnd(text, e.value.end)]
	}
	if parts := header.FindStringSubmatch(text[e.mark:lineEnd(text, e.mark)]); parts != nil {
		return parts[1]
	}
	return ""
}

// replace gives an entry the value and origin of another. An anchor stays, if the kind of value does.
func (e *editor) replace(old, with *entry) {
	was, value := old.value, with.value.resolved()
	if quotes := was.style & (yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle); value.typed && value.style == 0 {
		value = new(*value)
		value.style = quotes
	}
	e.replaced[old] = []*entry{{key: old.key, value: value, origin: cmp.Or(with.origin, old.origin)}}
	anchor := ""
	if was.anchor != "" && was.kind == value.kind {
		anchor, e.successors[was] = "&"+was.anchor+" ", value
	}
	switch {
	case old.parent == nil:
		e.replaceRoot(was, value)
	case old.inFlow() && was.start == was.end:
		e.splice(old.key.end, was.end, ": "+e.flow(value))
	case old.inFlow(), was.isFlow() && len(was.entries) > 0 && value.verbatim == "":
		e.splice(was.start, was.end, anchor+e.flow(value))
	default:
		head, tail := e.value(value, old.key == nil && anchor == "")
		head = strings.TrimSuffix(anchor+head, " ")
		gap := e.text[old.mark:max(was.start, old.mark)]
		switch {
		case head == "":
			gap = ""
		case gap == "", strings.Contains(gap, "\n") && (tail != "" || was.isBlock()):
			gap = " "
		}
		comment := cmp.Or(commentOn(e.text, old), value.comment)
		e.splice(old.mark, lineEnd(e.text, was.end), gap+head+comment+indent(tail, column(e.text, old.start)))
	}
}

func (e *editor) replaceRoot(was, value *node) {
	text := e.block(value)
	if was.start < was.end {
		e.splice(was.start, was.end, indent(text, column(e.text, was.start))[column(e.text, was.start):])
		return
	}
	if column(e.text, len(e.text)) > 0 {
		text = "\n" + text
	}
	e.splice(len(e.text), len(e.text), text+"\n")
}

// add appends entries to the collection that holder holds.
func (e *editor) add(holder *entry, entries ...*entry) {
	n := holder.value
	if len(entries) == 0 {
		return
	}
	if len(n.entries) == 0 {
		e.replace(holder, &entry{value: collection(n.kind, entries...)})
		return
	}
	e.added[n] = entries
	last := n.entries[len(n.entries)-1]
	if isCommentedFlow(e.text, n) {
		e.addFlowLines(last, entries)
		return
	}
	if n.isFlow() {
		separator := ", "
		if startsLine(e.text, last.start) {
			separator = ",\n" + e.text[lineStart(e.text, last.start):last.start]
		}
		e.splice(last.value.end, last.value.end, separator+e.flowEntries(entries, separator))
		return
	}
	margin := column(e.text, last.start)
	at := endOfComments(e.text, n.end, margin+1)
	block := indent(e.block(collection(n.kind, entries...)), margin)
	// The line above keeps its own ending, which in a file of mixed ones may be another.
	if below := nextLine(e.text, at); below > at {
		e.splice(below, below, block+"\n")
	} else {
		e.splice(at, at, "\n"+block)
	}
}

// addFlowLines appends entries in brackets below the last one's line, so that its comment stays beside it.
func (e *editor) addFlowLines(last *entry, entries []*entry) {
	comment := commentAfterComma(e.text, last)
	if comment.start == last.value.end {
		e.splice(last.value.end, last.value.end, ",")
	}
	newLine := "\n" + e.text[lineStart(e.text, last.start):last.start]
	e.splice(comment.end, comment.end, newLine+e.flowEntries(entries, ","+newLine))
}

// endOfComments returns the end of the line at an offset, or of the comments
// right below it that are indented by at least margin.
func endOfComments(text string, at, margin int) int {
	for {
		next := nextLine(text, at)
		line := text[next:lineEnd(text, next)]
		if indentOf(line) < margin || !strings.HasPrefix(line[indentOf(line):], "#") {
			return lineEnd(text, at)
		}
		at = next
	}
}

// remove takes entries out of the collection that holder holds. Comments on lines of their own stay.
func (e *editor) remove(holder *entry, unwanted func(*entry) bool) {
	n := holder.value
	kept := slices.DeleteFunc(slices.Clone(n.entries), unwanted)
	if len(kept) == len(n.entries) {
		return
	}
	if len(kept) == 0 && (holder.parent != nil || n.isFlow()) {
		empty := collection(n.kind)
		if e.conservative || !hasCommentsAbove(e.text, holder) {
			e.replace(holder, &entry{value: empty})
			return
		}
		e.splice(holder.mark, holder.mark, " "+e.flow(empty))
	}
	sharesLines := n.isFlow() && !isCommentedFlow(e.text, n)
	for i := 0; i < len(n.entries); i++ {
		first := i
		for ; i < len(n.entries) && unwanted(n.entries[i]); i++ {
			e.replaced[n.entries[i]] = nil
		}
		if first == i {
			continue
		}
		start, end := n.entries[first].start, n.entries[i-1].value.end
		switch {
		case sharesLines && i == len(n.entries):
			e.splice(n.entries[first-1].value.end, end, "")
		case sharesLines:
			e.splice(start, n.entries[i].start, "")
		case !startsLine(e.text, start) && i < len(n.entries): // It shares its line with a dash.
			e.splice(start, skipSpace(e.text, lineEnd(e.text, end)), "")
		default:
			for _, old := range n.entries[first:i] {
				e.splice(lineStart(e.text, old.start), nextLine(e.text, old.value.end), "")
			}
		}
	}
}

// hasCommentsAbove reports whether lines of comments part a key from the first entry of its block.
func hasCommentsAbove(text string, holder *entry) bool {
	below, first := nextLine(text, holder.mark), holder.value.entries[0].start
	return holder.value.isBlock() && below < first && strings.Contains(text[below:first], "#")
}

func skipSpace(text string, at int) int {
	return len(text) - len(strings.TrimLeftFunc(text[at:], isSpace))
}
