package cluster

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxReason is the most characters that a reason may have.
const MaxReason = 2000

// CleanText prepares free text for storing, or says what is wrong with it.
func CleanText(text string, limit int) (tidied, problem string) {
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	if !strings.ContainsFunc(text, isVisible) && !strings.ContainsRune(text, 0) {
		return "", ""
	}
	switch {
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		problem = "must be plain text"
	case utf8.RuneCountInString(text) > limit:
		problem = fmt.Sprintf("must be at most %d characters", limit)
	}
	return text, problem
}

// isVisible is false for spaces, and for characters such as the zero-width space that only steer the layout.
func isVisible(c rune) bool { return !unicode.IsSpace(c) && !unicode.Is(unicode.Cf, c) }
