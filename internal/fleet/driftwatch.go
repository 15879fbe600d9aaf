package fleet

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/platform"
	"slipway.dev/slipway/internal/store"
)

const (
	driftEvery = 5 * time.Second
	// sweepEvery is how often all clusters are checked, for what no watch has shown. sweepStep bounds the load that this puts on a hub.
	sweepEvery = time.Hour
	sweepStep  = 10
	// firstSweep is how long after a start, a reload or an election that happens, since edits may have gone unseen meanwhile.
	firstSweep = time.Minute
)

// WatchDrift checks a hub's clusters for drift when its watches show that they were edited, until the context ends.
func (s *Service) WatchDrift(ctx context.Context, hub string, log *slog.Logger) {
	observer, due := s.Hubs[hub].Observer, map[string]string{}
	var sweep []cluster.Cluster
	nextSweep := time.Now().Add(firstSweep)
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(driftEvery):
		}
		maps.Copy(due, observer.TakeEdited())
		if !observer.IsLeader() || s.HubStatus(hub).Fault != "" {
			clear(due)
			sweep, nextSweep = nil, time.Now().Add(firstSweep)
			continue
		}
		var err error
		if len(sweep) == 0 && time.Now().After(nextSweep) {
			sweep, err = s.Store.ClustersOnHub(ctx, hub, []cluster.Phase{cluster.Ready, cluster.Degraded, cluster.Hibernating})
			// A reload ends a sweep, and must not always cut off the same clusters.
			rand.Shuffle(len(sweep), func(i, j int) { sweep[i], sweep[j] = sweep[j], sweep[i] })
			nextSweep = time.Now().Add(sweepEvery)
		}
		// Checks that have to be repeated count towards the step, so that they cannot pile up.
		step := min(len(sweep), max(sweepStep-len(due), 1))
		for _, c := range sweep[:step] {
			due[c.ID] = c.Org
		}
		sweep = sweep[step:]
		for id, org := range due {
			settled, failure := s.recordDrift(ctx, org, id)
			if settled {
				delete(due, id)
			}
			err = errors.Join(err, failure)
		}
		if err != nil && ctx.Err() == nil {
			log.Error("checking for drift", "hub", hub, "error", err)
		}
	}
}

// recordDrift reports false if the cluster has to be checked again.
func (s *Service) recordDrift(ctx context.Context, org, id string) (settled bool, err error) {
	c, err := s.Store.ClusterByID(ctx, org, id)
	if err != nil {
		return false, err
	}
	found, err := s.ReadDrift(ctx, c, time.Now().Add(-platform.GlanceAge))
	if err != nil {
		return true, err
	}
	if found.Unchecked != "" {
		return !found.Delivering && !found.Unreadable, nil
	}
	var detail string
	if len(found.Objects) > 0 {
		detail = fmt.Sprintf("%s is no longer as Slipway wrote it.", found.Objects[0].Ref)
	}
	if c.Drifted == (detail != "") {
		return true, nil
	}
	err = s.Store.Write(ctx, func(tx *store.Tx) error { return tx.SetDrifted(ctx, c, detail) })
	return err == nil, err
}
