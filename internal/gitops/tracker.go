package gitops

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/store"
)

// The engines are asked every quickPause while a commit has moved within quietAfter, and else every slowPause.
const (
	quickPause   = time.Second
	slowPause    = 4 * time.Second
	quietAfter   = time.Minute
	checkTimeout = 30 * time.Second
)

// Tracker follows the commits that are on their way to one hub, and stores at which hop each is. While there are none, it does not call
// the hub.
type Tracker struct {
	Store   *store.Store
	Config  *config.Config
	Targets map[string]delivery.Target
	Reader  *Reader
	// Elected reports whether this replica is the one that records the hub.
	Elected func() bool
	Log     *slog.Logger

	// histories are those of the last check, by target.
	histories map[string]*cachedHistory
	lastMoved time.Time
}

// Run checks until the context ends.
func (t *Tracker) Run(ctx context.Context) {
	delivered, stop := t.Store.Listen(store.Delivered)
	defer stop()
	for pause, failing := quickPause, false; ; {
		select {
		case <-ctx.Done():
			return
		case <-delivered:
		case <-time.After(pause):
		}
		if !t.Elected() {
			continue
		}
		err := t.Check(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			t.Log.Warn("following commits", "hub", t.Reader.client.Name, "error", err)
		}
		failing = err != nil
		pause = slowPause
		if time.Since(t.lastMoved) < quietAfter {
			pause = quickPause
		}
	}
}

// Check reads the engines once, and stores what has changed. A commit that it cannot find out about stays as it was last seen.
func (t *Tracker) Check(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	clusters, err := t.Store.ClustersWithFollowedCommit(ctx, t.Reader.client.Name)
	if err != nil {
		return fmt.Errorf("finding the commits to follow: %w", err)
	}
	if len(clusters) == 0 {
		return nil
	}
	engines, err := t.Reader.read(ctx)
	if err != nil {
		return err
	}
	// A fetch that begins now has every commit of the branch that the engines have just named.
	histories, now := map[string]*cachedHistory{}, time.Now()
	for name, target := range t.Targets {
		histories[name] = newCachedHistory(target, now, t.histories[name])
	}
	t.histories = histories
	var faults []error
	for _, c := range clusters {
		if err := t.follow(ctx, engines, c); err != nil {
			faults = append(faults, fmt.Errorf("cluster %s/%s: %w", c.Org, c.Name, err))
		}
	}
	return errors.Join(faults...)
}

func (t *Tracker) follow(ctx context.Context, engines snapshot, c cluster.Cluster) error {
	var a applier
	said := report{HopStatus: cluster.HopStatus{Hop: cluster.HopFetched, State: cluster.HopUnknown, Message: engines.explainNoApplier()}}
	if history := t.histories[c.Target]; history != nil && len(engines.appliers) > 0 {
		request, err := t.Store.Revision(ctx, c.ID, c.Revision)
		if err != nil {
			return err
		}
		delivered := newChange(t.Config, history, request.Plan)
		delivered.commit = c.CommitProgress.Commit
		if best, found := engines.findApplier(ctx, delivered); found != noEvidence {
			a, said = best, best.report(ctx, best, delivered)
		}
		if history.err != nil {
			return history.err
		}
	}
	next := nextProgress(c, a, said)
	if next == c.CommitProgress {
		return nil
	}
	t.lastMoved = time.Now()
	return t.save(ctx, c, next)
}

// nextProgress combines what an engine says with what the hub shows. The applier is the zero value if none was found.
func nextProgress(c cluster.Cluster, a applier, said report) cluster.CommitProgress {
	next := c.CommitProgress
	next.Source, next.Applier = a.sourceName, a.name
	switch {
	case said.Hop == cluster.HopReady:
		next.At, next.Followed = said.HopStatus, false
	case said.mayBeRetry && next.Held():
		// The hold stands until the outcome is known, or it would clear and return at each retry.
	case c.HubShowsCommit() && !said.running && (!said.ownObject || c.Phase == cluster.Deleted):
		// The change has arrived, and no engine claims it.
		next.Source, next.Applier = "", ""
		next.At, next.Followed = cluster.HopStatus{Hop: cluster.HopReady, State: cluster.HopWaiting}, false
	default:
		next.At = said.HopStatus
	}
	return next
}

func (t *Tracker) save(ctx context.Context, seen cluster.Cluster, next cluster.CommitProgress) error {
	return t.Store.Write(ctx, func(tx *store.Tx) error {
		c, err := tx.ClusterByID(ctx, seen.Org, seen.ID)
		if err != nil {
			return err
		}
		if c.CommitProgress != seen.CommitProgress {
			return nil // The next check goes on from what has been stored meanwhile.
		}
		request, err := tx.Revision(ctx, c.ID, c.Revision)
		if err != nil {
			return err
		}
		if err := tx.AppendEntries(ctx, c.ID, next.EntriesSince(c.CommitProgress, request)...); err != nil {
			return err
		}
		return tx.UpdateCluster(ctx, c, c.WithCommitProgress(next))
	})
}
