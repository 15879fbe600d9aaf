package git

import (
	"crypto/rand"
	"path"
	"strconv"
	"strings"
)

// minFold is the length from which a run of lines is worth folding.
const minFold = 8

// folded is a YAML text in which long runs of plain list items have given way to one item each,
// so that an index of thousands of clusters is as quick to parse and edit as a short one.
type folded struct {
	text string
	runs []run
}

type run struct{ standIn, lines string }

// fold leaves the paths that end in a name, and the first and last of each run, which tie it to what is around it.
func fold(text, name string) folded {
	var (
		f      folded
		out    strings.Builder
		marker = rand.Text()
		// The run so far has count lines of one dash and ending. Its second starts at second, and its last at last.
		dash, ending        string
		count, second, last int
		done, at            int
	)
	endRun := func() {
		if count >= minFold {
			standIn := dash + "fold" + strconv.Itoa(len(f.runs)) + marker + ending
			f.runs = append(f.runs, run{standIn, text[second:last]})
			out.WriteString(text[done:second] + standIn)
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
			dash, ending, last, count = lineDash, lineEnding, at, count+1
			if count == 2 {
				second = at
			}
		}
		at += len(line)
	}
	endRun()
	f.text = out.String() + text[done:]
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

// unfold puts the runs back into an edited text. It fails if the edit has moved, copied or respelled one.
func (f folded) unfold(edited string) (text string, ok bool) {
	pieces := make([]string, 0, 2*len(f.runs)+1)
	for _, run := range f.runs {
		before, after, found := strings.Cut(edited, run.standIn)
		name := strings.Trim(run.standIn, "- \r\n")
		if !found || !strings.HasSuffix(before, "\n") || strings.Contains(before, name) || strings.Contains(after, name) {
			return "", false
		}
		pieces, edited = append(pieces, before, run.lines), after
	}
	return strings.Join(append(pieces, edited), ""), true
}
