package kustomize

import (
	"crypto/rand"
	"path"
	"strconv"
	"strings"
)

// minFold is the length from which a run of lines is worth folding.
const minFold = 8

// FoldedText is a YAML text in which long runs of plain list items are replaced by one placeholder each,
// so that an index of thousands of clusters is as quick to parse and edit as a short one.
type FoldedText struct {
	Text string
	runs []itemRun
}

type itemRun struct{ placeholder, lines string }

// Fold replaces each long run of list items by a placeholder. It keeps the items whose path ends in name, which are to be edited,
// and the first and last item of each run, so that the lines around the run parse as before.
func Fold(text, name string) FoldedText {
	var (
		f      FoldedText
		out    strings.Builder
		marker = rand.Text()
		// The run so far has count lines of one dash and ending. Its second starts at second, and its last at last.
		dash, ending        string
		count, second, last int
		done, at            int
	)
	endRun := func() {
		if count >= minFold {
			placeholder := dash + "fold" + strconv.Itoa(len(f.runs)) + marker + ending
			f.runs = append(f.runs, itemRun{placeholder, text[second:last]})
			out.WriteString(text[done:second] + placeholder)
			done = last
		}
		count = 0
	}
	for line := range strings.Lines(text) {
		lineDash, item, lineEnding := splitItem(line)
		plain := item != "" && (!strings.Contains(item, name) || path.Base(path.Clean(item)) != name)
		if !plain || lineDash != dash || lineEnding != ending {
			endRun()
		}
		if plain {
			dash, ending = lineDash, lineEnding
			last = at
			count++
			if count == 2 {
				second = at
			}
		}
		at += len(line)
	}
	endRun()
	f.Text = out.String() + text[done:]
	return f
}

// splitItem takes apart a line such as "  - ./c1\n". The item of any other line is empty.
func splitItem(line string) (dash, item, ending string) {
	rest, isItem := strings.CutPrefix(strings.TrimLeft(line, " "), "- ")
	end := 0
	for end < len(rest) && isPathByte(rest[end]) {
		end++
	}
	ending = rest[end:]
	if !isItem || ending != "\n" && ending != "\r\n" {
		return "", "", ""
	}
	return line[:len(line)-len(rest)], rest[:end], ending
}

func isPathByte(b byte) bool {
	return 'a' <= b && b <= 'z' || '-' <= b && b <= '9' || 'A' <= b && b <= 'Z' || b == '_'
}

// Unfold puts the runs back into an edited text. It fails if the edit has moved, copied or respelled one.
func (f FoldedText) Unfold(edited string) (text string, ok bool) {
	pieces := make([]string, 0, 2*len(f.runs)+1)
	for _, run := range f.runs {
		before, after, found := strings.Cut(edited, run.placeholder)
		name := strings.Trim(run.placeholder, "- \r\n")
		if !found || !strings.HasSuffix(before, "\n") || strings.Contains(before, name) || strings.Contains(after, name) {
			return "", false
		}
		pieces = append(pieces, before, run.lines)
		edited = after
	}
	return strings.Join(append(pieces, edited), ""), true
}

// UnfoldList puts the runs back into a list that was read from the folded text. It fails if one of them was in another list.
func (f FoldedText) UnfoldList(list []string) (items []string, ok bool) {
	runs := f.runs
	size := len(list)
	for _, run := range runs {
		size += strings.Count(run.lines, "\n")
	}
	items = make([]string, 0, size)
	for _, item := range list {
		if len(runs) == 0 || item != strings.Trim(runs[0].placeholder, "- \r\n") {
			items = append(items, item)
			continue
		}
		for line := range strings.Lines(runs[0].lines) {
			_, item, _ := splitItem(line)
			items = append(items, item)
		}
		runs = runs[1:]
	}
	return items, len(runs) == 0
}
