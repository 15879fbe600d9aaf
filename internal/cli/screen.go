package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"

	"slipway.dev/slipway/internal/cluster"
)

// Screen wraps standard output or standard error. It escapes control characters, so that text from the portal cannot control the terminal.
type Screen struct {
	w      io.Writer
	colour bool
	// err is that of the first write that failed.
	err error
}

// NewScreen returns a Screen that has colour only if w is a terminal that wants it.
func NewScreen(w io.Writer) *Screen {
	file, _ := w.(*os.File)
	return &Screen{w: w, colour: isTerminal(file) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

func isTerminal(file *os.File) bool { return file != nil && term.IsTerminal(int(file.Fd())) }

func (s *Screen) write(text string) {
	if s.err == nil {
		_, s.err = io.WriteString(s.w, text)
	}
}

// escaped replaces each unsafe character with a \uXXXX escape, which is also valid in a JSON string.
func escaped(text string, unsafe func(rune) bool) string {
	var safe strings.Builder
	for _, r := range text {
		if unsafe(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

func isControl(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }

// isControlOrBidi reports control characters, and the bidirectional marks that could make a diff display in another order.
func isControlOrBidi(r rune) bool { return isControl(r) || unicode.Is(unicode.Bidi_Control, r) }

var oneLine = strings.NewReplacer("\r\n", " ", "\n", " ", "\t", " ")

// A span is text in one tone. It stays on its line, so that it cannot pass for other output.
type span struct {
	text string
	tone cluster.Tone
}

func plain(text string) span { return span{text: text} }

func (s span) safe() string { return escaped(oneLine.Replace(s.text), isControlOrBidi) }

var colours = map[cluster.Tone]string{cluster.Good: "32", cluster.Bad: "31", cluster.Busy: "33"}

func (s *Screen) colourize(safe string, tone cluster.Tone) string {
	if code := colours[tone]; s.colour && code != "" && safe != "" {
		return "\x1b[" + code + "m" + safe + "\x1b[0m"
	}
	return safe
}

// Linef prints formatted text as one line, with line breaks turned into spaces and control characters escaped.
func (s *Screen) Linef(format string, args ...any) {
	s.write(plain(fmt.Sprintf(format, args...)).safe() + "\n")
}

// PrintData prints multi-line output, such as YAML or JSON. It escapes control characters, but keeps line breaks and tabs.
func (s *Screen) PrintData(text string) {
	text = escaped(strings.ReplaceAll(text, "\r\n", "\n"), isControl)
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	s.write(text)
}

func (s *Screen) diff(text string) {
	tones := map[byte]cluster.Tone{'+': cluster.Good, '-': cluster.Bad, '@': cluster.Busy}
	for line := range strings.Lines(text) {
		s.write(s.colourize(escaped(strings.TrimRight(line, "\r\n"), isControlOrBidi), tones[line[0]]) + "\n")
	}
}
