package rollout

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/store"
)

// leastSoak gives controllers time to act on a change that leaves an object's generation, and so its Ready condition, as it was.
const leastSoak = 4 * time.Second

// progress is what has become of a cluster whose request a rollout has opened.
type progress struct {
	state cluster.MemberState
	note  string
	// overdue is set if it has not become healthy within the deadline.
	overdue bool
}

// watch moves a cluster on that is taking the change, and pauses the rollout if that has gone wrong.
func (s *Service) watch(ctx context.Context, r cluster.Rollout, seen cluster.Member) error {
	now, err := s.progressOf(ctx, s.Store.Queries, r, seen)
	if err != nil {
		return err
	}
	pauses := now.overdue && r.State == cluster.RolloutRunning
	if now.state == seen.State && now.note == seen.Note && !pauses {
		return nil
	}
	return s.Store.Write(ctx, func(tx *store.Tx) error {
		r, rolloutErr := tx.Rollout(ctx, r.ID)
		member, memberErr := tx.Member(ctx, r.ID, seen.ClusterID)
		if err := cmp.Or(rolloutErr, memberErr); err != nil {
			return err
		}
		if !member.State.Active() {
			return nil
		}
		now, err := s.progressOf(ctx, tx.Queries, r, member)
		if err != nil {
			return err
		}
		if now.state != member.State {
			member.Since = tx.Now
		}
		member.State, member.Note = now.state, now.note
		if err := tx.SaveMember(ctx, r.ID, member); err != nil {
			return err
		}
		return pauseIfInTrouble(ctx, tx, r, now)
	})
}

// pauseIfInTrouble names no cluster, since people in all of the rollout's orgs read the cause.
func pauseIfInTrouble(ctx context.Context, tx *store.Tx, r cluster.Rollout, last progress) error {
	if r.State != cluster.RolloutRunning || last.state != cluster.MemberFailed && !last.overdue {
		return nil
	}
	status, err := tx.WaveStatus(ctx, r)
	switch {
	case err != nil:
		return err
	case last.overdue:
		r.Outcome = fmt.Sprintf("A cluster of wave %d has not become healthy within the deadline of %s.", r.Wave, r.Pace.Deadline)
	case status.Failed > max(r.Pace.MaxFailures, r.AcceptedFailures):
		r.Outcome = fmt.Sprintf("Too many clusters have failed: %d, where %d may.", status.Failed, r.Pace.MaxFailures)
	default:
		return nil
	}
	r.State = cluster.RolloutPaused
	return announce(ctx, tx, r, paused, "is paused")
}

func (s *Service) progressOf(ctx context.Context, q store.Queries, r cluster.Rollout, member cluster.Member) (progress, error) {
	c, clusterErr := q.ClusterByID(ctx, member.Org, member.ClusterID)
	request, requestErr := q.Request(ctx, member.Org, member.RequestID)
	if err := cmp.Or(clusterErr, requestErr); err != nil {
		return progress{}, err
	}
	now := s.stateOf(c, request, member)
	switch now.state {
	case cluster.MemberChanging:
		began := latest(member.Since, request.HeldUntil, r.ChangedAt)
		now.overdue = member.State == cluster.MemberChanging && q.Now().Sub(began) > r.Pace.Deadline
	case cluster.MemberSoaking:
		steady, steadyErr := q.SteadySince(ctx, c)
		known, knownErr := s.knownUntil(ctx, q, c)
		if err := cmp.Or(steadyErr, knownErr); err != nil {
			return now, err
		}
		// Time in which nobody was watching does not count.
		soaked := known.Sub(latest(member.Since, steady, s.Requests.Started))
		if member.State == cluster.MemberSoaking && soaked >= max(r.Pace.Soak, leastSoak) {
			now.state = cluster.MemberDone
		}
	}
	return now, nil
}

// knownUntil returns up to when a cluster's stored phase is known to be true. The replica that records its hub may have died since.
func (s *Service) knownUntil(ctx context.Context, q store.Queries, c cluster.Cluster) (time.Time, error) {
	if hub, watched := s.Hubs[c.Hub]; watched && !hub.Observer.IsLeader() {
		return q.WatchedUntil(ctx, c.Hub)
	}
	return q.Now(), nil
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

// stateOf tells where a cluster stands just now. One that is healthy with the change is soaking.
func (s *Service) stateOf(c cluster.Cluster, request cluster.Request, member cluster.Member) progress {
	in := func(state cluster.MemberState, note string) progress { return progress{state: state, note: note} }
	hub := s.HubStatus(c.Hub)
	switch {
	case request.RolloutID == "":
		return in(cluster.MemberFailed, "Its request has been edited, and is no longer the rollout's.")
	case request.State == cluster.DeliveryFailed:
		return in(cluster.MemberFailed, request.Outcome)
	case request.State.Declined():
		return in(cluster.MemberSetAside, "Its request was "+string(request.State)+".")
	case request.State == cluster.AwaitingMerge:
		return in(cluster.MemberChanging, "Its pull request waits to be merged.")
	case request.State != cluster.Delivered:
		return in(cluster.MemberChanging, request.Outcome)
	case c.Removing || c.Revision > member.BaseRevision+1:
		return in(cluster.MemberFailed, "It was changed again before it had proved healthy.")
	case c.Hub == "":
		return in(cluster.MemberSoaking, "It is in Git. Slipway watches no hub behind its target, and cannot tell whether it is healthy.")
	case !hub.Initialized || hub.Fault != "":
		return in(cluster.MemberChanging, "Its hub cannot be read just now.")
	case c.Phase == cluster.Failed, c.Phase == cluster.Degraded:
		return in(cluster.MemberFailed, c.Summary)
	// The phase is Ready only once the hub's object has this revision, and a status that is not stale.
	case c.Phase == cluster.Ready && c.ReadyRevision == c.Revision:
		return in(cluster.MemberSoaking, "")
	}
	return in(cluster.MemberChanging, c.Summary)
}
