package values

import (
	"regexp"

	"slipway.dev/slipway/internal/cluster"
)

// universal matches the booleans and numbers that every reader takes alike.
var universal = regexp.MustCompile(`^((?i:true|false)|-?(0|[1-9]\d*)(\.\d+)?)$`)

// NormaliseScalars respells the scalars that Data(types) reads differently from how they look, such as
// 1.40 for a string or "3" for an integer, so that a reader without the schema agrees.
func (d *Document) NormaliseScalars(types Types) error {
	return d.atomically("", func() error {
		if len(d.misread(types)) == 0 {
			return nil
		}
		// One anchored scalar may be a string here and a number there.
		if err := d.expand(everyAnchor); err != nil {
			return err
		}
		return d.change(func(e *editor) {
			for old, value := range d.misread(types) {
				e.replace(old, &entry{value: value})
			}
		})
	})
}

func (d *Document) misread(types Types) map[*entry]*node {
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
			if want != 0 && (n.typed || !universal.MatchString(n.value)) {
				misread[e] = nodeOf(value)
			}
		}
	}
	return misread
}

// Erase removes the scalars that doomed picks from all of the text: where they
// are written, and wherever an alias repeats them. It returns the paths that were picked.
func (d *Document) Erase(doomed func(path cluster.Path, text string) bool) ([]cluster.Path, error) {
	var paths []cluster.Path
	erased := map[*node]bool{}
	for path, e := range d.all() {
		if n := e.value.resolved(); n.isScalar() && !n.isNull() && doomed(path, n.value) {
			paths, erased[n] = append(paths, path), true
		}
	}
	if len(paths) == 0 {
		return nil, nil
	}
	err := d.removeWhere(func(e *entry) bool { return erased[e.value.resolved()] })
	if err != nil {
		return paths, err
	}
	// A key that overrode a merged one has laid that one bare.
	for _, path := range paths {
		if e := d.find(path); e != nil && e.key != nil && e.value.resolved().isScalar() && doomed(path, d.Scalar(path)) {
			_, err = d.Erase(doomed)
			break
		}
	}
	return paths, err
}

// DeleteAll removes many values in one pass. Aliases are written out first, so that no other place changes.
func (d *Document) DeleteAll(paths []cluster.Path) error {
	return d.atomically("", func() error {
		if err := d.expand(everyAnchor); err != nil {
			return err
		}
		doomed := map[*entry]bool{}
		for _, path := range paths {
			doomed[d.find(path)] = true
		}
		return d.removeWhere(func(e *entry) bool { return doomed[e] })
	})
}

func (d *Document) removeWhere(doomed func(*entry) bool) error {
	return d.change(func(e *editor) {
		for holder := range d.top.written() {
			e.remove(holder, doomed)
		}
	})
}
