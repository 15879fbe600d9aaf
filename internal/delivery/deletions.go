package delivery

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/store"
)

// A deletion is looked at less often the longer nothing has happened to it.
const (
	trackPause    = 500 * time.Millisecond
	maxTrackPause = 30 * time.Second
	trackTimeout  = 30 * time.Second
)

// HubTarget is a Target that can say what is left of a plan.
type HubTarget interface {
	Target
	// Leftovers returns the cluster's own objects that exist, in the order in which it is safe to delete them.
	Leftovers(ctx context.Context, plan cluster.Plan) ([]cluster.Leftover, error)
	// Replaced reports whether another object than the one with a UID has the name of the plan's main object.
	Replaced(ctx context.Context, plan cluster.Plan, uid string) (bool, error)
}

// DeletionTracker follows the deletions on one hub until their objects are gone, whichever target they were delivered to. It asks
// the hub itself, because not every kind in a plan is watched.
type DeletionTracker struct {
	Store   *store.Store
	HubName string
	Hub     HubTarget
	// Elected reports whether this replica is the one that sweeps.
	Elected func() bool
	Log     *slog.Logger
}

// Run sweeps until the context ends.
func (s *DeletionTracker) Run(ctx context.Context) {
	tick := time.NewTicker(trackPause)
	defer tick.Stop()
	var looked map[string]time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		if !s.Elected() {
			continue
		}
		clusters, err := s.Store.ClustersOnHub(ctx, s.HubName, []cluster.Phase{cluster.Deleting})
		before := looked
		looked = map[string]time.Time{}
		for _, c := range clusters {
			if !c.Removing {
				continue // Someone else is deleting it.
			}
			looked[c.ID] = before[c.ID]
			if time.Since(before[c.ID]) >= min(time.Since(c.ChangedAt)/5, maxTrackPause) {
				looked[c.ID], err = time.Now(), errors.Join(err, s.track(ctx, c))
			}
		}
		if err != nil && ctx.Err() == nil {
			s.Log.Warn("following deletions", "hub", s.HubName, "error", err)
		}
	}
}

func (s *DeletionTracker) track(ctx context.Context, c cluster.Cluster) error {
	ctx, cancel := context.WithTimeout(ctx, trackTimeout)
	defer cancel()
	request, err := s.Store.LastRequest(ctx, c)
	if err != nil {
		return err
	}
	if !c.AwaitsRemoval(request) {
		return nil
	}
	if request.State != cluster.Delivered {
		// No later commit follows one that was called off, so nothing waits for one.
		request.Plan.LaterStages = nil
	}
	replaced, err := s.Hub.Replaced(ctx, request.Plan, c.UID)
	if err != nil {
		return err
	}
	if replaced {
		return s.endReplacedDeletion(ctx, c)
	}
	known, err := s.Store.DeletionProgress(ctx, c.ID)
	if err != nil {
		return err
	}
	found := known
	if known.FinishedBy != "" {
		found, err = s.finish(ctx, c, request, known)
		if err != nil {
			return err
		}
	}
	found.Left, err = s.Hub.Leftovers(ctx, request.Plan)
	if err != nil {
		return err
	}
	changed := !slices.Equal(found.Left, known.Left) || found.Trouble != known.Trouble
	goOn := nextStageDue(request, found.Left)
	if !changed && !goOn && len(found.Left) > 0 {
		return nil
	}
	return s.Store.Write(ctx, func(tx *store.Tx) error {
		c, err := tx.ClusterByID(ctx, c.Org, c.ID)
		if err != nil {
			return err
		}
		if c.Phase != cluster.Deleting || c.LastRequestID != request.ID {
			return nil
		}
		// An admin may have stepped in meanwhile. The next sweep goes on from that.
		latest, err := tx.DeletionProgress(ctx, c.ID)
		if err != nil {
			return err
		}
		if latest.FinishedBy != known.FinishedBy {
			return nil
		}
		if changed {
			if err := tx.SaveDeletionProgress(ctx, c, found); err != nil {
				return err
			}
		}
		if goOn {
			return queueNextStage(ctx, tx, c, request)
		}
		// What the controllers made for the cluster is known only from watching.
		seen, err := tx.ObjectStatuses(ctx, c.ID)
		if err != nil {
			return err
		}
		if len(seen)+len(found.Left) > 0 {
			return nil
		}
		return tx.UpdateCluster(ctx, c, c.AsDeleted("All of the cluster's objects are gone from the hub.", tx.Now))
	})
}

// endReplacedDeletion ends the deletion of a cluster whose name a newer one has taken, as after the database has been restored.
func (s *DeletionTracker) endReplacedDeletion(ctx context.Context, seen cluster.Cluster) error {
	return s.Store.Write(ctx, func(tx *store.Tx) error {
		c, err := tx.ClusterByID(ctx, seen.Org, seen.ID)
		if err != nil {
			return err
		}
		if c.LastRequestID != seen.LastRequestID {
			return nil
		}
		return tx.UpdateCluster(ctx, c, c.AsDeleted("The hub has another cluster of this name now. Slipway has not touched it.", tx.Now))
	})
}

// finish takes the next step of the approved plan on the hub. After a refusal, it takes an admin to try again.
func (s *DeletionTracker) finish(
	ctx context.Context, c cluster.Cluster, request cluster.Request, removal cluster.DeletionProgress,
) (cluster.DeletionProgress, error) {
	stillUsed, err := s.Store.SharedObjectsInUse(ctx, request.ClusterID)
	if err != nil {
		return removal, err
	}
	_, err = s.Hub.Deliver(ctx, Job{RequestID: request.ID, Plan: request.Plan, UID: c.UID, StillUsed: stillUsed})
	switch _, betweenSteps := errors.AsType[WaitingError](err); {
	case err == nil, betweenSteps:
		removal.Trouble = ""
	case cluster.CodeOf(err) != "":
		removal.FinishedBy, removal.Trouble = "", err.Error()
	default:
		removal.Trouble = "Slipway keeps trying: " + err.Error()
	}
	return removal, nil
}
