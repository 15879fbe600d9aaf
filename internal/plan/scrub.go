package plan

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

var (
	// anyKey matches what may be a key, in block or flow style, commented out, or in JSON within a string.
	anyKey     = regexp.MustCompile(`(?:\\n)?([\w./-]+)\\?["']?[ \t]*[:=]`)
	word       = regexp.MustCompile(`[\w.-]+`)
	secretKind = regexp.MustCompile(`kind\\?"?:\s*\\?["']?Secret\b`)
	// noValue matches the rest of a line that holds no value, or none that could be a secret.
	noValue = regexp.MustCompile(`^\s*(?:(?:[|>][-+\d]*|""|''|\{\}|\[\]|~|\{\{[^{}]*\}\}|(?i:true|false|null)),?\s*)?$`)
	// nestedKey matches a line that is a key of a block map.
	nestedKey = regexp.MustCompile(`^[\s-]*[\w./-]+:(\s|$)`)
	// secretReference matches the keys beside which secretKey only names a key of a Secret.
	secretReference = regexp.MustCompile(`^[\s-]*(secretName|remoteRef):`)
	documentStart   = regexp.MustCompile(`^---\s*(#.*)?$`)
)

// maxOpenKeys bounds the work on each key.
const maxOpenKeys = 12

// scrubRules say what is a secret in text that may not be valid YAML. Each line is judged by patterns. They follow those
// for a parsed document where a line shows enough, and otherwise err towards removing too much.
type scrubRules struct {
	templates []secretRules
	// settingsInSecrets is explained at driver.Info.
	settingsInSecrets []string
	// cleared are lines that look like secrets, and are known to be none.
	cleared sets.Set[string]
}

// clearLinesOf keeps the lines of a text that is known to hold no secret.
func (r *scrubRules) clearLinesOf(text string) {
	if strings.Count(text, ":") > maxScrubbedKeys {
		return
	}
	lines := strings.Split(text, "\n")
	scrubbed, _ := r.scrub(text)
	r.cleared = sets.New[string]()
	for i, line := range strings.Split(scrubbed, "\n") {
		if line != lines[i] {
			r.cleared.Insert(strings.TrimSpace(lines[i]))
		}
	}
}

// scrub returns the text without its secrets, and the first line of each. Line numbers stay the same, so problems still point at them.
func (r *scrubRules) scrub(text string) (scrubbed string, changed []int) {
	lines := strings.Split(text, "\n")
	kept := make([]string, len(lines))
	for start := 0; start < len(lines); {
		end := len(lines)
		if length := slices.IndexFunc(lines[start+1:], documentStart.MatchString); length >= 0 {
			end = start + 1 + length
		}
		s := scrubber{scrubRules: r, lines: lines[start:end]}
		s.inSecret = slices.ContainsFunc(s.lines, secretKind.MatchString)
		for i := start; i < end; i++ {
			kept[i] = s.scrubLine(i - start)
			if r.cleared.Has(strings.TrimSpace(lines[i])) {
				kept[i] = lines[i]
			}
			continuesRemoval := i > 0 && kept[i] == "" && kept[i-1] != lines[i-1]
			if kept[i] != lines[i] && !continuesRemoval {
				changed = append(changed, i+1)
			}
		}
		start = end
	}
	return strings.Join(kept, "\n"), changed
}

// openKey is a key that the lines below may belong to.
type openKey struct {
	key    string
	column int
	secret bool
	// mayBeMap is set if only its name makes the key a secret. The keys of a map below it are then judged by their own names.
	mayBeMap bool
}

// scrubber removes the secrets from one document.
type scrubber struct {
	*scrubRules
	lines []string
	// inSecret is set if the document is or holds a Secret.
	inSecret bool
	open     []openKey
	inPEM    bool
	// name is the value of the last key "name", which in a list of variables says what "value" holds.
	name       string
	nameColumn int
}

func columnOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t\u00a0-#")) }

func (s *scrubber) scrubLine(index int) string {
	line := s.lines[index]
	column := columnOf(line)
	if s.inPEM {
		s.inPEM = !strings.Contains(line, "-----END") && !strings.Contains(line, ": ")
		if !strings.Contains(line, ": ") {
			return ""
		}
	}
	if strings.TrimSpace(line) == "" {
		return line
	}
	// A value that is indented wrongly still belongs to its name.
	if content := line[column:]; column < s.nameColumn && !strings.Contains(line[:column], "#") && !strings.HasPrefix(content, "value") {
		s.name = ""
	}
	s.open = slices.DeleteFunc(s.open, func(above openKey) bool { return above.column >= column })
	if len(s.open) > 0 {
		if parent := s.open[len(s.open)-1]; parent.secret && (!parent.mayBeMap || !nestedKey.MatchString(line)) {
			return ""
		}
	}
	end := len(line)
	if at := secretContent.FindStringIndex(line); at != nil {
		end, s.inPEM = at[0], line[at[0]] == '-' && !strings.Contains(line, "-----END")
	}
	for _, at := range anyKey.FindAllStringSubmatchIndex(line[:end], -1) {
		key, rest := line[at[2]:at[3]], line[at[1]:]
		switch key {
		case "name":
			s.name, s.nameColumn = word.FindString(rest), column
		case "value":
			key = cmp.Or(s.name, key)
		}
		s.open = append(s.open[max(len(s.open)-maxOpenKeys, 0):], openKey{key: key, column: column})
		declared, named := s.judgeOpenKey(index)
		if !declared && !named {
			continue
		}
		last := &s.open[len(s.open)-1]
		last.secret, last.mayBeMap = true, !declared && strings.TrimSpace(rest) == ""
		if !noValue.MatchString(rest) {
			end = at[1]
		}
		break
	}
	return cutLine(line, end)
}

// cutLine drops the end of a line, and closes the quotes and brackets that were closed there, so that valid YAML stays valid.
func cutLine(line string, end int) string {
	if end == len(line) {
		return line
	}
	kept := line[:end] + strings.TrimSuffix(closersOf(line[:end]), closersOf(line))
	if strings.HasSuffix(line, ",") {
		kept += " ,"
	}
	return kept
}

// closersOf returns what closes the quotes and brackets that are open at the end of a line.
func closersOf(line string) (closers string) {
	previous := ':'
	for _, c := range line {
		inQuotes := strings.HasPrefix(closers, `"`) || strings.HasPrefix(closers, "'")
		switch opener := strings.IndexRune(`{["'`, c); {
		case strings.HasPrefix(closers, string(c)) && previous != '\\':
			closers = closers[1:]
		case opener >= 0 && !inQuotes && strings.ContainsRune(":-,{[", previous) && len(closers) < values.MaxDepth:
			closers = string(`}]"'`[opener]) + closers
		}
		if c != ' ' {
			previous = c
		}
	}
	return closers
}

// judgeOpenKey reports whether a template or a Secret declares the innermost open key a secret, and whether its name suggests one.
func (s *scrubber) judgeOpenKey(index int) (declared, named bool) {
	keys := make([]string, len(s.open))
	for i, above := range s.open {
		keys[i] = above.key
	}
	key := keys[len(keys)-1]
	if s.inSecret && len(keys) > 1 {
		parent := keys[len(keys)-2]
		holdsSettings := parent == "stringData" && slices.Contains(s.settingsInSecrets, key) && strings.Contains(s.lines[index], key+": |")
		isData := parent == "stringData" || parent == "data" && key != "values"
		if isData && !holdsSettings || key == "pullSecret" && slices.Contains(s.settingsInSecrets, parent) {
			return true, false
		}
	}
	if slices.ContainsFunc(s.templates, func(rules secretRules) bool { return rules.mayDeclare(keys) }) {
		return true, false
	}
	path := join("", keys)
	selectsCredential := slices.ContainsFunc(s.templates, func(rules secretRules) bool { return path.WithinAny(rules.selectors) })
	return false, hasSecretName(path) && !selectsCredential && (key != "secretKey" || !s.besideSecretReference(index))
}

// besideSecretReference reports whether one of the lines near a line, at its indentation, names a Secret.
func (s *scrubber) besideSecretReference(index int) bool {
	const reach = 4
	return slices.ContainsFunc(s.lines[max(index-reach, 0):min(index+reach+1, len(s.lines))], func(line string) bool {
		return secretReference.MatchString(line) && columnOf(line) == columnOf(s.lines[index])
	})
}

// mayDeclare reports whether nested keys may lead to a secret that the template declares.
// List indexes are unknown, and the values may start at any key.
func (s secretRules) mayDeclare(keys []string) bool {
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
