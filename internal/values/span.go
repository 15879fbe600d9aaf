package values

import (
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// The parser says only where a node starts. This file finds where it ends.

// hasBareTag reports whether a scalar has the tag "!". The parser does not report it, and Helm's makes the scalar a string.
func hasBareTag(text string, n *node) bool {
	at := n.start
	if n.anchor != "" && strings.HasPrefix(text[at:], "&") {
		at = skipBlank(text, min(at+1+len(n.anchor), len(text)))
	}
	// A blank value may be followed by a key with a tag of its own, such as !!str.
	return strings.HasPrefix(text[at:], "!") && !strings.HasPrefix(text[at:], "!!")
}

// skipProperties returns the offset after a node's anchor and tag.
func skipProperties(text string, n *node) int {
	at, anchor, tag := n.start, n.anchor != "", n.tag != ""
	for anchor || tag {
		next := skipBlank(text, at)
		switch {
		case anchor && strings.HasPrefix(text[next:], "&"):
			at, anchor = min(next+1+len(n.anchor), len(text)), false
		case tag && strings.HasPrefix(text[next:], "!"):
			at, tag = len(text), false
			if length := strings.IndexFunc(text[next:], isSpace); length >= 0 {
				at = next + length
			}
		default:
			return at
		}
	}
	return at
}

func (n *node) isBlank() bool { return n.isScalar() && n.style == 0 && n.value == "" }

func endOf(text string, n *node) int {
	if n.isBlank() {
		return n.body
	}
	at := skipBlank(text, n.body)
	switch {
	case n.kind == yaml.AliasNode:
		return min(at+1+len(n.value), len(text))
	case n.isBlockScalar():
		at = lineEnd(text, skipContent(text, lineEnd(text, at), n.value))
		// Blank lines at the end belong to a scalar that keeps them.
		for range strings.Count(n.value[len(strings.TrimRightFunc(n.value, isSpace)):], "\n") - 1 {
			at = lineEnd(text, nextLine(text, at))
		}
		return at
	case n.isScalar() && n.style == 0:
		return skipContent(text, at, n.value)
	case n.isScalar():
		return closingQuote(text, at)
	}
	bracketed := n.isFlow() && (len(n.entries) == 0 || n.entries[0].start > at)
	if len(n.entries) > 0 {
		at = n.entries[len(n.entries)-1].value.end
	} else {
		at = min(at+1, len(text))
	}
	if !bracketed {
		return at
	}
	at = skipBlank(text, at)
	if strings.HasPrefix(text[at:], ",") {
		at = skipBlank(text, at+1)
	}
	return min(at+1, len(text))
}

// skipContent passes over an unescaped scalar, which differs from its text only in white space.
func skipContent(text string, at int, value string) int {
	for _, want := range value {
		for passed := isSpace(want); !passed && at < len(text); {
			r, size := utf8.DecodeRuneInString(text[at:])
			at, passed = at+size, !isSpace(r)
		}
	}
	return at
}

func closingQuote(text string, open int) int {
	for at := open + 1; at < len(text); at++ {
		switch quote := text[open]; {
		case quote == '"' && text[at] == '\\', quote == '\'' && strings.HasPrefix(text[at:], "''"):
			at++
		case text[at] == quote:
			return at + 1
		}
	}
	return len(text)
}

// findMark finds the entry's colon or dash.
func (e *entry) findMark(text string, previousEnd int) {
	switch {
	case e.key != nil:
		e.start, e.mark = e.key.start, e.key.end
		if before := strings.TrimRight(text[:e.start], " "); strings.HasSuffix(before, "?") {
			e.start = len(before) - 1
		}
		if colon := skipBlank(text, e.mark); strings.HasPrefix(text[colon:], ":") {
			e.mark = colon + 1
		}
	case e.inFlow():
		e.start, e.mark = e.value.start, e.value.start
	default:
		e.start = skipBlank(text, previousEnd)
		e.mark = min(e.start+1, len(text))
	}
	if value := e.value; value.isBlank() && value.start == value.end {
		value.start, value.body, value.end = e.mark, e.mark, e.mark
	}
}
