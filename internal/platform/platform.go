// Package platform holds what the use cases share: the config, the store, the catalog, the hubs and the targets. It reads a
// cluster's state from them. It authorises nobody, and stores nothing.
package platform

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"slipway.dev/slipway/internal/catalog"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/delivery"
	hubtarget "slipway.dev/slipway/internal/delivery/hub"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/gitops"
	"slipway.dev/slipway/internal/observe"
	"slipway.dev/slipway/internal/store"
)

// Platform is the config with the store, catalog, hubs and targets made from it. It never changes: a reload makes another.
type Platform struct {
	Config  *config.Config
	Store   *store.Store
	Catalog *catalog.Catalog
	Drivers driver.Set
	Hubs    map[string]Hub
	Targets map[string]delivery.Target
}

// Hub is a management cluster: an observer that watches it, a client that reads, writes and dry-runs objects, and a
// reader of its Flux and Argo CD objects.
type Hub struct {
	Observer Observer
	Target   *hubtarget.Target
	GitOps   *gitops.Reader
}

// Observer is what is known of a hub from watching it.
type Observer interface {
	Status() observe.Status
	// IsLeader reports whether this replica is the one that records the hub's changes.
	IsLeader() bool
	TakeEdited() map[string]string
	Snapshot() driver.HubSnapshot
	// Objects returns a cluster's watched objects, with only the fields that its driver reads.
	Objects(ctx context.Context, c cluster.Cluster) ([]*driver.Object, error)
}

// ReadTimeout bounds each call to a hub or a Git host that a user waits for.
const ReadTimeout = 12 * time.Second

// HubStatus is the zero value for a hub that is not configured.
func (p *Platform) HubStatus(name string) observe.Status {
	if hub, ok := p.Hubs[name]; ok {
		return hub.Observer.Status()
	}
	return observe.Status{}
}

// HubReadMessage turns an error from reading a hub into a message for users, without quoting the hub.
func HubReadMessage(hub string, err error) error {
	if apierrors.IsForbidden(err) {
		return cluster.Refuse(cluster.Conflict, "Slipway has no right to read this on hub %s. Ask an operator to grant it.", hub)
	}
	return cluster.Refuse(cluster.Conflict, "Hub %s could not be read just now. Try again.", hub)
}
