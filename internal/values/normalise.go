package values

import (
	"cmp"
	"regexp"
)

// portableScalar matches the booleans and numbers that YAML 1.1 and 1.2 read the same way.
var portableScalar = regexp.MustCompile(`^((?i:true|false)|-?(0|[1-9]\d*)(\.\d+)?)$`)

// portableKey matches the keys that Helm reads as a boolean or a number, and then spells as they were.
var portableKey = regexp.MustCompile(`^(true|false|0|[1-9]\d{0,8})$`)

// Normalise rewrites what another YAML reader, or one without the schema, would read differently:
// scalars such as 1.40 for a string or "3" for an integer, keys such as no, and unusual merge keys.
func (d *Document) Normalise(types Types) error {
	return d.atomically("", func() error {
		d.trimBlankLines()
		return cmp.Or(d.closeBlockScalar(), d.flattenUnportableMerges(), d.retypeScalars(types), d.quoteKeys())
	})
}

func (d *Document) flattenUnportableMerges() error {
	for e := range d.root.written() {
		if e.value.hasUnportableMerges() {
			// A merge key's value may hold an anchor, which goes with it.
			return d.expandAndFlatten(everyAnchor, (*node).hasUnportableMerges)
		}
	}
	return nil
}

func (d *Document) retypeScalars(types Types) error {
	if len(d.ambiguousScalars(types)) == 0 {
		return nil
	}
	// One anchored scalar may be a string here and a number there.
	if err := d.expand(everyAnchor); err != nil {
		return err
	}
	return d.change(func(e *editor) {
		for old, value := range d.ambiguousScalars(types) {
			e.replace(old, &entry{value: value})
		}
	})
}

func (d *Document) quoteKeys() error {
	quoted := map[string]bool{}
	for field := range d.root.written() {
		if field.key != nil && field.key.resolved().typed {
			quoted[field.key.value] = true
		}
	}
	return d.change(func(e *editor) {
		for field := range d.root.written() {
			key := field.key
			if key == nil || field.isMerge() || !isMisreadKey(key, quoted[key.value]) {
				continue
			}
			text := quote(key.value)
			if key.anchor != "" {
				text = "&" + key.anchor + " " + text
			}
			e.splice(key.start, key.end, text)
		}
	})
}

func isMisreadKey(key *node, isQuotedElsewhere bool) bool {
	if key.resolved().typed {
		return false
	}
	if portableKey.MatchString(key.value) {
		// If a merge key brings 80 and "80" into one map, Helm keeps either at random.
		return isQuotedElsewhere
	}
	return key.isAmbiguous() || nullWords[key.value] || notString.MatchString(key.value)
}

func (d *Document) ambiguousScalars(types Types) map[*entry]*node {
	misread := map[*entry]*node{}
	for path, e := range d.all() {
		n := e.value.resolved()
		if !n.isScalar() || n.isNull() {
			continue
		}
		var want Type
		if n.isAmbiguous() {
			want = types.TypeAt(path)
		}
		switch value := n.read(want).(type) {
		case string:
			_, isNumber := parseNumber(value)
			_, isBoolean := booleanWords[value]
			if !n.typed && (isNumber || isBoolean || notString.MatchString(value)) {
				misread[e] = nodeOf(value)
			}
		default:
			if want != 0 && (n.typed || !portableScalar.MatchString(n.value)) {
				misread[e] = nodeOf(value)
			}
		}
	}
	return misread
}
