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

// Screen is standard output or error. All text goes through it, so that none can drive the terminal.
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

// escaped spells out some characters, in a way that is also right within a JSON string.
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

func drivesTerminal(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }

// misleads adds the marks that reorder text, with which a diff could read as another.
func misleads(r rune) bool { return drivesTerminal(r) || unicode.Is(unicode.Bidi_Control, r) }

var oneLine = strings.NewReplacer("\r\n", " ", "\n", " ", "\t", " ")

// A span is text in one tone. It stays on its line, so that it cannot pass for other output.
type span struct {
	text string
	tone cluster.Tone
}

func plain(text string) span { return span{text: text} }

func (s span) safe() string { return escaped(oneLine.Replace(s.text), misleads) }

var colours = map[cluster.Tone]string{cluster.Good: "32", cluster.Bad: "31", cluster.Busy: "33"}

func (s *Screen) painted(safe string, tone cluster.Tone) string {
	if code := colours[tone]; s.colour && code != "" && safe != "" {
		return "\x1b[" + code + "m" + safe + "\x1b[0m"
	}
	return safe
}

// Linef prints one line.
func (s *Screen) Linef(format string, args ...any) {
	s.write(plain(fmt.Sprintf(format, args...)).safe() + "\n")
}

// Data prints text that a program may read. Well-formed YAML or JSON keeps its meaning.
func (s *Screen) Data(text string) {
	text = escaped(strings.ReplaceAll(text, "\r\n", "\n"), drivesTerminal)
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	s.write(text)
}

func (s *Screen) diff(text string) {
	tones := map[byte]cluster.Tone{'+': cluster.Good, '-': cluster.Bad, '@': cluster.Busy}
	for line := range strings.Lines(text) {
		s.write(s.painted(escaped(strings.TrimRight(line, "\r\n"), misleads), tones[line[0]]) + "\n")
	}
}
