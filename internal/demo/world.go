package demo

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sync/errgroup"

	"slipway.dev/slipway/internal/demo/gitsync"
	"slipway.dev/slipway/internal/demo/localhub"
	"slipway.dev/slipway/internal/demo/sim"
)

const gitPoll = 250 * time.Millisecond

// world is what lies beyond the portal. If noHub is set, that is only the repository.
type world struct {
	noHub      error
	hub        *localhub.Hub
	simulation *sim.Simulation
	sync       *gitsync.Sync
}

func startWorld(ctx context.Context, data Folder, backends []sim.Backend, options Options) (*world, error) {
	var folders []string
	for _, org := range orgs {
		folders = append(folders, "clusters/"+org)
	}
	if err := gitsync.Create(ctx, data.Repository(), folders...); err != nil {
		return nil, err
	}
	// The last run's credentials open nothing now.
	if err := os.Remove(data.Kubeconfig()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	binaries, err := findBinaries(ctx, options)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		options.Log.Warn("running without a hub, with the Git target alone", "reason", err)
		return &world{noHub: err}, localhub.KillOrphans(data.hub())
	}

	options.Log.Info("starting the hub", "programs", binaries)
	w := &world{}
	w.hub, err = localhub.Start(ctx, data.hub(), binaries)
	if err != nil {
		return nil, err
	}
	if err := w.equip(ctx, data, backends, options); err != nil {
		return nil, errors.Join(err, ctx.Err(), w.stop())
	}
	return w, nil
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

func (w *world) equip(ctx context.Context, data Folder, backends []sim.Backend, options Options) (err error) {
	w.simulation, err = sim.Install(ctx, w.hub.Config, options.Log, backends...)
	if err != nil {
		return err
	}
	if data.isNew() {
		if err := plantStranger(ctx, w.hub.Config); err != nil {
			return err
		}
	}
	w.sync, err = gitsync.New(data.Repository(), data.file("hub", "synced.json"), w.hub.Config, options.Log)
	if err != nil {
		return err
	}
	return writePrivate(data.Kubeconfig(), w.hub.Kubeconfig)
}

func (w *world) run(ctx context.Context, beat func() time.Duration) error {
	if w.hub == nil {
		return nil
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return w.simulation.Run(ctx, beat) })
	w.sync.Run(ctx, gitPoll)
	return group.Wait()
}

func (w *world) stop() error {
	if w.hub == nil {
		return nil
	}
	return w.hub.Stop()
}
