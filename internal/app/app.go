// Package app wires Slipway together, for `serve`, the demo and the tests alike.
package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"slipway.dev/slipway/internal/access"
	"slipway.dev/slipway/internal/catalog"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/fleet"
	"slipway.dev/slipway/internal/gitops"
	"slipway.dev/slipway/internal/health"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/metrics"
	"slipway.dev/slipway/internal/notify"
	"slipway.dev/slipway/internal/observe"
	"slipway.dev/slipway/internal/platform"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/internal/rollout"
	"slipway.dev/slipway/internal/store"
	"slipway.dev/slipway/schemas"
	"slipway.dev/slipway/web"
	"slipway.dev/slipway/web/view"
)

// Options is what a program that embeds the portal adds to it.
type Options = web.Options

// App is a running Slipway: the web portal and its background workers. It reloads when its config file changes.
type App struct {
	file    string
	log     *slog.Logger
	options Options
	store   *store.Store
	current atomic.Pointer[instance]
	status  atomic.Pointer[health.ConfigStatus]
	signals chan os.Signal
	traffic web.Traffic
	started time.Time
	// fingerprint is that of the config and the templates at the last attempt to load them.
	fingerprint string
	// streams is cancelled at shutdown, to close the event streams, which would otherwise block a graceful shutdown for ever.
	streams    context.Context
	endStreams context.CancelFunc
}

// instance holds everything that is built from one version of the config. A reload builds a new one, so no part sees its config
// change.
type instance struct {
	config     *config.Config
	catalog    *catalog.Catalog
	services   web.Services
	handler    http.Handler
	log        *slog.Logger
	metrics    *metrics.Metrics
	hubs       map[hubKey]*watchedHub
	workers    []func(context.Context)
	endStreams context.CancelFunc
}

// LoadConfig reads a config file for this build's drivers.
func LoadConfig(file string) (*config.Config, error) {
	return config.Load(file, Drivers())
}

// New opens the database and prepares the rest. It calls no hub, Git remote or identity provider.
func New(ctx context.Context, file string, log *slog.Logger, options Options) (_ *App, err error) {
	a := &App{file: file, log: log, options: options, signals: make(chan os.Signal, 1)}
	a.fingerprint = fingerprint(file)
	cfg, err := LoadConfig(file)
	if err != nil {
		return nil, err
	}
	a.store, err = OpenStore(ctx, cfg, log)
	if err != nil {
		return nil, err
	}
	a.streams, a.endStreams = context.WithCancel(context.WithoutCancel(ctx))
	a.traffic = a.newTraffic()
	a.started = time.Now()
	first, err := a.newInstance(cfg, &instance{})
	if err != nil {
		return nil, errors.Join(err, a.Close())
	}
	a.current.Store(first)
	a.status.Store(&health.ConfigStatus{File: file, LoadedAt: time.Now()})
	return a, nil
}

// Config returns the config that is currently loaded.
func (a *App) Config() *config.Config { return a.current.Load().config }

// Services returns the services (requests, fleet, identity and health) built from the current config.
func (a *App) Services() web.Services { return a.current.Load().services }

// Handler returns the HTTP handler built from the current config.
func (a *App) Handler() http.Handler { return a.current.Load().handler }

func (a *App) newInstance(cfg *config.Config, previous *instance) (*instance, error) {
	next := &instance{config: cfg, log: a.log, metrics: a.traffic.Metrics, hubs: map[hubKey]*watchedHub{}}
	parts := &platform.Platform{
		Config: cfg, Store: a.store, Drivers: Drivers(), Hubs: map[string]platform.Hub{}, Targets: map[string]delivery.Target{},
	}
	if err := next.build(parts, previous); err != nil {
		return nil, err
	}
	next.services.Requests.Started = a.started
	next.services.Health.ConfigStatus = func() health.ConfigStatus { return *a.status.Load() }
	next.services.Health.AwaitHubsUntil = a.started.Add(startupSyncTimeout)
	streams, endStreams := context.WithCancel(a.streams)
	next.handler = web.New(streams, next.services, cfg.URL, a.log, a.trafficFor(cfg), a.options)
	next.endStreams = endStreams
	return next, nil
}

func (a *instance) build(parts *platform.Platform, previous *instance) (err error) {
	cfg, log := parts.Config, a.log
	parts.Catalog, err = catalog.New(parts.Drivers, schemas.FS, cfg.Templates)
	if err != nil {
		return fmt.Errorf("templates: %w", err)
	}
	a.catalog = parts.Catalog
	a.catalog.KeepLastGood(previous.catalog)
	for _, broken := range a.catalog.BrokenTemplates() {
		log.Warn("a template is broken", "template", broken.Name, "error", broken.Err)
	}
	if err := a.catalog.CheckLayers(cfg); err != nil {
		return err
	}
	for _, warning := range a.catalog.LayerWarnings(cfg) {
		log.Warn("a path in the config cannot be confirmed", "detail", warning)
	}
	signIn, err := provider(cfg)
	if err != nil {
		return err
	}
	trusted, err := pipelines(cfg)
	if err != nil {
		return err
	}
	if err := a.connect(cfg, parts, previous.hubs); err != nil {
		return err
	}

	requests := &request.Service{Platform: parts}
	worker := &delivery.Worker{
		Store: parts.Store, Targets: parts.Targets, Drivers: parts.Drivers, Gate: requests, Log: log,
		RequestURL: func(r cluster.Request) string { return cfg.URL + view.RequestPath(r.Spec.Org, r.ID) },
	}
	link := func(n cluster.Notification) string { return cfg.URL + view.NotificationPath(n) }
	notifier := notify.NewWorker(cfg, parts.Store, link, log)
	notifier.Audience = requests.Audience
	a.workers = append(a.workers, worker.Run, notifier.Run)
	identities := &identity.Service{Config: cfg, Store: parts.Store, Provider: signIn, Pipelines: trusted}
	personal := &access.Service{Platform: parts, Requests: requests, Open: access.OpenWorkload}
	a.workers = append(a.workers, func(ctx context.Context) { personal.Run(ctx, log) })
	clusters := &fleet.Service{Platform: parts, Identity: identities}
	for name := range parts.Hubs {
		a.workers = append(a.workers, func(ctx context.Context) { clusters.WatchDrift(ctx, name, log) })
	}
	rollouts := &rollout.Service{Platform: parts, Requests: requests, Fleet: clusters}
	a.workers = append(a.workers, func(ctx context.Context) { rollouts.Run(ctx, log) })
	a.services = web.Services{
		Identity: identities, Requests: requests,
		Fleet: clusters, Rollouts: rollouts, Access: personal,
		Health: &health.Service{Platform: parts, Provider: signIn},
	}
	a.workers = append(a.workers, func(ctx context.Context) { identities.RenewMemberships(ctx, log) })
	a.workers = append(a.workers, func(ctx context.Context) { requests.WatchDeadlines(ctx, log) })
	return nil
}

// Close releases the database. Call it after Serve has returned.
func (a *App) Close() error { return a.store.Close() }

func (a *instance) connect(cfg *config.Config, parts *platform.Platform, running map[hubKey]*watchedHub) error {
	a.workers = append(a.workers, func(ctx context.Context) { observe.PruneTimelines(ctx, parts.Store, cfg.Timeline, a.log) })
	for i, h := range cfg.Hubs {
		watched, err := a.hub(h, parts, running)
		if err != nil {
			return fmt.Errorf("hubs[%d].kubeconfig: %w", i, err)
		}
		parts.Hubs[h.Name] = platform.Hub{Observer: watched.Observer, Target: watched.Target, GitOps: watched.GitOps}
		deletions := &delivery.DeletionTracker{
			Store: parts.Store, HubName: h.Name, Hub: watched.Target, Elected: watched.Observer.IsLeader, Log: a.log,
		}
		commits := &gitops.Tracker{
			Store: parts.Store, Config: cfg, Targets: parts.Targets, Reader: watched.GitOps, Elected: watched.Observer.IsLeader, Log: a.log,
		}
		a.workers = append(a.workers, deletions.Run, commits.Run)
	}
	for i, target := range cfg.Targets {
		if target.Git == nil {
			parts.Targets[target.Name] = parts.Hubs[target.Hub].Target
			continue
		}
		repository, err := gitTarget(*target.Git)
		if err != nil {
			return fmt.Errorf("targets[%d].git: %w", i, err)
		}
		parts.Targets[target.Name] = repository
	}
	return nil
}
