package observe

import (
	"cmp"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// shelve keeps the objects of a catalog kind in order, so that a change does not have them sorted again.
func (w *watch) shelve(e event) {
	at, found := slices.BinarySearchFunc(w.shelf, e.item.ref, func(object *driver.Object, ref cluster.Ref) int {
		return cmp.Or(cmp.Compare(object.GetNamespace(), ref.Namespace), cmp.Compare(object.GetName(), ref.Name))
	})
	if found {
		w.shelf = slices.Delete(w.shelf, at, at+1)
	}
	if !e.gone {
		w.shelf = slices.Insert(w.shelf, at, e.item.object())
	}
}

func (o *Observer) catalog() *driver.Snapshot {
	snapshot := &driver.Snapshot{Known: true, Versions: map[driver.GroupKind][]string{}, Objects: map[driver.GroupKind][]*driver.Object{}}
	for kind, served := range o.api {
		snapshot.Versions[kind] = served.Versions
	}
	for kind, w := range o.watches {
		if len(w.shelf) > 0 {
			snapshot.Objects[kind] = slices.Clone(w.shelf)
		}
	}
	return snapshot
}
