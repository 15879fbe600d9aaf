package plan

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

// keepRawInput puts input that could not be parsed into Spec, without secrets, so that the user can correct it.
func (b *builder) keepRawInput() {
	var texts []string
	size := 0
	for _, source := range b.sources() {
		size += len(source.Bytes)
		if size <= values.MaxBytes {
			texts = append(texts, b.scrub(source, cluster.InValues))
		}
	}
	for i := range max(len(texts)-1, 0) {
		texts[i] = strings.TrimSuffix(texts[i], "\n") + "\n"
	}
	b.Spec.Values = strings.Join(texts, "---\n")
	b.Spec.Options = b.scrub(values.Source{Name: OptionsSource, Bytes: []byte(b.in.Spec.Options)}, cluster.InOptions)
}

var (
	// anyKey matches what may be a key, in block or flow style, commented out, or in JSON within a string.
	anyKey     = regexp.MustCompile(`(?:\\n)?([\w./-]+)\\?["']?[ \t]*[:=]`)
	word       = regexp.MustCompile(`[\w.-]+`)
	secretKind = regexp.MustCompile(`kind\\?"?:\s*\\?["']?Secret\b`)
	// noValue matches the rest of a line that holds no more than what introduces a value.
	noValue = regexp.MustCompile(`^\s*(?:(?:[|>][-+\d]*|""|''|\{\}|true|false|null),?\s*)?$`)
)

// openKey is a key that the lines below may belong to.
type openKey struct {
	key    string
	column int
	secret bool
}

// scrubber removes secrets from text that may not be valid YAML. It judges each
// line by patterns, and errs towards removing too much. Line numbers stay the same, so problems still point at them.
type scrubber struct {
	isSecret func(keys []string) bool
	open     []openKey
	inPEM    bool
	// name is the value of the last key "name", which in a list of variables says what "value" holds.
	name string
}

func (b *builder) scrub(source values.Source, in cluster.InputPart) string {
	if len(source.Bytes) > values.MaxBytes {
		return ""
	}
	text := strings.ToValidUTF8(strings.ReplaceAll(source.Text(), "\x00", ""), "\ufffd")
	if strings.Count(text, ":")+strings.Count(text, "=") > maxScrubbedKeys {
		const message = "the text was not kept, as it is too long to be searched for secrets line by line"
		b.report(cluster.Problems{{In: in, Source: source.Name, Severity: cluster.Notice, Message: message}})
		return ""
	}
	holdsSecret := secretKind.MatchString(text)
	s := scrubber{isSecret: func(keys []string) bool {
		if last := len(keys) - 1; holdsSecret && last > 0 && (keys[last-1] == "data" && keys[last] != "values" || keys[last-1] == "stringData") {
			return true
		}
		return b.secretRules(in).mayBeSecret(keys)
	}}
	lines := strings.Split(text, "\n")
	var problems cluster.Problems
	for i, line := range lines {
		previous := i > 0 && lines[i-1] == "" && len(problems) > 0
		lines[i] = s.line(line)
		if lines[i] != line && (lines[i] != "" || !previous) {
			const message = "what looks like a secret was removed from this line"
			problems = append(problems, cluster.Problem{In: in, Source: source.Name, Line: i + 1, Severity: cluster.Notice, Message: message})
		}
	}
	b.report(problems)
	return strings.Join(lines, "\n")
}

// mayBeSecret reports whether nested keys may lead to a secret. List indexes are unknown, and the values may start at any key.
func (s secretRules) mayBeSecret(keys []string) bool {
	if hasSecretName(join("", keys)) {
		return true
	}
	var search func(at cluster.Path, keys []string) bool
	search = func(at cluster.Path, keys []string) bool {
		at = at.Key(keys[0])
		if len(keys) == 1 {
			return s.declares(at)
		}
		var holds values.Type
		if s.schema != nil {
			holds = s.schema.TypeAt(at)
		}
		if holds == 0 { // The schema knows of no list from here on.
			return s.declares(join(at, keys[1:]))
		}
		return search(at, keys[1:]) || holds&values.List != 0 && search(at.Index(0), keys[1:])
	}
	for i := range keys {
		if search("", keys[i:]) {
			return true
		}
	}
	return false
}

func join(path cluster.Path, keys []string) cluster.Path {
	for _, key := range keys {
		path = path.Key(key)
	}
	return path
}

// These bound the work on a text, and on each of its keys.
const (
	maxScrubbedKeys = 10_000
	maxOpenKeys     = 12
)

func (s *scrubber) line(line string) string {
	column := len(line) - len(strings.TrimLeft(line, " \t\u00a0-#"))
	if s.inPEM {
		s.inPEM = !strings.Contains(line, "-----END") && !strings.Contains(line, ": ")
		if !strings.Contains(line, ": ") {
			return ""
		}
	}
	if strings.TrimSpace(line) == "" {
		return line
	}
	s.open = slices.DeleteFunc(s.open, func(above openKey) bool { return above.column >= column })
	if len(s.open) > 0 && s.open[len(s.open)-1].secret {
		return ""
	}
	end := len(line)
	if at := secretContent.FindStringIndex(line); at != nil {
		end, s.inPEM = at[0], line[at[0]] == '-' && !strings.Contains(line, "-----END")
	}
	for _, at := range anyKey.FindAllStringSubmatchIndex(line[:end], -1) {
		key := line[at[2]:at[3]]
		switch key {
		case "name":
			s.name = word.FindString(line[at[1]:])
		case "value":
			key = cmp.Or(s.name, key)
		}
		s.open = append(s.open[max(len(s.open)-maxOpenKeys, 0):], openKey{key: key, column: column})
		keys := make([]string, len(s.open))
		for i, above := range s.open {
			keys[i] = above.key
		}
		if !s.isSecret(keys) {
			continue
		}
		s.open[len(s.open)-1].secret = true
		if !noValue.MatchString(line[at[1]:]) {
			end = at[1]
		}
		break
	}
	return line[:end]
}
