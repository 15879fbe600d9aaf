package fleet

import (
	"cmp"
	"context"
	"slices"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/observe"
)

// These bound what a page reads, however long the history.
const (
	historyEntries = 1500
	historyGaps    = 50
)

// History returns the stretch of a cluster's timeline that ends before an id or, with 0, now.
func (s *Service) History(
	ctx context.Context, caller identity.Caller, org, name string, before int64,
) (history cluster.History, err error) {
	c, err := s.cluster(ctx, caller, org, name)
	if err != nil {
		return history, err
	}
	db := s.Store
	history.Entries, err = db.EntriesBefore(ctx, c.ID, before, historyEntries)
	if err != nil {
		return history, err
	}
	if len(history.Entries) == 0 {
		return history, nil
	}
	slices.Reverse(history.Entries)
	first, last := history.Entries[0], history.Entries[len(history.Entries)-1]
	history.More = len(history.Entries) == historyEntries && first.ID > 1
	if history.More {
		history.Prior, err = db.StatesBefore(ctx, c.ID, first.ID, last.ID)
		if err != nil {
			return history, err
		}
	}
	pruned, err := db.PrunePoint(ctx, c.ID)
	if err != nil {
		return history, err
	}
	history.Gaps, err = s.gaps(ctx, c)
	if err != nil {
		return history, err
	}
	if before > 0 {
		history.Gaps = slices.DeleteFunc(history.Gaps, func(gap cluster.WatchGap) bool { return gap.From.After(last.Time) })
	}
	starts := []time.Time{first.Time, pruned.Time, time.Now().Add(-s.Config.Timeline.MaxAge.Duration)}
	if len(history.Gaps) >= historyGaps {
		starts = append(starts, history.Gaps[0].From)
	}
	history.From = slices.MaxFunc(starts, time.Time.Compare)
	return history, nil
}

// WatchGaps returns the latest times at which a cluster could not be watched, oldest first.
func (s *Service) WatchGaps(ctx context.Context, caller identity.Caller, org, name string) ([]cluster.WatchGap, error) {
	c, err := s.cluster(ctx, caller, org, name)
	if err != nil {
		return nil, err
	}
	return s.gaps(ctx, c)
}

func (s *Service) gaps(ctx context.Context, c cluster.Cluster) ([]cluster.WatchGap, error) {
	hub, watched := s.Hubs[c.Hub]
	if !watched {
		return nil, nil
	}
	status := hub.Observer.Status()
	gaps, err := s.Store.WatchGaps(ctx, c.Hub, c.CreatedAt, historyGaps)
	if err != nil {
		return nil, err
	}
	slices.Reverse(gaps)
	if c.Phase == cluster.Deleted {
		return slices.DeleteFunc(gaps, func(gap cluster.WatchGap) bool { return gap.From.After(c.ChangedAt) }), nil
	}
	if status.Initialized && status.Fault == "" {
		return gaps, nil
	}
	from, err := s.Store.WatchedUntil(ctx, c.Hub)
	return append(gaps, cluster.WatchGap{From: cmp.Or(from, c.CreatedAt), Cause: cmp.Or(status.Fault, observe.NotRunning)}), err
}
