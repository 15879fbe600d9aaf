package schema

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
)

// describePattern explains a regular expression in words if it is simple enough, and otherwise quotes it.
func describePattern(pattern *regexp.Regexp, sample string) string {
	if pattern.String() == `\S` {
		return "must not be blank"
	}
	if words, ok := explainPattern(pattern.String()); ok {
		return "must be " + words
	}
	if sample != "" {
		return fmt.Sprintf("must look like %s (pattern %s)", sample, pattern)
	}
	return "must match the pattern " + pattern.String()
}

// A run is a number of characters from one set. A max of -1 is no limit.
type run struct {
	set      string
	min, max int
}

// explainPattern explains patterns of one repeated character class, with an optional narrower class first or last.
func explainPattern(pattern string) (string, bool) {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return "", false
	}
	if parsed.Op != syntax.OpConcat {
		return "", false
	}
	parts := parsed.Sub
	if parts[0].Op != syntax.OpBeginText || parts[len(parts)-1].Op != syntax.OpEndText {
		return "", false
	}
	runs, shortest, ok := readRuns(parts[1 : len(parts)-1])
	if !ok || len(runs) == 0 {
		return "", false
	}
	var first, last run
	if len(runs) > 1 && runs[0].single() {
		first, runs = runs[0], runs[1:]
	}
	if len(runs) == 2 && runs[1].single() {
		last, runs = runs[1], runs[:1]
	}
	body := runs[0]
	if len(runs) != 1 || !within(first.set, body.set) || !within(last.set, body.set) {
		return "", false
	}
	if body.max >= 0 {
		body.max += first.max + last.max
	}
	words := amount(shortest, body.max) + nameSet(body.set, true)
	switch {
	case first.set != "" && first.set == last.set:
		words += ", starting and ending with " + nameSet(first.set, false)
	case first.set != "" && last.set != "":
		words += ", starting with " + nameSet(first.set, false) + " and ending with " + nameSet(last.set, false)
	case first.set != "":
		words += ", starting with " + nameSet(first.set, false)
	case last.set != "":
		words += ", ending with " + nameSet(last.set, false)
	}
	return words, true
}

func (r run) single() bool { return r.min == 1 && r.max == 1 }

func readRuns(parts []*syntax.Regexp) (runs []run, shortest int, ok bool) {
	for i, part := range parts {
		r := run{min: 1, max: 1}
		switch part.Op {
		case syntax.OpStar:
			r, part = run{min: 0, max: -1}, part.Sub[0]
		case syntax.OpPlus:
			r, part = run{min: 1, max: -1}, part.Sub[0]
		case syntax.OpRepeat:
			r, part = run{min: part.Min, max: part.Max}, part.Sub[0]
		case syntax.OpQuest:
			// The optional tail of a DNS label: a(b*c)?
			tail := part.Sub[0]
			if tail.Op == syntax.OpCapture {
				tail = tail.Sub[0]
			}
			if i != 1 || len(parts) != 2 || tail.Op != syntax.OpConcat {
				return nil, 0, false
			}
			rest, length, ok := readRuns(tail.Sub)
			return append(runs, rest...), shortest, ok && length == 1 && runs[0].single()
		}
		if part.Op != syntax.OpCharClass || part.Rune[0] < ' ' || part.Rune[len(part.Rune)-1] > '~' {
			return nil, 0, false
		}
		var set []rune
		for j := 0; j < len(part.Rune); j += 2 {
			for c := part.Rune[j]; c <= part.Rune[j+1]; c++ {
				set = append(set, c)
			}
		}
		r.set = string(set)
		runs, shortest = append(runs, r), shortest+r.min
	}
	return runs, shortest, true
}

func within(set, wider string) bool { return strings.Trim(set, wider) == "" }

func amount(least, most int) string {
	switch {
	case least == most:
		return fmt.Sprintf("%d ", least)
	case most < 0 && least <= 1:
		return "made of "
	case most < 0:
		return fmt.Sprintf("at least %d ", least)
	case least == 0:
		return fmt.Sprintf("at most %d ", most)
	}
	return fmt.Sprintf("%d to %d ", least, most)
}

const (
	lower = "abcdefghijklmnopqrstuvwxyz"
	upper = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

var setNames = []struct{ set, one, many string }{
	{lower + upper, "letter", "letters"},
	{lower, "lower-case letter", "lower-case letters"},
	{upper, "capital letter", "capital letters"},
	{"0123456789abcdefABCDEF", "hexadecimal digit", "hexadecimal digits"},
	{"0123456789", "digit", "digits"},
	{" ", "space", "spaces"},
	{".", "dot", "dots"},
	{"/", "slash", "slashes"},
	{"-", "dash", "dashes"},
	{"_", "underscore", "underscores"},
}

func nameSet(set string, plural bool) string {
	var names []string
	for _, known := range setNames {
		if !within(known.set, set) {
			continue
		}
		for _, c := range known.set {
			set = strings.ReplaceAll(set, string(c), "")
		}
		if plural {
			names = append(names, known.many)
		} else {
			names = append(names, known.one)
		}
	}
	if set != "" {
		names = append(names, "any of "+set)
	}
	switch {
	case plural || strings.HasPrefix(names[0], "any of"):
		return list(names, "or")
	case names[0] == "underscore":
		return "an " + list(names, "or")
	}
	return "a " + list(names, "or")
}
