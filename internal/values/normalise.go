package values

import (
	"regexp"
)

// portableScalar matches the booleans and numbers that YAML 1.1 and 1.2 read the same way.
var portableScalar = regexp.MustCompile(`^((?i:true|false)|-?(0|[1-9]\d*)(\.\d+)?)$`)

// NormaliseScalars quotes or unquotes the scalars whose schema type differs from how they look, such as
// 1.40 for a string or "3" for an integer, so that a reader without the schema agrees.
func (d *Document) NormaliseScalars(types Types) error {
	return d.atomically("", func() error {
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
	})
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
			if !n.typed && (isNumber || isBoolean && want != 0 || notString.MatchString(value)) {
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
