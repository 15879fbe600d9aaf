package observe

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// watch is the one informer of a kind, which all drivers share.
type watch struct {
	kind     driver.GroupKind
	resource schema.GroupVersionResource
	// observers are the drivers for which the kind is part of a cluster.
	observers     []string
	catalog       bool
	fieldSelector string
	trims         []func(*driver.Object)

	informer cache.SharedInformer
	stop     context.CancelFunc
	listed   bool
	fault    error
}

// broke reports a fault after the first list. An informer does not say when it has
// recovered, so it is replaced: the new one either lists, or shows that the kind is out of sight.
func (w *watch) broke() bool { return w.listed && w.fault != nil }

func (w *watch) serves(wanted *watch) bool {
	return wanted != nil && wanted.resource == w.resource && wanted.catalog == w.catalog && slices.Equal(wanted.observers, w.observers)
}

// event is a change to an object or, with no object, the end of a watch's first list or its failure.
type event struct {
	watch  *watch
	object *driver.Object
	gone   bool
	fault  error
}

// livePhases are those of clusters that have been delivered and are not gone.
var livePhases = slices.DeleteFunc(slices.Clone(cluster.Phases), func(phase cluster.Phase) bool {
	return phase == cluster.Requested || phase == cluster.Deleted
})

// follow starts and stops informers to match what the hub serves.
func (o *Observer) follow(ctx context.Context, found discovery, work *batch) {
	wasUnreachable := o.unreachable != nil
	if o.unreachable = found.err; found.err != nil {
		if !wasUnreachable {
			o.log.Warn("the hub cannot be reached", "error", found.err)
		}
		return
	}
	if !wasUnreachable && reflect.DeepEqual(o.api, found.api) && !slices.ContainsFunc(slices.Collect(maps.Values(o.watches)), (*watch).broke) {
		return
	}
	o.api, work.catalogChanged, work.sweep = found.api, true, livePhases

	wanted := o.wanted()
	for kind, running := range o.watches {
		// After an outage an informer may be deep in its backoff, and a new one is quicker.
		if wasUnreachable || running.broke() || !running.serves(wanted[kind]) {
			running.stop()
			delete(o.watches, kind)
			o.graph.removeKind(kind)
			if kind == eventKind {
				clear(o.warnings)
			}
		}
	}
	for kind, w := range wanted {
		if o.watches[kind] == nil {
			o.watches[kind] = w
			o.start(ctx, w)
		}
	}
}

func (o *Observer) wanted() map[driver.GroupKind]*watch {
	wanted := map[driver.GroupKind]*watch{}
	for _, name := range slices.Sorted(maps.Keys(o.drivers)) {
		info := o.drivers[name].Info()
		if _, installed := o.api[info.Requires]; !installed {
			continue
		}
		for _, read := range info.Reads {
			for kind, served := range o.api {
				if kind != read.GroupKind && (read.Kind != driver.AnyKind || kind.Group != read.Group || !served.HasStatus) {
					continue
				}
				resource, _ := o.api.Resource(kind.WithVersion(""))
				w := cmp.Or(wanted[kind], &watch{kind: kind, resource: resource})
				wanted[kind], w.trims = w, append(w.trims, read.Trim)
				if read.Catalog {
					w.catalog = true
				} else if !slices.Contains(w.observers, name) {
					w.observers = append(w.observers, name)
				}
			}
		}
	}
	if resource, served := o.api.Resource(eventKind.WithVersion("v1")); served && len(wanted) > 0 {
		wanted[eventKind] = &watch{kind: eventKind, resource: resource, fieldSelector: onlyWarnings, trims: []func(*driver.Object){trimEvent}}
	}
	return wanted
}

func (o *Observer) start(ctx context.Context, w *watch) {
	ctx, w.stop = context.WithCancel(ctx)
	send := func(e event) {
		e.watch = w
		select {
		case o.events <- e:
		case <-ctx.Done():
		}
	}
	changed := func(object any) { send(event{object: object.(*driver.Object)}) }

	api := o.client.Dynamic.Resource(w.resource)
	w.informer = cache.NewSharedInformer(&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			options.FieldSelector = w.fieldSelector
			return api.List(ctx, options)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (apiwatch.Interface, error) {
			options.FieldSelector = w.fieldSelector
			stream, err := api.Watch(ctx, options)
			// An informer retries a refused connection in silence. A refused streaming list only means a plain one.
			if err != nil && options.SendInitialEvents == nil {
				send(event{fault: err})
			}
			return stream, err
		},
	}, &driver.Object{}, 0)
	// These fail only on an informer that has been started.
	_ = w.informer.SetTransform(w.trim)
	_ = w.informer.SetWatchErrorHandler(func(_ *cache.Reflector, err error) { send(event{fault: err}) })
	handler, _ := w.informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    changed,
		UpdateFunc: func(_, object any) { changed(object) },
		DeleteFunc: func(object any) {
			if missed, ok := object.(cache.DeletedFinalStateUnknown); ok {
				object = missed.Obj
			}
			if last, ok := object.(*driver.Object); ok {
				send(event{object: last, gone: true})
			}
		},
	})
	o.informers.Go(func() { w.informer.RunWithContext(ctx) })
	o.informers.Go(func() {
		if cache.WaitForCacheSync(ctx.Done(), handler.HasSynced) {
			send(event{})
		}
	})
}

// trim drops what nobody reads. Of a kind with several readers, it keeps what any of them keeps.
func (w *watch) trim(cached any) (any, error) {
	if object, ok := cached.(*driver.Object); ok {
		object.SetManagedFields(nil)
		unstructured.RemoveNestedField(object.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
		if !slices.ContainsFunc(w.trims, func(trim func(*driver.Object)) bool { return trim == nil }) {
			kept := make([]map[string]any, len(w.trims))
			for i, trim := range w.trims {
				trimmed := object.DeepCopy()
				trim(trimmed)
				kept[i] = trimmed.Object
			}
			object.Object = values.Merge(kept...)
		}
	}
	return cached, nil
}

func (o *Observer) catalog() *driver.Snapshot {
	snapshot := &driver.Snapshot{Known: true, Versions: map[driver.GroupKind][]string{}, Objects: map[driver.GroupKind][]*driver.Object{}}
	for kind, served := range o.api {
		snapshot.Versions[kind] = served.Versions
	}
	for kind, w := range o.watches {
		if !w.catalog {
			continue
		}
		for _, object := range w.informer.GetStore().List() {
			snapshot.Objects[kind] = append(snapshot.Objects[kind], object.(*driver.Object))
		}
		slices.SortFunc(snapshot.Objects[kind], byName)
	}
	return snapshot
}

func byName(a, b *driver.Object) int {
	return cmp.Or(cmp.Compare(a.GetKind(), b.GetKind()), cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
}
