package values

import (
	"regexp"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
)

// A span is the text from start up to end.
type span struct{ start, end int }

func (s span) in(text string) string { return text[s.start:s.end] }

var (
	// These match the lines of YAML that was turned into a comment: an item, a key that opens a block, and a field below either.
	commentedItem  = regexp.MustCompile(`^ *#\s*- +([\w./-]+:(\s.*)?|["'{\[].*|\S+(\s+#.*)?)\s*$`)
	commentedKey   = regexp.MustCompile(`^ *#\s*[a-z][\w./-]*:\s*$`)
	commentedField = regexp.MustCompile(`^ *#\s{2,}[\w./-]+:`)
	// flowLineEnd matches what may follow an entry in brackets that ends its line.
	flowLineEnd = regexp.MustCompile(`^([ \t]*,)?([ \t]+#.*)?[ \t]*$`)
)

// commentsAbove returns the whole lines of comments right above an entry that starts its line.
func commentsAbove(text string, e *entry) span {
	line := lineStart(text, e.start)
	above := span{line, line}
	limit := 0
	if i := slices.Index(e.parent.entries, e); i > 0 {
		limit = e.parent.entries[i-1].value.end
	}
	for above.start > limit {
		end := len(strings.TrimSuffix(strings.TrimSuffix(text[:above.start], "\n"), "\r"))
		previous := span{lineStart(text, end), end}
		content := previous.in(text)
		isComment := strings.HasPrefix(content[indentOf(content):], "#")
		// A comment that is indented further belongs to the entry before.
		if !isComment || previous.start < limit || indentOf(content) > column(text, e.start) {
			break
		}
		above.start = previous.start
	}
	above.start += endOfCommentedYAML(above.in(text), limit > 0)
	return above
}

// endOfCommentedYAML returns the offset after the last of some comment lines that is YAML, which says nothing about the entry below.
// A list or an indented line that continues a sentence is not YAML. The first lines may be fields of an entry that they follow.
func endOfCommentedYAML(comments string, followsEntry bool) (end int) {
	inYAML, inSentence := followsEntry, false
	offset := 0
	for line := range strings.Lines(comments) {
		offset += len(line)
		line = strings.TrimRight(line, " \t\r\n")
		isItem, isField := commentedItem.MatchString(line), commentedField.MatchString(line)
		switch {
		case isItem && !inSentence, isField && inYAML:
			inYAML, end = true, offset
		case isItem, isField:
		case commentedKey.MatchString(line):
			inYAML, inSentence = true, false
		default:
			isIndented := strings.HasPrefix(strings.TrimLeft(line, " "), "#  ")
			inYAML = inYAML && isIndented
			inSentence = !inYAML && (strings.HasSuffix(line, ":") || inSentence && (isIndented || strings.Contains(line, "- ")))
		}
	}
	return end
}

// commentsBelow returns the comments that follow an entry's last line and are indented as part of it, with the line break before each.
func commentsBelow(text string, e *entry) span {
	return span{lineEnd(text, e.value.end), endOfComments(text, e.value.end, column(text, e.start)+1)}
}

// hasOwnLines reports whether an entry shares its lines with nothing but comments.
func hasOwnLines(text string, e *entry) bool {
	return startsLine(text, e.start) && (!e.inFlow() || flowLineEnd.MatchString(text[e.value.end:lineEnd(text, e.value.end)]))
}

// commentAfterComma returns the rest of the line of an entry in brackets that has its own lines, after any comma.
func commentAfterComma(text string, e *entry) span {
	rest := span{e.value.end, lineEnd(text, e.value.end)}
	rest.start += len(flowLineEnd.FindStringSubmatch(rest.in(text))[1])
	return rest
}

// isCommentedFlow reports whether a collection in brackets has an entry to a line, and may have comments between them.
func isCommentedFlow(text string, n *node) bool {
	if !n.isFlow() || slices.ContainsFunc(n.entries, func(e *entry) bool { return !hasOwnLines(text, e) }) {
		return false
	}
	end := n.body
	for _, e := range n.entries {
		if strings.Contains(text[end:e.start], "#") {
			return true
		}
		end = e.value.end
	}
	return strings.Contains(text[end:n.end], "#")
}

// DeleteComments removes the lines of comments right above a key or item, and those at its end. Call it before
// deleting a whole thing, such as a pool, whose comments would otherwise seem to be about its neighbour.
// It leaves a value that comes from an alias or a merge key, and the comments at the top of the file.
func (d *Document) DeleteComments(path cluster.Path) error {
	trail := d.entriesAlong(path.Segments())
	if path == "" || len(trail) <= len(path.Segments()) {
		return nil
	}
	for i, e := range trail[1:] {
		if e.parent != trail[i].value {
			return nil
		}
	}
	found := trail[len(trail)-1]
	if found == d.root.value.entries[0] || !hasOwnLines(d.text, found) {
		return nil
	}
	return d.atomically(path, func() error {
		return d.change(func(e *editor) {
			for _, comments := range []span{commentsAbove(e.text, found), commentsBelow(e.text, found)} {
				if comments.start < comments.end {
					e.splice(comments.start, comments.end, "")
				}
			}
		})
	})
}

// swapComments exchanges the comments of two items that lie outside the items' own text.
func (e *editor) swapComments(a, b *entry) {
	if !hasOwnLines(e.text, a) || !hasOwnLines(e.text, b) {
		return
	}
	places := []func(string, *entry) span{commentsAbove, commentsBelow}
	if a.inFlow() {
		places = slices.Insert(places, 1, commentAfterComma)
	}
	for _, place := range places {
		first, second := place(e.text, a), place(e.text, b)
		e.splice(first.start, first.end, second.in(e.text))
		e.splice(second.start, second.end, first.in(e.text))
	}
}
