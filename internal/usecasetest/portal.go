// Package usecasetest runs the use cases for the fast tests: with real SQLite, a real Git repository on disk,
// a hub in memory and a fake clock. Nothing is delivered until a test calls Deliver.
package usecasetest

import (
	"context"
	"database/sql"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"slipway.dev/slipway/internal/catalog"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/git"
	hubtarget "slipway.dev/slipway/internal/delivery/hub"
	"slipway.dev/slipway/internal/fleet"
	"slipway.dev/slipway/internal/gitops"
	"slipway.dev/slipway/internal/hub/hubtest"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/observe"
	"slipway.dev/slipway/internal/platform"
	"slipway.dev/slipway/internal/policy"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/internal/rollout"
	"slipway.dev/slipway/internal/store"
	"slipway.dev/slipway/schemas"
)

// Portal is one Slipway with its hub and its Git repository. Its methods fail the test on an error.
type Portal struct {
	Hub *hubtest.Hub
	// These change with each reload and restart.
	Store    *store.Store
	Requests *request.Service
	Fleet    *fleet.Service
	Rollouts *rollout.Service

	t   *testing.T
	ctx context.Context
	dir string
	// file is the config as an operator would write it.
	file         config.Config
	hasTemplates bool
	started      time.Time
	worker       *delivery.Worker
	commits      *gitops.Tracker
	observer     *observe.Observer
	// stopWatching ends the observer and the sweeper.
	stopWatching func()
	// synced are the objects that Sync has applied from Git.
	synced []cluster.Ref
	// pulls is set once the Git target takes pull requests.
	pulls *PullHost
}

// Run runs a test in parallel with the others, on a hub that has the named back ends. With none named, it has Cluster API.
func Run(t *testing.T, test func(*testing.T, *Portal), drivers ...string) {
	t.Helper()
	t.Parallel()
	if len(drivers) == 0 {
		drivers = []string{"capi"}
	}
	synctest.Test(t, func(t *testing.T) {
		p := &Portal{t: t, ctx: t.Context(), dir: t.TempDir()}
		p.must(os.Mkdir(p.path("templates"), 0o700))
		p.initRepository()
		p.file = baseConfig(drivers)
		p.installBackEnds(drivers)
		p.Restore(migratedDatabase(t))
		t.Cleanup(p.stop)
		for name, groups := range people {
			p.SetGroups(name, groups...)
		}
		test(t, p)
	})
}

func (p *Portal) path(name ...string) string { return filepath.Join(p.dir, filepath.Join(name...)) }

func (p *Portal) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *Portal) log() *slog.Logger {
	return slog.New(slog.NewTextHandler(p.t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
}

func (p *Portal) start() {
	p.t.Helper()
	db, err := store.Open(p.ctx, p.path("slipway.db"))
	p.must(err)
	p.Store, p.Requests, p.started = db, nil, time.Now()
	p.startWatching()
	p.must(p.Reload())
}

func (p *Portal) stop() {
	if p.Store == nil {
		return
	}
	p.stopWatching()
	p.must(p.Store.Close())
	p.Store = nil
}

func (p *Portal) startWatching() {
	client := p.Hub.Client(HubName)
	p.observer = observe.New(client, allDrivers.Only(p.file.Hubs[0].Drivers), p.Store, time.Hour, p.log())
	sweeper := &delivery.DeletionTracker{
		Store: p.Store, HubName: HubName, Hub: hubtarget.New(client), Elected: p.observer.IsLeader, Log: p.log(),
	}
	ctx, cancel := context.WithCancel(p.ctx)
	var running sync.WaitGroup
	running.Go(func() { p.observer.Run(ctx) })
	running.Go(func() { sweeper.Run(ctx) })
	p.stopWatching = func() {
		cancel()
		running.Wait()
	}
}

// StopWatching stops the portal's observer, for a test that runs its own.
func (p *Portal) StopWatching() { p.stopWatching() }

// Reload takes up the config and the template folders. After an error, the old ones stay in force.
func (p *Portal) Reload() error {
	cfg, err := p.loadConfig()
	if err != nil {
		return err
	}
	templates, err := p.loadTemplates(cfg)
	if err != nil {
		return err
	}
	if err := templates.CheckLayers(cfg); err != nil {
		return err
	}
	repository, err := git.New(git.Options{URL: p.repository(), Path: "clusters/" + config.OrgPlaceholder})
	if err != nil {
		return err
	}
	onHub := hubtarget.New(p.Hub.Client(HubName))
	engines := gitops.NewReader(p.Hub.Client(HubName))
	parts := &platform.Platform{
		Config: cfg, Store: p.Store, Catalog: templates, Drivers: allDrivers,
		Hubs:    map[string]platform.Hub{HubName: {Observer: p.observer, Target: onHub, GitOps: engines}},
		Targets: map[string]delivery.Target{HubTarget: onHub, GitTarget: repository},
	}
	if p.pulls != nil {
		parts.Targets[GitTarget] = pullTarget{repository, p.pulls}
	}
	p.Requests = &request.Service{Platform: parts, Started: p.started}
	p.Fleet = &fleet.Service{Platform: parts, Identity: &identity.Service{Config: cfg, Store: p.Store}}
	p.Rollouts = &rollout.Service{Platform: parts, Requests: p.Requests, Fleet: p.Fleet}
	p.worker = &delivery.Worker{
		Store: p.Store, Targets: parts.Targets, Drivers: allDrivers, Gate: p.Requests, Log: p.log(),
		RequestURL: func(r cluster.Request) string { return cfg.URL + "/" + r.ID },
	}
	p.commits = &gitops.Tracker{Store: p.Store, Config: cfg, Targets: parts.Targets, Reader: engines}
	p.observer.SetOwnership(policy.OwnershipOf(cfg, HubName))
	p.Tick()
	return p.Requests.ReapplyRules(p.ctx)
}

// loadTemplates shares the built-in ones among the tests that have no others, since they take long to load.
func (p *Portal) loadTemplates(cfg *config.Config) (*catalog.Catalog, error) {
	if !p.hasTemplates {
		return builtIn()
	}
	templates, err := catalog.New(allDrivers, schemas.FS, cfg.Templates)
	if err == nil && p.Requests != nil {
		templates.KeepLastGood(p.Requests.Catalog)
	}
	return templates, err
}

// Restart stops Slipway, and starts it again after a while.
func (p *Portal) Restart(after time.Duration) {
	p.t.Helper()
	p.stop()
	time.Sleep(after)
	p.start()
}

// Tick lets a moment pass, and waits until the observer has nothing left to do.
func (p *Portal) Tick() { p.Wait(10 * time.Millisecond) }

// Wait lets time pass while Slipway runs. Its timers all fire, so Restart is quicker for hours and days.
func (p *Portal) Wait(span time.Duration) {
	time.Sleep(span)
	synctest.Wait()
}

// SetHubReachable also waits until the observer has noticed.
func (p *Portal) SetHubReachable(reachable bool) {
	p.Hub.SetReachable(reachable)
	p.Wait(6 * time.Second)
}

// Backup is the content of a database file.
type Backup []byte

// Backup copies the database as `slipway backup` does.
func (p *Portal) Backup() Backup {
	p.t.Helper()
	copied := filepath.Join(p.t.TempDir(), "backup.db")
	p.must(store.Backup(p.ctx, p.path("slipway.db"), copied))
	content, err := os.ReadFile(copied)
	p.must(err)
	return content
}

// Restore starts Slipway again on a backup.
func (p *Portal) Restore(backup Backup) {
	p.t.Helper()
	p.stop()
	p.must(os.WriteFile(p.path("slipway.db"), backup, 0o600))
	p.start()
}

var migrated struct {
	sync.Once
	content Backup
}

// migratedDatabase spares each test the migrations.
func migratedDatabase(t *testing.T) Backup {
	migrated.Do(func() {
		p := Portal{t: t, dir: t.TempDir()}
		db, err := store.Open(t.Context(), p.path("empty.db"))
		p.must(err)
		p.must(db.Close())
		migrated.content, err = os.ReadFile(p.path("empty.db"))
		p.must(err)
	})
	return migrated.content
}

// Exec runs a statement on the database, for a state that only an older Slipway makes.
func (p *Portal) Exec(statement string) {
	p.t.Helper()
	db, err := sql.Open("sqlite", p.path("slipway.db"))
	p.must(err)
	defer db.Close()
	_, err = db.ExecContext(p.ctx, statement)
	p.must(err)
}
