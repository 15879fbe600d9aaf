package forge

import (
	"regexp"
	"strings"
)

// joiner is the word joiner, which has no width.
const joiner = "\u2060"

var (
	mention = regexp.MustCompile(`(\B@|#)(\w)`)
	// closing is a keyword before what could name an issue: #1, owner/name#1, GH-1, PROJECT-1, !1 or a URL.
	closing = regexp.MustCompile(`(?i)\b(clo|fi|res|imp|reo)((?:s|x|olv|lement|pen)\w*:?\s*(?:issues?\s+)?\S*[#!/-]\d)`)
	// skipping turns off a commit's pipelines, and so the checks on its pull request.
	skipping = regexp.MustCompile(`(?i)(\[|\*\*\*)((?:skip|no|ci|actions)[ _-]?(?:ci|skip|actions))`)
)

// EscapeMentions keeps a host from acting on text: it mentions nobody, closes no issue and skips no pipeline.
// A code block is not enough, because hosts also read the raw text, and copy it into commits.
func EscapeMentions(text string) string {
	for closing.MatchString(text) {
		text = closing.ReplaceAllString(text, "${1}"+joiner+"${2}")
	}
	text = skipping.ReplaceAllString(text, "${1}"+joiner+"${2}")
	return mention.ReplaceAllString(text, "${1}"+joiner+"${2}")
}

// CodeBlock returns Markdown that shows text as it is, to follow a paragraph and a blank line.
// It indents, because no text can end such a block, and no line can then be a quick action.
func CodeBlock(text string) string {
	var block strings.Builder
	for line := range strings.FieldsFuncSeq(EscapeMentions(text), func(r rune) bool { return r == '\n' || r == '\r' }) {
		block.WriteString("    " + line + "\n")
	}
	return block.String()
}
