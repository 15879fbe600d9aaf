package values

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"slipway.dev/slipway/internal/cluster"
)

// Source is the name and content of an uploaded file, or of pasted text.
type Source struct {
	Name  string
	Bytes []byte
}

var lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Text returns the source as UTF-8, without a byte order mark and with Unix line endings.
func (s Source) Text() string {
	// Neither decoder fails: what is not text is left for the parser to report.
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), s.Bytes)
	return lineEndings.Replace(string(text))
}

// Read returns the non-empty YAML documents in a file. It accepts UTF-16, JSON, Markdown fences and an indented paste.
// It returns none if there is an error. A file with one document keeps all of its text.
func Read(src Source) ([]*Document, cluster.Problems) {
	if len(src.Bytes) > MaxBytes {
		return nil, tooLarge(src.Name)
	}
	var (
		documents []*Document
		total     extent
	)
	blocks, problems := unfence(src.Name, unindent(src.Text()))
	for _, block := range blocks {
		found, more := readStream(src.Name, joinSurrogates(unindent(block.text)), block.linesBefore, &total)
		documents, problems = append(documents, found...), append(problems, more...)
	}
	if problems.HasBlocker() {
		return nil, problems
	}
	return documents, problems
}

func readStream(source, text string, linesBefore int, total *extent) (documents []*Document, problems cluster.Problems) {
	if total.excess() != "" {
		return nil, nil
	}
	nodes, err := decode(text)
	if err != nil {
		return nil, syntaxProblem(source, text, linesBefore, err)
	}
	keep := func(d *Document, more cluster.Problems, linesBefore int) {
		problems = append(problems, more...)
		if d != nil && !d.root.value.isNull() {
			documents, problems = append(documents, d), append(problems, d.checkRoot(linesBefore)...)
			total.add(d.root.value.extent)
		}
	}
	if len(nodes) == 1 {
		d, more := build(source, text, linesBefore, nodes)
		keep(d, more, linesBefore)
	} else {
		starts := cursor{text: text}
		for i, start := 0, 0; i < len(nodes) && total.excess() == "" && !problems.HasBlocker(); i++ {
			end, before := len(text), linesBefore+starts.line
			if i+1 < len(nodes) {
				end = starts.seek(nodes[i+1].Line, 1)
			}
			d, more := parse(source, text[start:end], before)
			keep(d, more, before)
			start = end
		}
	}
	if excess := total.excess(); excess != "" {
		problems = append(problems, cluster.Problem{Source: source, Message: excess})
	}
	return documents, problems
}

// unindent removes the margin of a block that was copied from inside something else.
func unindent(text string) string {
	margin := len(text)
	for line := range strings.Lines(text) {
		if content := strings.TrimSpace(line); content != "" && content[0] != '#' && line != "---\n" {
			margin = min(margin, indentOf(line))
		}
	}
	if margin == 0 || margin == len(text) {
		return text
	}
	return dedent(text, margin)
}

type block struct {
	text        string
	linesBefore int
}

var fence = regexp.MustCompile("^(```+|~~~+)[ \t]*[\\w-]*\\s*$")

// unfence returns what stands between Markdown fences, or else all of the text.
func unfence(source, text string) (blocks []block, problems cluster.Problems) {
	lines := slices.Collect(strings.Lines(text))
	var fences []int
	for i, line := range lines {
		if (line[0] == '`' || line[0] == '~') && fence.MatchString(line) {
			fences = append(fences, i)
		}
	}
	between := func(from, to int) string { return strings.Join(lines[min(from+1, to):to], "") }
	switch {
	case len(fences) == 0:
		return []block{{text: text}}, nil
	case len(fences) == 1 && strings.TrimSpace(between(fences[0], len(lines))) == "":
		fences = []int{-1, fences[0]} // Only the closing fence was copied.
	}
	fences = append(fences, len(lines))
	previous := -1
	for i, next := range fences {
		if part := between(previous, max(next, 0)); i%2 == 1 {
			blocks = append(blocks, block{part, previous + 1})
		} else if strings.TrimSpace(part) != "" {
			const message = "the text outside the Markdown fence was left out"
			problems = append(problems, cluster.Problem{Source: source, Line: previous + 2, Severity: cluster.Notice, Message: message})
		}
		previous = next
	}
	return blocks, problems
}

var jsonEscape = regexp.MustCompile(`(?i)\\ud[89ab]..\\ud[c-f]..|\\.`)

// joinSurrogates rewrites the JSON escapes that the YAML parser refuses.
func joinSurrogates(text string) string {
	if !strings.Contains(text, `\`) || !json.Valid([]byte(text)) {
		return text
	}
	return jsonEscape.ReplaceAllStringFunc(text, func(escape string) string {
		var char string
		if len(escape) == 2 && escape != `\/` || json.Unmarshal(fmt.Appendf(nil, `"%s"`, escape), &char) != nil {
			return escape
		}
		return char
	})
}
