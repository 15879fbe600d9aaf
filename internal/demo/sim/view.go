package sim

import (
	"context"
	"maps"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"
)

// A query selects objects by name, by kind, by label or by owner. Only the fields for that one way are set.
type query struct {
	kind            schema.GroupKind
	namespace, name string
	label, value    string
	owner           types.UID
}

func byName(object *Object) query {
	return query{kind: object.GroupVersionKind().GroupKind(), namespace: object.GetNamespace(), name: object.GetName()}
}

// queriesFor returns every query that selects the object.
func queriesFor(object *Object) []query {
	name := byName(object)
	queries := []query{name, {kind: name.kind}}
	for label, value := range object.GetLabels() {
		queries = append(queries, query{kind: name.kind, namespace: name.namespace, label: label, value: value})
	}
	for _, owner := range object.GetOwnerReferences() {
		queries = append(queries, query{owner: owner.UID})
	}
	return queries
}

// view is the hub as it was when the tick began. Changes queue up until the next one,
// so every controller sees every stage that another one acts on.
type view struct {
	results map[query]map[query]*Object

	mu     sync.Mutex
	queued []change
}

type change struct {
	object  *Object
	deleted bool
}

// watch fills the view. It returns once all kinds are listed, with a function that waits for the watches to end after ctx has.
func (v *view) watch(ctx context.Context, m *Simulation) (wait func(), err error) {
	factory := dynamicinformer.NewDynamicSharedInformerFactory(m.client, 0)
	var listed []cache.InformerSynced
	for kind := range maps.Values(m.kinds) {
		informer := factory.ForResource(kind.Resource()).Informer()
		if err := informer.SetTransform(dropManagedFields); err != nil {
			return nil, err
		}
		handler, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
			AddFunc:    func(item any) { v.queue(item, false) },
			UpdateFunc: func(_, item any) { v.queue(item, false) },
			DeleteFunc: func(item any) { v.queue(item, true) },
		})
		if err != nil {
			return nil, err
		}
		listed = append(listed, handler.HasSynced)
	}
	factory.Start(ctx.Done())
	cache.WaitForCacheSync(ctx.Done(), listed...)
	return factory.Shutdown, nil
}

func dropManagedFields(item any) (any, error) {
	if object, ok := item.(*Object); ok {
		object.SetManagedFields(nil)
	}
	return item, nil
}

func (v *view) queue(item any, deleted bool) {
	if missed, ok := item.(cache.DeletedFinalStateUnknown); ok {
		item = missed.Obj
	}
	if object, ok := item.(*Object); ok {
		v.mu.Lock()
		defer v.mu.Unlock()
		v.queued = append(v.queued, change{object, deleted})
	}
}

// advance applies the queued changes to the view, and returns the queries whose results they affect.
func (v *view) advance() map[query]bool {
	v.mu.Lock()
	changes := v.queued
	v.queued = nil
	v.mu.Unlock()

	touched := map[query]bool{}
	for _, change := range changes {
		name := byName(change.object)
		if old := v.results[name][name]; old != nil {
			for _, t := range queriesFor(old) {
				touched[t] = true
				delete(v.results[t], name)
				if len(v.results[t]) == 0 {
					delete(v.results, t)
				}
			}
		}
		if change.deleted {
			continue
		}
		for _, t := range queriesFor(change.object) {
			touched[t] = true
			if v.results[t] == nil {
				v.results[t] = map[query]*Object{}
			}
			v.results[t][name] = change.object
		}
	}
	return touched
}
