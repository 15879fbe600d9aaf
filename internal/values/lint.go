package values

import (
	"regexp"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
)

var (
	// placeholder matches what envsubst, clusterctl and Flux fill in. They leave $${NAME} alone.
	placeholder = regexp.MustCompile(`(?:^|[^$])(\$\{[A-Za-z_]\w*)(?::?[-=?+][^}]*)?\}`)
	// scriptKey matches the keys under which ${NAME} is likely to be a shell's variable.
	scriptKey   = regexp.MustCompile(`(?i)(commands?|cmds?|scripts?|userdata|contents?)$|^(args|exec.*)$`)
	curlyQuoted = regexp.MustCompile(`^[“„‘].*[”“’]$`)
	// swallowedKey matches a key and value that YAML reads as one string, because the space between them is not an ordinary one.
	swallowedKey = regexp.MustCompile(`^[\w./-]+:[` + oddSpaces + `]`)
	octal        = regexp.MustCompile(`^0+[1-7][0-7]+$`)
)

// Lint reports what is valid YAML but hardly what the writer meant: a ${PLACEHOLDER} that was
// never filled in, curly quotes, an odd space after a colon, a number that is octal.
// Scripts and other text of several lines may hold anything.
func (d *Document) Lint(types Types) cluster.Problems {
	var problems cluster.Problems
	seen := map[*entry]bool{}
	for path, e := range d.all() {
		if seen[e] {
			continue
		}
		seen[e] = true
		n, before := e.value, len(problems)
		name := placeholderIn(e.key)
		if name == "" {
			name = placeholderIn(n)
			if name != "" && inScript(path) {
				continue
			}
		}
		switch {
		case name != "":
			problems.Add(path, "still holds the placeholder %s}: replace it with a value", name)
		case n.typed || !n.isScalar():
		case curlyQuoted.MatchString(n.value):
			problems.Add(path, "is in curly quotes, which YAML takes as part of the text: use straight ones")
		case swallowedKey.MatchString(n.value):
			problems.Add(path, "holds a key with a non-breaking or invisible space after its colon: use an ordinary space")
		case octal.MatchString(n.value) && types != nil:
			if number, ok := n.read(types.TypeAt(path)).(int64); ok {
				problems.Warn(path, "starts with a zero, so it is read as octal, which is %d", number)
			}
		}
		if len(problems) > before {
			problems[before].Source, problems[before].Line = d.Locate(path)
		}
	}
	return problems
}

func placeholderIn(n *node) string {
	if n == nil || !n.isScalar() || !strings.Contains(n.value, "${") || strings.Contains(strings.TrimSpace(n.value), "\n") {
		return ""
	}
	if parts := placeholder.FindStringSubmatch(n.value); parts != nil {
		return parts[1]
	}
	return ""
}

func inScript(path cluster.Path) bool {
	segments := slices.DeleteFunc(path.Segments(), func(segment cluster.PathSegment) bool { return segment.IsIndex })
	return len(segments) > 0 && scriptKey.MatchString(segments[len(segments)-1].Key)
}
