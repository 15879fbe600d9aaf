package app

import (
	"context"
	"crypto/sha256"
	"log/slog"
	"os"
	"strings"
	"time"

	"slipway.dev/slipway/internal/config"
	hubtarget "slipway.dev/slipway/internal/delivery/hub"
	"slipway.dev/slipway/internal/gitops"
	"slipway.dev/slipway/internal/hub"
	"slipway.dev/slipway/internal/observe"
	"slipway.dev/slipway/internal/platform"
	"slipway.dev/slipway/internal/policy"
	"slipway.dev/slipway/internal/store"
)

// How long Slipway waits for a hub to be read: after a reload, and before it first says that it is ready.
const (
	reloadSyncTimeout  = 10 * time.Second
	startupSyncTimeout = 30 * time.Second
)

// watchedHub is a hub's observer and delivery target. It keeps running across a reload that leaves its hubKey the same, so that
// timelines get no gap.
type watchedHub struct {
	Observer *observe.Observer
	Target   *hubtarget.Target
	GitOps   *gitops.Reader
	stop     func()
}

// hubKey is all that a hub's connection and observer are made from.
type hubKey struct {
	name, kubeconfig, context, drivers string
	content                            [sha256.Size]byte
	expectedTime                       time.Duration
}

// hub returns the running hub if nothing about it has changed, and else a new one that is not running yet.
func (a *instance) hub(h config.Hub, parts *platform.Platform, running map[hubKey]*watchedHub) (*watchedHub, error) {
	content, _ := os.ReadFile(h.Kubeconfig) // Connect reports a file that cannot be read.
	key := hubKey{
		name: h.Name, kubeconfig: h.Kubeconfig, context: h.Context, drivers: strings.Join(h.Drivers, ","),
		content: sha256.Sum256(content), expectedTime: parts.Config.Timeline.ExpectedTime.Duration,
	}
	a.hubs[key] = running[key]
	if a.hubs[key] == nil {
		client, err := hub.Connect(h.Name, h.Kubeconfig, h.Context)
		if err != nil {
			return nil, err
		}
		observer := observe.New(client, parts.Drivers.Only(h.Drivers), parts.Store, key.expectedTime, a.log)
		observer.OnLag = a.metrics.WatchLag(h.Name)
		a.hubs[key] = &watchedHub{Observer: observer, Target: hubtarget.New(client), GitOps: gitops.NewReader(client)}
	}
	return a.hubs[key], nil
}

// switchHubs stops the observers of removed or changed hubs, and only then starts the new ones, because two observers of one hub would
// store each change twice.
func switchHubs(ctx context.Context, log *slog.Logger, cfg *config.Config, from, to map[hubKey]*watchedHub) {
	for key, h := range from {
		if to[key] == nil {
			h.stop()
		}
	}
	for key, h := range to {
		h.Observer.SetOwnership(policy.OwnershipOf(cfg, key.name))
		if from[key] == nil {
			h.stop = start(ctx, log, h.Observer.Run)
		}
	}
}

// awaitHubs gives new hubs the time to be read, so that their templates do not vanish for a moment.
func awaitHubs(ctx context.Context, db *store.Store, hubs map[hubKey]*watchedHub) {
	ctx, cancel := context.WithTimeout(ctx, reloadSyncTimeout)
	defer cancel()
	changed, stop := db.Listen(store.Hubs)
	defer stop()
	for _, h := range hubs {
		for !h.Observer.Status().Initialized {
			select {
			case <-changed:
			case <-ctx.Done():
				return
			}
		}
	}
}
