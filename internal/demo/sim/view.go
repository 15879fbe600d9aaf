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

// A topic is a question that a step can ask of the hub. Only the fields of that question are set.
type topic struct {
	kind            schema.GroupKind
	namespace, name string
	label, value    string
	owner           types.UID
}

func nameTopic(object *Object) topic {
	return topic{kind: object.GroupVersionKind().GroupKind(), namespace: object.GetNamespace(), name: object.GetName()}
}

// topicsOf returns every question that has the object in its answer.
func topicsOf(object *Object) []topic {
	name := nameTopic(object)
	topics := []topic{name, {kind: name.kind}}
	for label, value := range object.GetLabels() {
		topics = append(topics, topic{kind: name.kind, namespace: name.namespace, label: label, value: value})
	}
	for _, owner := range object.GetOwnerReferences() {
		topics = append(topics, topic{owner: owner.UID})
	}
	return topics
}

// view is the hub as it was when the beat began. Changes queue up until the next one,
// so every controller sees every stage that another one acts on.
type view struct {
	answers map[topic]map[topic]*Object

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

// advance takes in the queued changes, and returns the topics that they touch.
func (v *view) advance() map[topic]bool {
	v.mu.Lock()
	changes := v.queued
	v.queued = nil
	v.mu.Unlock()

	touched := map[topic]bool{}
	for _, change := range changes {
		name := nameTopic(change.object)
		if old := v.answers[name][name]; old != nil {
			for _, t := range topicsOf(old) {
				touched[t] = true
				delete(v.answers[t], name)
				if len(v.answers[t]) == 0 {
					delete(v.answers, t)
				}
			}
		}
		if change.deleted {
			continue
		}
		for _, t := range topicsOf(change.object) {
			touched[t] = true
			if v.answers[t] == nil {
				v.answers[t] = map[topic]*Object{}
			}
			v.answers[t][name] = change.object
		}
	}
	return touched
}
