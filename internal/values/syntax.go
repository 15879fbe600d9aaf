package values

import (
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"slipway.dev/slipway/internal/cluster"
)

// oddSpaces come with text that is copied from web pages and word processors.
const (
	oddSpaces       = "\u00a0\u2002\u2003\u2007\u2009\u200b\u202f\u3000\ufeff"
	oddSpaceMessage = "the line has a non-breaking or invisible space in its indentation or after its colon: use ordinary spaces"
)

var oddSpaceAfterColon = regexp.MustCompile(`^[^:#]*:[` + oddSpaces + `]`)

var parserError = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)$`)

// explanations put the parser's complaints into a person's words. Only the one about
// an anchor quotes the input, which may be a secret that starts with an asterisk.
var explanations = []struct{ complaint, message string }{
	{"unknown anchor", `a value that starts with "*" is an alias, and this one has no anchor: put it in quotes, or define the anchor above`},
	{"exceeded max depth", extent{depth: MaxDepth + 1}.excess()},
	{"UTF-", "the file is not UTF-8 text: save it as UTF-8"},
	{"invalid Unicode character", "the line holds an invalid Unicode character or escape"},
	{"control characters", "the file holds control characters: save it as plain UTF-8 text"},
	{"mapping values are not allowed", `a colon is out of place: check the indentation here and on the line above, ` +
		`and put a value that holds ": " in quotes`},
	{"could not find expected ':'", `a key needs a colon and a space after it`},
	{"did not find expected key", "the line does not fit the map above it: check its indentation and its quotes"},
	{"did not find expected '-'", "the line does not fit the list above it: check its indentation"},
	{"did not find expected ',' or '}'", `a comma or a closing "}" is missing`},
	{"did not find expected ',' or ']'", `a comma or a closing "]" is missing`},
	{"unexpected end of stream", "a quote is opened and never closed"},
	{"unknown escape", `a backslash in double quotes starts an escape: double it, or use single quotes`},
	{"cannot start any token", "a value starts with a character that YAML reserves: put it in quotes"},
}

func syntaxProblem(source, text string, linesBefore int, err error) cluster.Problems {
	lines := slices.Collect(strings.Lines(text))
	number, complaint := splitError(err)
	number = min(faultyLine(lines, number, complaint), len(lines))
	line := lines[number-1]
	margin := line[:len(line)-len(strings.TrimLeft(line, " \t-"+oddSpaces))]
	problem := cluster.Problem{Source: source, Line: linesBefore + number, Message: "this is not valid YAML: " + complaint}
	for _, explanation := range explanations {
		if strings.Contains(complaint, explanation.complaint) {
			problem.Message = explanation.message
			break
		}
	}
	slashComment := slices.IndexFunc(lines[:number], func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "//") })
	if slashComment < number-3 {
		slashComment = -1 // A "//" this far above the error is not its cause.
	}
	switch {
	case strings.Contains(margin, "\t") && !strings.Contains(complaint, "','"):
		problem.Message = "the line is indented with a tab: YAML allows only spaces"
	case strings.ContainsAny(margin, oddSpaces), oddSpaceAfterColon.MatchString(line):
		problem.Message = oddSpaceMessage
	case number > 1 && oddSpaceAfterColon.MatchString(lines[number-2]): // The parser notices it one line late.
		problem.Line--
		problem.Message = oddSpaceMessage
	case slashComment >= 0:
		problem.Line = linesBefore + slashComment + 1
		problem.Message = `neither YAML nor JSON has "//" comments: start the line with "#", or remove it`
	case strings.Contains(complaint, "','") && placeholder.MatchString(line):
		problem.Message = "a ${PLACEHOLDER} is left on this line: replace it with a value"
	case strings.HasPrefix(strings.TrimSpace(line), "{{"):
		problem.Message = "this is a template, with {{ }} in it: give the values, or what it renders"
	}
	return cluster.Problems{problem}
}

func splitError(err error) (line int, complaint string) {
	parts := parserError.FindStringSubmatch(err.Error())
	if parts == nil {
		return 1, "it cannot be read"
	}
	line, _ = strconv.Atoi(parts[1])
	return max(line, 1), parts[2]
}

// faultyLine finds the first line at which the parser gives the same error,
// because the parser names the start of the enclosing block, or no line at all.
func faultyLine(lines []string, reported int, complaint string) int {
	if strings.Contains(complaint, "depth") {
		return reported
	}
	if i := slices.IndexFunc(lines, func(line string) bool { return !utf8.ValidString(line) }); i >= 0 && strings.Contains(complaint, "UTF-") {
		return i + 1
	}
	suffix := ""
	if strings.Contains(complaint, "','") {
		suffix = "\n," // This makes text that is only cut short fail with a different error.
	}
	candidates := max(len(lines)-reported+1, 0)
	found := sort.Search(candidates, func(i int) bool {
		_, err := decode(strings.Join(lines[:reported+i], "") + suffix)
		if err == nil {
			return false
		}
		_, drawn := splitError(err)
		return drawn == complaint
	})
	if found == candidates {
		return reported
	}
	return reported + found
}
