package cli

import (
	"strings"
	"unicode/utf8"
)

// columns prints rows aligned. The tabwriter package would count colours as width.
func (s *Screen) columns(rows ...[]span) {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell.safe()))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			text := cell.safe()
			line.WriteString(s.colourize(text, cell.tone) + strings.Repeat(" ", widths[i]-utf8.RuneCountInString(text)+3))
		}
		s.write(strings.TrimRight(line.String(), " ") + "\n")
	}
}

func plainRow(texts ...string) []span {
	row := make([]span, len(texts))
	for i, text := range texts {
		row[i] = plain(text)
	}
	return row
}

// facts is a description of one thing, a name and a value to each row.
type facts [][]span

// add leaves out what has no value.
func (f *facts) add(name string, value span) {
	if value.text != "" {
		*f = append(*f, []span{plain(name + ":"), value})
	}
}

func (s *Session) table(noun string, head []span, rows [][]span) {
	if len(rows) == 0 {
		s.Err.Linef("No %s found.", noun)
		return
	}
	if s.Output != Name {
		s.Out.columns(append([][]span{head}, rows...)...)
		return
	}
	for _, row := range rows {
		s.Out.Linef("%s", row[0].text)
	}
}
