package values

import (
	"regexp"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
)

var (
	// placeholder matches what envsubst, clusterctl and Flux fill in, with its dollars, name and default. They leave $${NAME} alone.
	placeholder = regexp.MustCompile(`(\$+)\{([A-Za-z_]\w*)(:?[-=?+][^}]*)?\}`)
	// requestVariable matches the names that GitOps templates give to what a request decides.
	requestVariable = regexp.MustCompile(`(?i)cluster|organi[sz]ation|(^|_)(org|release)(_|$)`)
	// scriptKey matches the keys under which ${NAME} is likely to be a shell's variable.
	scriptKey   = regexp.MustCompile(`(?i)(commands?|cmds?|scripts?|userdata|contents?)$|^(args|exec.*)$`)
	curlyQuoted = regexp.MustCompile(`^[“„‘].*[”“’]$`)
	// swallowedKey matches a key and value that YAML reads as one string, because the space between them is not an ordinary one.
	swallowedKey = regexp.MustCompile(`^[\w./-]+:[` + oddSpaces + `]`)
	octal        = regexp.MustCompile(`^0+[1-7][0-7]+$`)
)

// Lint reports what is valid YAML but hardly what the writer meant: a ${PLACEHOLDER} that was
// never filled in, curly quotes, an odd space after a colon, a number that is octal, and the Ambiguities.
// Scripts and other text of several lines may hold anything. Without types, it reports only what blocks.
func (d *Document) Lint(types Types) cluster.Problems {
	problems := d.Ambiguities()
	seen := map[*entry]bool{}
	for path, e := range d.all() {
		if seen[e] {
			continue
		}
		seen[e] = true
		n, before := e.value, len(problems)
		name, leftOver := placeholderIn(e.key, nil)
		if !leftOver && !inScript(path) {
			if inValue, certain := placeholderIn(n, e.key); inValue != "" {
				name, leftOver = inValue, certain
			}
		}
		switch {
		case leftOver:
			problems.Add(path, "still holds the placeholder ${%s}: replace it with a value", name)
		case name != "" && types != nil:
			problems.Note(path, "holds ${%s}, which is passed on as it is written", name)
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

// placeholderIn returns the name of a ${variable} in a scalar, and whether it was surely meant to be filled in before now.
// Others, such as the one in node-${hostname}, may be for the program that reads the value.
func placeholderIn(n, key *node) (name string, leftOver bool) {
	if n == nil || !n.isScalar() || !strings.Contains(n.value, "${") || strings.Contains(strings.TrimSpace(n.value), "\n") {
		return "", false
	}
	for _, parts := range placeholder.FindAllStringSubmatch(n.value, -1) {
		if parts[1] != "$" {
			continue
		}
		name = parts[2]
		hasDefault := strings.HasPrefix(parts[3], ":") || strings.HasPrefix(parts[3], "=")
		namesItsKey := key != nil && parts[0] == n.value && strings.HasSuffix("_"+strings.ToLower(name), "_"+strings.ToLower(key.value))
		if name == strings.ToUpper(name) || hasDefault || namesItsKey || requestVariable.MatchString(name) {
			return name, true
		}
	}
	return name, false
}

func inScript(path cluster.Path) bool {
	segments := slices.DeleteFunc(path.Segments(), func(segment cluster.PathSegment) bool { return segment.IsIndex })
	return len(segments) > 0 && scriptKey.MatchString(segments[len(segments)-1].Key)
}
