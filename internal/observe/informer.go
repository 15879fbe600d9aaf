package observe

import (
	"bytes"
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"

	"slipway.dev/slipway/internal/driver"
)

// objectsPerPage bounds how many objects of a kind are in memory untrimmed.
const objectsPerPage = 50

// event is a change to an object or, with no item, the end of a watch's first list or its failure.
type event struct {
	watch *watch
	item  *item
	gone  bool
	fault error
}

func (o *Observer) startInformer(ctx context.Context, w *watch) {
	ctx, w.stop = context.WithCancel(ctx)
	send := func(e event) {
		if e.item != nil && len(e.item.packed) == 0 {
			return
		}
		e.watch = w
		select {
		case o.events <- e:
		case <-ctx.Done():
		}
	}

	api := o.client.Dynamic.Resource(w.resource)
	informer := cache.NewSharedInformer(&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			// An API server's cache may be behind what another replica stored a moment ago.
			if options.ResourceVersion == "0" && o.store.HasReplicas() {
				options.ResourceVersion = ""
			}
			return w.list(ctx, api, options.ResourceVersion)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (apiwatch.Interface, error) {
			options.FieldSelector = w.fieldSelector
			stream, err := api.Watch(ctx, options)
			// An informer retries a refused connection without reporting it, so it is reported here. A refused streaming list is no fault: the
			// informer falls back to a plain list.
			if err != nil && options.SendInitialEvents == nil {
				send(event{fault: err})
			}
			return stream, err
		},
	}, &driver.Object{}, 0)
	// SetTransform and SetWatchErrorHandler fail only on an informer that has been started.
	_ = informer.SetTransform(w.pack)
	_ = informer.SetWatchErrorHandler(func(_ *cache.Reflector, err error) { send(event{fault: err}) })
	handler, _ := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: func(added any) { send(event{item: added.(*item)}) },
		UpdateFunc: func(before, after any) {
			if !bytes.Equal(before.(*item).packed, after.(*item).packed) {
				send(event{item: after.(*item)})
			}
		},
		DeleteFunc: func(deleted any) {
			if missed, ok := deleted.(cache.DeletedFinalStateUnknown); ok {
				deleted = missed.Obj
			}
			if last, ok := deleted.(*item); ok {
				send(event{item: last, gone: true})
			}
		},
	})
	o.informers.Go(func() { informer.RunWithContext(ctx) })
	o.informers.Go(func() {
		if cache.WaitFor(ctx, "", handler.HasSyncedChecker()) {
			send(event{})
		}
	})
}

// list lists a kind page by page, for hubs that cannot stream a list. It compresses each page at once, whereas an informer would hold
// all objects in memory untrimmed.
func (w *watch) list(ctx context.Context, api dynamic.ResourceInterface, notOlderThan string) (*metav1.List, error) {
	list := &metav1.List{}
	options := metav1.ListOptions{FieldSelector: w.fieldSelector, Limit: objectsPerPage}
	if notOlderThan != "" {
		options.ResourceVersion, options.ResourceVersionMatch = notOlderThan, metav1.ResourceVersionMatchNotOlderThan
	}
	if notOlderThan == "0" {
		options.ResourceVersion = "1" // Both mean any version, so that the hub may answer from its cache, but with 0 it ignores the limit.
	}
	for {
		page, err := api.List(ctx, options)
		if err != nil {
			return nil, err
		}
		for i := range page.Items {
			packed, err := w.pack(&page.Items[i])
			if err != nil {
				return nil, err
			}
			list.Items = append(list.Items, runtime.RawExtension{Object: packed.(*item)})
		}
		list.ResourceVersion, options.Continue = page.GetResourceVersion(), page.GetContinue()
		if options.Continue == "" {
			return list, nil
		}
		options.ResourceVersion, options.ResourceVersionMatch = "", ""
	}
}

// noteLag reports how long an event took to be stored. It skips deletions, whose object may have been received long before.
func (o *Observer) noteLag(e event) {
	if o.OnLag != nil && o.IsLeader() && e.item != nil && !e.gone {
		o.OnLag(time.Since(time.UnixMilli(e.item.receivedAt)))
	}
}
