package observe

import (
	"cmp"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// updateCatalog applies an event to the sorted objects of a catalog kind, without sorting them all again.
func (w *watch) updateCatalog(e event) {
	at, found := slices.BinarySearchFunc(w.catalogObjects, e.item.ref, func(object *driver.Object, ref cluster.Ref) int {
		return cmp.Or(cmp.Compare(object.GetNamespace(), ref.Namespace), cmp.Compare(object.GetName(), ref.Name))
	})
	if found {
		w.catalogObjects = slices.Delete(w.catalogObjects, at, at+1)
	}
	if !e.gone {
		w.catalogObjects = slices.Insert(w.catalogObjects, at, e.item.object())
	}
}

func (o *Observer) catalog() *driver.HubSnapshot {
	snapshot := &driver.HubSnapshot{Known: true, Versions: map[driver.GroupKind][]string{}, Objects: map[driver.GroupKind][]*driver.Object{}}
	for kind, served := range o.api {
		snapshot.Versions[kind] = served.Versions
	}
	for kind, w := range o.watches {
		if len(w.catalogObjects) > 0 {
			snapshot.Objects[kind] = slices.Clone(w.catalogObjects)
		}
	}
	return snapshot
}
