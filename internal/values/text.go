package values

import (
	"strings"
	"unicode/utf8"
)

// breaks are the characters that end a line for the YAML parser.
const breaks = "\n\r\u0085\u2028\u2029"

func isSpace(r rune) bool {
	return r == ' ' || r == '\t' || (r < ' ' || r > '~') && strings.ContainsRune(breaks, r)
}

func lineStart(text string, at int) int { return strings.LastIndexAny(text[:at], "\r\n") + 1 }

func lineEnd(text string, at int) int {
	if i := strings.IndexAny(text[at:], "\r\n"); i >= 0 {
		return at + i
	}
	return len(text)
}

func nextLine(text string, at int) int {
	end := lineEnd(text, at)
	if strings.HasPrefix(text[end:], "\r\n") {
		return end + 2
	}
	return min(end+1, len(text))
}

func column(text string, at int) int { return at - lineStart(text, at) }

func startsLine(text string, at int) bool {
	before := strings.TrimRight(text[:at], " \t")
	return before == "" || lineEnd(text, len(before)-1) == len(before)-1
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// skipBlank returns the first offset from at that is neither space nor comment.
func skipBlank(text string, at int) int {
	for at < len(text) {
		switch r, size := utf8.DecodeRuneInString(text[at:]); {
		case r == '#':
			at = lineEnd(text, at)
		case isSpace(r) || r == '\ufeff':
			at += size
		default:
			return at
		}
	}
	return at
}

// dedent takes up to width spaces off every line.
func dedent(text string, width int) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(line[min(width, indentOf(line)):])
	}
	return out.String()
}

// indent puts width spaces before every line that is not empty.
func indent(text string, width int) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" {
			out.WriteString(strings.Repeat(" ", width))
		}
		out.WriteString(line)
	}
	return out.String()
}

// cursor turns the parser's lines and columns into offsets. Nodes come in
// the order of the text, so it only moves forward, and one long line costs no more than many.
type cursor struct {
	text                 string
	offset, line, column int
}

func (c *cursor) seek(line, column int) int {
	for c.offset < len(c.text) && (c.line < line-1 || c.line == line-1 && c.column < column-1) {
		r, size := utf8.DecodeRuneInString(c.text[c.offset:])
		c.offset += size
		switch {
		case r == '\ufeff' && c.offset == size, r == '\r' && strings.HasPrefix(c.text[c.offset:], "\n"):
		case r != ' ' && r != '\t' && isSpace(r):
			c.line, c.column = c.line+1, 0
		default:
			c.column++
		}
	}
	return c.offset
}
