package values

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
	kubejson "k8s.io/apimachinery/pkg/util/json"
)

// Marshal writes data as YAML that readers of versions 1.1 and 1.2 agree on. Keys are
// sorted, but a manifest starts with apiVersion, kind and metadata.
func Marshal(v any) string { return writer{}.block(nodeOf(v)) + "\n" }

var manifestOrder = map[string]int{"apiVersion": -3, "kind": -2, "metadata": -1}

func nodeOf(v any) *node {
	switch v := v.(type) {
	case nil, bool, int64, float64:
		return &node{kind: yaml.ScalarNode, value: formatScalar(v)}
	case string:
		return &node{kind: yaml.ScalarNode, value: strings.ToValidUTF8(v, "\ufffd"), typed: true}
	case []any:
		entries := make([]*entry, len(v))
		for i, item := range v {
			entries[i] = &entry{value: nodeOf(item)}
		}
		return collection(yaml.SequenceNode, entries...)
	case map[string]any:
		keys := slices.Sorted(maps.Keys(v))
		if v["apiVersion"] != nil && v["kind"] != nil {
			slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(manifestOrder[a], manifestOrder[b]) })
		}
		entries := make([]*entry, len(keys))
		for i, key := range keys {
			entries[i] = &entry{key: nodeOf(key), value: nodeOf(v[key])}
		}
		return collection(yaml.MappingNode, entries...)
	}
	var data any
	encoded, err := json.Marshal(v)
	if err == nil {
		err = kubejson.Unmarshal(encoded, &data)
	}
	if err != nil {
		panic(fmt.Sprintf("values: a %T is not data", v))
	}
	return nodeOf(data)
}

// writer formats nodes as YAML, with their aliases expanded.
type writer struct {
	// conservative is the fallback: it uses neither the user's own text nor block scalars, whose meaning depends on indentation.
	conservative bool
	json         bool
}

// block formats a node from column 0, without a final line break.
func (w writer) block(n *node) string {
	n = n.resolved()
	switch {
	case n.verbatim != "" && !w.conservative:
		return n.verbatim
	case len(n.fields) > 0:
		lines := make([]string, len(n.fields))
		for i, e := range n.fields {
			lines[i] = w.entry(e)
		}
		return strings.Join(lines, "\n")
	case !n.isScalar():
		return w.flow(n)
	case w.conservative || !fitsLiteral(n.value):
		return w.scalar(n, false)
	}
	body, kept := strings.CutSuffix(n.value, "\n")
	if kept {
		return "|\n" + indent(body, 2)
	}
	return "|-\n" + indent(body, 2)
}

func (w writer) entry(e *entry) string {
	lead := "-"
	if e.key != nil {
		lead = w.key(e.key, false) + ":"
	}
	head, tail := w.value(e.value, e.key == nil)
	if head != "" {
		lead += " "
	}
	return lead + head + e.value.comment + tail
}

// value formats what follows a colon or dash at column 0: the rest of that line, and the lines below.
func (w writer) value(n *node, besideDash bool) (head, tail string) {
	text := w.block(n)
	if len(n.resolved().fields) > 0 {
		text = indent(text, 2)
		if !besideDash || strings.HasPrefix(text, "  #") {
			return "", "\n" + text
		}
		text = strings.TrimPrefix(text, "  ")
	}
	end := lineEnd(text, 0)
	return text[:end], text[end:]
}

func (w writer) flow(n *node) string {
	n = n.resolved()
	if n.isScalar() {
		return w.scalar(n, true)
	}
	if n.isMap() {
		return "{" + w.flowEntries(n.fields, ", ") + "}"
	}
	return "[" + w.flowEntries(n.fields, ", ") + "]"
}

func (w writer) flowEntries(entries []*entry, separator string) string {
	parts := make([]string, len(entries))
	for i, e := range entries {
		parts[i] = w.flow(e.value)
		if e.key != nil {
			parts[i] = w.key(e.key, true) + ": " + parts[i]
		}
	}
	return strings.Join(parts, separator)
}

func (w writer) key(n *node, inFlow bool) string { return w.scalar(nodeOf(n.value), inFlow) }

func (w writer) scalar(n *node, inFlow bool) string {
	_, isString := n.read(0).(string)
	switch {
	case n.isNull():
		return "null"
	case !n.typed && !isString:
		return n.value
	case w.json, n.style == yaml.DoubleQuotedStyle, strings.ContainsFunc(n.value, needsEscape):
	case n.style == yaml.SingleQuotedStyle:
		return "'" + strings.ReplaceAll(n.value, "'", "''") + "'"
	case fitsPlain(n.value) && (!inFlow || !strings.ContainsAny(n.value, ",[]{}?:")):
		return n.value
	}
	return quote(n.value)
}

// notString matches text that some YAML parser would read as a number, a time or a special key.
var notString = regexp.MustCompile(`^(?i:[-+]?(0x[\da-f_]+|0o[0-7_]+|0b[01_]+|[\d_]*\.?[\d_]*(e[-+]?[\d_]+)?|` +
	`\d[\d_]*(:[0-5]?\d)+(\.[\d_]*)?|\.inf|\.nan)|\d{4}-\d\d?-\d\d?([t ].*)?|<<|=)$`)

func fitsPlain(text string) bool {
	_, isBoolean := booleanWords[text]
	_, isNumber := parseNumber(text)
	if isBoolean || isNumber || nullWords[text] || text != strings.TrimSpace(text) {
		return false
	}
	first := text[:1]
	return !strings.ContainsAny(first, "-?:,[]{}#&*!|>'\"%@`") && !strings.HasPrefix(text, "...") &&
		!strings.HasSuffix(text, ":") && !strings.Contains(text, ": ") && !strings.Contains(text, " #") &&
		(!strings.ContainsAny(first, "+.0123456789<=") || !notString.MatchString(text))
}

func fitsLiteral(text string) bool {
	content := strings.TrimSuffix(text, "\n")
	first := strings.TrimLeft(content, "\n")
	return strings.Contains(text, "\n") && first != "" && first[0] != ' ' && first[0] != '\t' &&
		strings.TrimSpace(content[lineStart(content, len(content)):]) != "" &&
		!strings.ContainsFunc(text, needsEscapeInBlock)
}

// needsEscapeInBlock is narrower than needsEscape, since one escape puts all of a text on one line. It picks what
// YAML forbids or reads as a line break, and what would reorder the text that a reviewer sees.
func needsEscapeInBlock(r rune) bool {
	switch r {
	case '\n', '\t', '\u200e', '\u200f':
		return false
	case '\ufeff', '\ufffe', '\uffff':
		return true
	}
	return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

func needsEscape(r rune) bool { return r <= 0xffff && !unicode.IsPrint(r) }

// quote formats a string in the double quotes that YAML and JSON share.
func quote(text string) string {
	quoted := []byte{'"'}
	for _, r := range text {
		if i := strings.IndexRune("\"\\\n\r\t", r); i >= 0 {
			quoted = append(quoted, '\\', `"\nrt`[i])
		} else if needsEscape(r) {
			quoted = fmt.Appendf(quoted, `\u%04x`, r)
		} else {
			quoted = append(quoted, string(r)...)
		}
	}
	return string(append(quoted, '"'))
}
