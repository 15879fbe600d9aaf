// Package app wires Slipway together, for `serve`, the demo and the tests alike.
package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"slices"

	"slipway.dev/slipway/internal/auth"
	"slipway.dev/slipway/internal/catalog"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/git"
	hubtarget "slipway.dev/slipway/internal/delivery/hub"
	"slipway.dev/slipway/internal/hub"
	"slipway.dev/slipway/internal/notify"
	"slipway.dev/slipway/internal/observe"
	"slipway.dev/slipway/internal/portal"
	"slipway.dev/slipway/internal/store"
	"slipway.dev/slipway/schemas"
	"slipway.dev/slipway/web"
	"slipway.dev/slipway/web/view"
)

// Options is what a program that embeds the portal adds to it.
type Options = web.Options

// App is a portal with its workers.
type App struct {
	Portal  *portal.Portal
	Handler http.Handler

	log     *slog.Logger
	store   *store.Store
	workers []func(context.Context)
	// endStreams lets go of event streams, which would hold a graceful shutdown up for ever.
	endStreams context.CancelFunc
}

// LoadConfig reads a config file for this build's drivers.
func LoadConfig(file string) (*config.Config, error) {
	return config.Load(file, slices.Sorted(maps.Keys(Drivers())))
}

// New opens the database and prepares the rest. It calls no hub, Git remote or identity provider.
func New(ctx context.Context, cfg *config.Config, log *slog.Logger, options Options) (_ *App, err error) {
	parts := portal.Parts{Config: cfg, Drivers: Drivers(), Hubs: map[string]portal.Hub{}, Targets: map[string]delivery.Target{}}
	if parts.Catalog, err = catalog.New(parts.Drivers, schemas.FS, cfg.Templates); err != nil {
		return nil, fmt.Errorf("templates: %w", err)
	}
	for _, broken := range parts.Catalog.Broken() {
		log.Warn("a template is broken, and is left out", "template", broken.Name, "error", broken.Err)
	}
	if parts.Provider, err = provider(cfg); err != nil {
		return nil, err
	}
	if parts.Store, err = store.Open(ctx, cfg.Database.Path); err != nil {
		return nil, err
	}
	a := &App{log: log, store: parts.Store}
	if err := a.connect(cfg, parts); err != nil {
		return nil, errors.Join(err, a.Close())
	}

	worker := &delivery.Worker{
		Store: parts.Store, Targets: parts.Targets, Log: log,
		RequestURL: func(r cluster.Request) string { return cfg.URL + view.RequestPath(r.Spec.Org, r.ID) },
	}
	notifier := notify.NewWorker(cfg, parts.Store, func(news cluster.News) string { return cfg.URL + view.NewsPath(news) }, log)
	a.workers = append(a.workers, worker.Run, notifier.Run)
	a.Portal = portal.New(parts)
	streams, endStreams := context.WithCancel(context.WithoutCancel(ctx))
	a.Handler, a.endStreams = web.New(streams, a.Portal, cfg.URL, log, options), endStreams
	return a, nil
}

// Close releases the database. Call it after Serve has returned.
func (a *App) Close() error { return a.store.Close() }

func provider(cfg *config.Config) (*auth.Provider, error) {
	secret, err := cfg.OIDC.ClientSecret.Read()
	if err != nil {
		return nil, fmt.Errorf("oidc.clientSecret: %w", err)
	}
	return auth.NewProvider(auth.Options{
		Issuer: cfg.OIDC.Issuer, ClientID: cfg.OIDC.ClientID, ClientSecret: secret,
		RedirectURL: cfg.URL + web.CallbackPath, Scopes: cfg.OIDC.Scopes, GroupsClaim: cfg.OIDC.GroupsClaim, Realm: cfg.OIDC.Realm,
	}), nil
}

func (a *App) connect(cfg *config.Config, parts portal.Parts) error {
	a.workers = append(a.workers, func(ctx context.Context) { observe.Prune(ctx, parts.Store, cfg.Timeline, a.log) })
	for i, h := range cfg.Hubs {
		client, err := hub.Connect(h.Name, h.Kubeconfig, h.Context)
		if err != nil {
			return fmt.Errorf("hubs[%d].kubeconfig: %w", i, err)
		}
		observer := observe.New(client, parts.Drivers, parts.Store, cfg.Timeline.ExpectedTime.Duration, a.log)
		parts.Hubs[h.Name] = portal.Hub{Observer: observer, Target: hubtarget.New(client)}
		sweeper := &delivery.Sweeper{Store: parts.Store, HubName: h.Name, Hub: parts.Hubs[h.Name].Target, Log: a.log}
		a.workers = append(a.workers, observer.Run, sweeper.Run)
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

func gitTarget(remote config.Git) (*git.Target, error) {
	password, passwordErr := remote.Password.Read()
	key, keyErr := remote.SSHKey.Read()
	if err := errors.Join(passwordErr, keyErr); err != nil {
		return nil, err
	}
	return git.New(git.Options{
		URL: remote.URL, Branch: remote.Branch, Path: remote.Path,
		Username: remote.Username, Password: password, CAFile: remote.CAFile,
		SSHKey: key, KnownHostsFile: remote.KnownHosts,
	})
}
