package values

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

var commentPattern = regexp.MustCompile(`#[^\r\n]*`)

// commentsIn returns what follows each # in a text. That is exact only for text between entries.
func commentsIn(text string) []string {
	comments := commentPattern.FindAllString(text, -1)
	for i, comment := range comments {
		comments[i] = strings.TrimSpace(comment)
	}
	return comments
}

// copyMissingComments adds the comments of another document that d lacks, each above the key that it stood at.
func (d *Document) copyMissingComments(from *Document) error {
	if !d.root.value.isBlock() || !from.root.value.isBlock() && !from.root.value.isNull() {
		return nil
	}
	present := sets.New(commentsIn(d.text)...)
	missing := func(text string) []string { return slices.DeleteFunc(commentsIn(text), present.Has) }
	return d.change(func(e *editor) {
		end := e.copyCommentsOfMap(d.root.value, from, from.root.value, 0, missing)
		if last := missing(from.text[end:]); len(last) > 0 {
			text := strings.Join(last, "\n") + "\n"
			if lacksFinalLineBreak(e.text) {
				text = "\n" + text
			}
			e.splice(len(e.text), len(e.text), text)
		}
	})
}

// copyCommentsOfMap copies the comments of a map that starts at an offset of its document, and returns the offset of its end.
func (e *editor) copyCommentsOfMap(to *node, from *Document, source *node, start int, missing func(string) []string) int {
	for _, field := range source.entries {
		above := from.text[min(start, field.start):field.start]
		start = lineEnd(from.text, field.value.end)
		own := to.byKey[field.key.value]
		if own == nil || own.parent != to || !startsLine(e.text, own.start) {
			continue
		}
		if comments := missing(above + "\n" + commentOn(from.text, field)); len(comments) > 0 {
			indent := strings.Repeat(" ", column(e.text, own.start))
			line := lineStart(e.text, own.start)
			e.splice(line, line, indent+strings.Join(comments, "\n"+indent)+"\n")
		}
		if own.value.isMap() && own.value.isBlock() && field.value.isMap() && field.value.isBlock() {
			e.copyCommentsOfMap(own.value, from, field.value, lineEnd(from.text, field.mark), missing)
		}
	}
	return start
}
