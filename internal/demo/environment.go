package demo

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"slipway.dev/slipway/internal/demo/gitsync"
	"slipway.dev/slipway/internal/demo/localhub"
	"slipway.dev/slipway/internal/demo/sim"
)

const gitPoll = 250 * time.Millisecond

// environment is what the demo's portal talks to: the hub, the simulated provisioners and the Git sync.
// If noHub is set, none of them runs, and there is only the Git repository.
type environment struct {
	noHub         error
	hub, workload *localhub.Hub
	simulation    *sim.Simulation
	sync          *gitsync.Sync
}

func startEnvironment(ctx context.Context, data Folder, backends []sim.Backend, options Options) (*environment, error) {
	var folders []string
	for _, org := range orgs {
		folders = append(folders, "clusters/"+org)
	}
	if err := gitsync.Create(ctx, data.Repository(), folders...); err != nil {
		return nil, err
	}
	// The hub gets new credentials at every start, so the previous run's kubeconfig no longer works.
	if err := os.Remove(data.Kubeconfig()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	binaries, err := findBinaries(ctx, options)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		options.Log.Warn("running without a hub, with the Git target alone", "reason", err)
		return &environment{noHub: err}, localhub.KillOrphans(data.hub())
	}

	options.Log.Info("starting the hub", "programs", binaries)
	e := &environment{}
	e.hub, err = localhub.Start(ctx, data.hub(), binaries)
	if err != nil {
		return nil, err
	}
	var steps errgroup.Group
	steps.Go(func() error { return e.setUpHub(ctx, data, backends, options) })
	if options.Workload {
		steps.Go(func() (err error) {
			e.workload, err = e.hub.StartWorkload(ctx)
			return err
		})
	}
	err = steps.Wait()
	if err == nil && options.Workload {
		err = e.simulation.UseWorkload(ctx, e.workload.Kubeconfig)
	}
	if err != nil {
		return nil, errors.Join(err, ctx.Err(), e.stop())
	}
	return e, nil
}

func findBinaries(ctx context.Context, options Options) (string, error) {
	source := localhub.Source{Assets: options.Assets}
	if source.Assets == "" {
		var err error
		source, err = localhub.DefaultSource()
		if err != nil {
			return "", err
		}
	}
	return source.Binaries(ctx, options.Log)
}

func (e *environment) setUpHub(ctx context.Context, data Folder, backends []sim.Backend, options Options) (err error) {
	e.simulation, err = sim.Install(ctx, e.hub.Config, options.Log, append(slices.Clone(backends), gitsync.Backend(data.Repository()))...)
	if err != nil {
		return err
	}
	if data.isNew() {
		if err := createUnmanagedCluster(ctx, e.hub.Config); err != nil {
			return err
		}
	}
	e.sync, err = gitsync.New(data.Repository(), data.file("hub", "synced.json"), e.hub.Config, options.Log)
	if err != nil {
		return err
	}
	return writePrivate(data.Kubeconfig(), e.hub.Kubeconfig)
}

func (e *environment) run(ctx context.Context, stageTime func() time.Duration) error {
	if e.hub == nil {
		return nil
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return e.simulation.Run(ctx, stageTime) })
	e.sync.Run(ctx, gitPoll)
	return group.Wait()
}

func (e *environment) stop() error {
	if e.hub == nil {
		return nil
	}
	var err error
	if e.workload != nil {
		err = e.workload.Stop()
	}
	return errors.Join(err, e.hub.Stop())
}
