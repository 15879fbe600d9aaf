package plan_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// Two marks in generated text stand where Slipway differs from Helm on purpose, so that each can be given its own spelling.
const (
	// keyMark is around a key that Helm reads as typed only if it is in quotes.
	keyMark = "\x00"
	// headerMark is before the + or - of a block scalar's header.
	headerMark = "\x01"
)

var (
	plainKeys = []string{"a", "b", "c", "d", "e"}
	oddKeys   = []string{"no", "on", "y", "N", "Off", "1.30", "010", "0x1f", "1e3", "1_000", "80", "true", "null", "~", "2026-01-02", ".5"}
	scalars   = []string{
		"text", "two words", "1", "-7", "1.50", "1e3", "0x1f", "017", "1_000", "true", "no", "On", "y", "N", "null", "~", "2026-01-02", "12:30",
		`"1.40"`, `'no'`, `""`, `"a\tb"`, "!!str 5", `!!int "3"`, "node-a", "a\u00a0b", "\U0001F469\u200d\U0001F4BB", "[]", "{}",
	}
	blockLines = []string{"one", "two: 2", "# no comment", "- x", "a\u00a0b", "ends in spaces  "}
	header     = regexp.MustCompile(headerMark + `[+-]?([^` + headerMark + `]*)$`)
)

// yamlWriter writes random YAML as people do, with no help from the code under test.
type yamlWriter struct {
	*rand.Rand
	anchors, mapAnchors []string
	// plain asks for ordinary keys and a final line break, as in the defaults of a chart.
	plain, endsInBlock bool
}

func (w *yamlWriter) oneIn(n int) bool { return w.IntN(n) == 0 }

func (w *yamlWriter) pick(from ...string) string { return from[w.IntN(len(from))] }

// file returns a file with one root key, as it is typed and as it must be written for Helm to read the same.
func (w *yamlWriter) file(root string) (typed, forHelm string) {
	w.anchors, w.mapAnchors = nil, nil
	text := w.pick("", "# top\n", "---\n") + root + ":\n" + w.rarity() + w.fields("  ", 3)
	forHelm = text
	if !w.plain && w.oneIn(2) {
		text = strings.TrimSuffix(text, "\n")
		forHelm = text
		if w.endsInBlock {
			forHelm = header.ReplaceAllString(text, "-$1")
		}
	}
	return strings.NewReplacer(keyMark, "", headerMark, "").Replace(text), strings.NewReplacer(keyMark, `"`, headerMark, "").Replace(forHelm)
}

// rarity returns, now and then, fields with an unusual tag, key or merge key. Slipway must refuse them or agree with Helm.
func (w *yamlWriter) rarity() string {
	switch {
	case w.plain || !w.oneIn(6):
		return ""
	case w.oneIn(2):
		return "  ports: &ports {443: https, false: x}\n  merged:\n    " + w.pick("<<", "!!merge <<") + ": *ports\n"
	}
	return "  rare:\n    " + w.pick(
		`!!merge "<<": {a: 99}`, `! "<<": {a: 99}`, "!!binary YQ==: 99", "!!str 5: x", "a: ! 5", "a: !!foo true",
		"m: &m \"<<\"\n    *m : {a: 99}", "l: &l [{a: 1}, {b: 2}]\n    <<: *l",
	) + "\n"
}

func (w *yamlWriter) keys() (keys []string) {
	for range 1 + w.IntN(4) {
		key := w.pick(plainKeys...)
		if !w.plain && w.oneIn(4) {
			key = keyMark + w.pick(oddKeys...) + keyMark
		}
		if !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

func (w *yamlWriter) fields(margin string, depth int) string {
	var text strings.Builder
	for i, key := range w.keys() {
		for len(w.mapAnchors) > 0 && (i == 0 && w.oneIn(2) || w.oneIn(12)) {
			one, other := "*"+w.pick(w.mapAnchors...), "*"+w.pick(w.mapAnchors...)
			text.WriteString(margin + "<<: " + w.pick(one, one, "["+one+", "+other+"]", "{e: inline}") + "\n")
		}
		text.WriteString(w.pick("", "", "", margin+"# above\n") + margin + key + ":" + w.value(margin+"  ", depth))
	}
	return text.String()
}

// value returns what follows a colon or a dash, with its last line break.
func (w *yamlWriter) value(margin string, depth int) string {
	w.endsInBlock = false
	comment := w.pick("", "", " # beside")
	if len(w.anchors) > 0 && w.oneIn(8) {
		return " *" + w.pick(w.anchors...) + comment + "\n"
	}
	var text string
	isMap := false
	switch kind := w.IntN(5 + 2*depth); {
	case kind < 3:
		text = " " + w.pick(scalars...) + comment + "\n"
	case kind == 3:
		text = " " + w.pick("|", ">") + headerMark + w.pick("", "", "-", "+") + comment + "\n"
		for range 1 + w.IntN(3) {
			text += w.pick("", "", "\n") + margin + w.pick(blockLines...) + "\n"
		}
		w.endsInBlock = true
	case kind == 4:
		text = " " + w.flow(margin) + comment + "\n"
	case kind == 5:
		text = comment + "\n"
		for range 1 + w.IntN(3) {
			text += w.pick("", margin+"# item\n") + margin + "-" + w.value(margin+"  ", depth-1)
		}
	default:
		text, isMap = comment+"\n"+w.fields(margin, depth-1), true
	}
	if !w.oneIn(3) {
		return text
	}
	anchor := fmt.Sprint("x", len(w.anchors))
	w.anchors = append(w.anchors, anchor)
	if isMap {
		w.mapAnchors = append(w.mapAnchors, anchor)
	}
	return " &" + anchor + text
}

func (w *yamlWriter) flow(margin string) string {
	if w.oneIn(2) {
		return "[" + w.pick(scalars...) + w.pick(", ", ", # first\n"+margin) + w.pick(scalars...) + "]"
	}
	var fields []string
	for _, key := range w.keys() {
		fields = append(fields, key+": "+w.pick(scalars...))
	}
	if w.oneIn(3) {
		return "{\n" + margin + strings.Join(fields, ", # field\n"+margin) + " # last\n" + margin + "}"
	}
	return "{" + strings.Join(fields, ", ") + "}"
}
