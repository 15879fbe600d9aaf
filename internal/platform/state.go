package platform

import (
	"cmp"
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/drift"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/plan"
)

// LiveState is what a cluster's hub and Git target have of it now.
type LiveState struct {
	plan.LiveObjects
	Ahead cluster.TargetAhead
	// Unknown says why it could not be read. HubUnread is set if that is the hub's part,
	// and Starting if the hub is only being read for the first time.
	Unknown             string
	HubUnread, Starting bool
}

// ReadState reads a cluster's objects from its hub, and checks whether the hub or Git is ahead of the database. Any fetch from Git
// after notBefore will do.
func (p *Platform) ReadState(
	ctx context.Context, c cluster.Cluster, current cluster.Request, notBefore time.Time, timeout time.Duration,
) (LiveState, error) {
	state, err := p.readHub(ctx, c, current.Plan, timeout)
	if err != nil {
		return state, err
	}
	if state.HubUnread {
		return state, nil
	}
	state.Ahead.RequestID, err = p.UnknownCommit(ctx, current.Plan, latest(notBefore, current.ChangedAt))
	if cluster.CodeOf(err) != "" {
		return LiveState{Unknown: err.Error()}, nil
	}
	return state, err
}

func (p *Platform) readHub(
	ctx context.Context, c cluster.Cluster, revision cluster.Plan, timeout time.Duration,
) (state LiveState, err error) {
	hub, watched := p.Hubs[c.Hub]
	if !watched {
		return state, nil
	}
	reading, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	state.Objects, err = hub.Target.Inspect(reading, revision)
	if err != nil {
		return LiveState{Unknown: HubReadMessage(c.Hub, err).Error(), HubUnread: true}, nil
	}
	throughGit := revision.InGit
	state.UnrecordedWrites = c.PartlyWritten
	main := state.Objects[revision.MainObject().Ref]
	if main == nil {
		state.Lagging = throughGit && c.UID == "" && c.ReadyRevision < c.Revision
		return state, nil
	}

	if uid := string(main.GetUID()); c.UID != "" && uid != c.UID {
		state.Ahead.UID = uid
	}
	onHub := driver.RevisionOf(main)
	if revision.Unmarked {
		// With no mark to go by, the fields tell.
		onHub = c.Revision
		if c.ReadyRevision < c.Revision && !drift.MatchesPlan(p.Drivers[c.Driver], main, revision) {
			onHub = cmp.Or(revision.BaseRevision, c.Revision)
		}
	}
	if onHub > c.Revision {
		state.Ahead.Revision = onHub
	}
	state.UnrecordedWrites = c.PartlyWritten || onHub != c.Revision || !state.Ahead.IsZero()
	if !throughGit || onHub >= c.Revision {
		return state, nil
	}
	earlier, err := p.Store.Revision(ctx, c.ID, onHub)
	if cluster.CodeOf(err) == cluster.NotFound {
		return state, nil // It is one that the database has missed.
	}
	// An annotation that someone has removed does not make the hub wait for a commit.
	state.Lagging, state.Earlier = c.ReadyRevision < c.Revision, earlier.Plan
	return state, err
}

// UnknownCommit returns the request of a cluster's last commit, if the database has no record of delivering it.
// A repository that cannot be read gives a refusal.
func (p *Platform) UnknownCommit(ctx context.Context, revision cluster.Plan, notBefore time.Time) (requestID string, err error) {
	repository, inGit := p.Targets[revision.Target].(delivery.HandEditReader)
	if !inGit {
		return "", nil
	}
	requestID, err = repository.LastRequest(ctx, revision, notBefore)
	if err != nil {
		return "", cluster.Refuse(cluster.Conflict, "The Git repository could not be read just now.")
	}
	if requestID == "" || requestID == revision.CatchUp.RequestID {
		return "", nil
	}
	delivered, err := p.Store.WasDelivered(ctx, requestID)
	if err != nil {
		return "", err
	}
	if delivered {
		return "", nil
	}
	return requestID, nil
}

// WatchFault says why the watches on a hub cannot be relied on just now. It returns the zero LiveState if they can, or if there is no
// hub.
func (p *Platform) WatchFault(hubName string) LiveState {
	hub, watched := p.Hubs[hubName]
	if !watched {
		return LiveState{}
	}
	status := hub.Observer.Status()
	switch {
	case status.Fault != "":
		return LiveState{Unknown: status.Fault + ".", HubUnread: true}
	case !status.Initialized:
		return LiveState{Unknown: "Hub " + hubName + " is being read for the first time.", HubUnread: true, Starting: true}
	}
	return LiveState{}
}
