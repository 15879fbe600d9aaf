package values

import (
	"slipway.dev/slipway/internal/cluster"
)

// Erase removes every scalar that a function picks, such as a secret: both where they
// are written, and wherever an alias repeats them. It returns the paths that were picked.
func (d *Document) Erase(unwanted func(path cluster.Path, text string) bool) ([]cluster.Path, error) {
	var paths []cluster.Path
	erased := map[*node]bool{}
	for path, e := range d.all() {
		if n := e.value.resolved(); n.isScalar() && !n.isNull() && unwanted(path, n.value) {
			paths = append(paths, path)
			erased[n] = true
		}
	}
	if len(paths) == 0 {
		return nil, nil
	}
	err := d.removeWhere(func(e *entry) bool { return erased[e.value.resolved()] })
	if err != nil {
		return paths, err
	}
	// Removing a key can uncover the same key from a merge key (<<), which has to go too.
	for _, path := range paths {
		if e := d.find(path); e != nil && e.key != nil && e.value.resolved().isScalar() && unwanted(path, d.Scalar(path)) {
			_, err = d.Erase(unwanted)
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
		unwanted := map[*entry]bool{}
		for _, path := range paths {
			unwanted[d.find(path)] = true
		}
		return d.removeWhere(func(e *entry) bool { return unwanted[e] })
	})
}

func (d *Document) removeWhere(unwanted func(*entry) bool) error {
	return d.change(func(e *editor) {
		for holder := range d.root.written() {
			e.remove(holder, unwanted)
		}
	})
}
