package observe

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// watch is the one informer of a kind, which all drivers share.
type watch struct {
	kind     driver.GroupKind
	resource schema.GroupVersionResource
	drivers  driver.Set
	// observers are the drivers for which the kind is part of a cluster.
	observers     []string
	catalog       bool
	fieldSelector string
	trims         []func(*driver.Object)

	sampled    sync.Once
	dictionary *s2.Dict

	// catalogObjects holds the objects of a catalog kind, by namespace and name.
	catalogObjects []*driver.Object
	stop           context.CancelFunc
	listed         bool
	fault          error
}

// broke reports whether the informer failed after its first list. An informer does not say when it has recovered, so such a one is
// replaced: the new one either lists the kind or fails to.
func (w *watch) broke() bool { return w.listed && w.fault != nil }

func (w *watch) serves(wanted *watch) bool {
	return wanted != nil && wanted.resource == w.resource && wanted.catalog == w.catalog && slices.Equal(wanted.observers, w.observers)
}

// livePhases are those of clusters that have been delivered and are not gone.
var livePhases = slices.DeleteFunc(slices.Clone(cluster.Phases), func(phase cluster.Phase) bool {
	return phase == cluster.Requested || phase == cluster.Deleted
})

// syncInformers starts and stops informers to match what the hub serves.
func (o *Observer) syncInformers(ctx context.Context, found apiResult, work *batch) {
	wasUnreachable := o.unreachable != nil
	o.unreachable = found.err
	if found.err != nil {
		if !wasUnreachable {
			o.log.Warn("the hub cannot be reached", "error", found.err)
		}
		return
	}
	anyBroke := slices.ContainsFunc(slices.Collect(maps.Values(o.watches)), (*watch).broke)
	if !wasUnreachable && !anyBroke && reflect.DeepEqual(o.api, found.api) {
		return
	}
	o.api = found.api
	work.catalogChanged, work.resync = true, true

	wanted := o.wantedWatches()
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
			o.startInformer(ctx, w)
		}
	}
}

func (o *Observer) wantedWatches() map[driver.GroupKind]*watch {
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
				w := cmp.Or(wanted[kind], &watch{kind: kind, resource: resource, drivers: o.drivers})
				wanted[kind] = w
				w.trims = append(w.trims, read.Trim)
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
