package app

import (
	"context"
	"os"
	"os/signal"
	"time"

	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/health"
	"slipway.dev/slipway/internal/store"
)

// filePoll is how often the config and the template folders are looked at. Reading by name also follows a ConfigMap's swapped links.
const filePoll = time.Second

// pullRetry is how long after a failed pull of a chart the config is loaded again.
const pullRetry = time.Minute

// ReloadOn makes a signal reload the config, with the templates, secrets and kubeconfigs that it names.
func (a *App) ReloadOn(trigger os.Signal) { signal.Notify(a.signals, trigger) }

// run runs the background workers, and replaces them after each reload, until the context ends.
func (a *App) run(ctx context.Context) {
	current := a.current.Load()
	switchHubs(ctx, a.log, current.config, nil, current.hubs)
	stopWorkers := start(ctx, a.log, current.workers...)
	for a.awaitChange(ctx) {
		next, status := a.reload(current)
		if next != nil {
			switchHubs(ctx, a.log, next.config, current.hubs, next.hubs)
			awaitHubs(ctx, a.store, next.hubs)
			// Requests under way finish on the old parts. Streams reconnect, and get the new rights.
			a.current.Store(next)
			current.endStreams()
			stopWorkers()
			current = next
			stopWorkers = start(ctx, a.log, next.workers...)
			a.log.Info("the config was reloaded", "needRestart", status.NeedRestart)
		} else {
			a.log.Error("the config was not reloaded, and the old one stays in force", "error", status.Fault)
		}
		a.status.Store(&status)
		a.store.Notify(store.Hubs)
	}
	stopWorkers()
	switchHubs(ctx, a.log, current.config, current.hubs, nil)
}

// awaitChange waits for a signal, or a change to the config or a template folder, and returns false once the context has ended.
// They must read the same twice, because a half-written file can be valid and yet lack its last rules.
func (a *App) awaitChange(ctx context.Context) bool {
	pullAgain := time.After(pullRetry)
	for previous := a.fingerprint; ; {
		var signalled bool
		select {
		case <-ctx.Done():
			return false
		case <-a.signals:
			signalled = true
		case <-pullAgain:
			signalled = a.current.Load().catalog.HasFailedPull()
		case <-time.After(filePoll):
		}
		now := fingerprint(a.file)
		if signalled || now == previous && now != a.fingerprint {
			a.fingerprint = now
			return true
		}
		previous = now
	}
}

// reload builds an instance from the config file, without starting it. It returns nil if the file is refused, and the status says why.
func (a *App) reload(current *instance) (*instance, health.ConfigStatus) {
	refuse := func(err error) (*instance, health.ConfigStatus) {
		status := *a.status.Load()
		status.Fault, status.FaultAt = err.Error(), time.Now()
		return nil, status
	}
	cfg, err := LoadConfig(a.file)
	if err != nil {
		return refuse(err)
	}
	needRestart := keepFixedKeys(cfg, current.config)
	next, err := a.newInstance(cfg, current)
	if err != nil {
		return refuse(err)
	}
	return next, health.ConfigStatus{File: a.file, LoadedAt: time.Now(), NeedRestart: needRestart}
}

// keepFixedKeys reverts the changes that need a restart (listen, database and metrics), and returns their keys.
func keepFixedKeys(next, current *config.Config) (keys []string) {
	if next.Listen != current.Listen {
		keys = append(keys, "listen")
	}
	if next.Database != current.Database {
		keys = append(keys, "database")
	}
	if next.Metrics != current.Metrics {
		keys = append(keys, "metrics")
	}
	next.Listen, next.Database, next.Metrics = current.Listen, current.Database, current.Metrics
	return keys
}
