package platform

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/plan"
)

const (
	// GlanceAge is how old a fetch from Git may be when a page is drawn. Pages are drawn again on every event, so a fresh one would cost
	// too much.
	GlanceAge = 15 * time.Second
	// GlanceTimeout is how long a page waits for a hub.
	GlanceTimeout = 3 * time.Second
)

// Drift is how a cluster's objects differ from its revision.
type Drift struct {
	plan.Drift
	// Unchecked says why there is no verdict. Unreadable is set if that is a fault.
	Unchecked  string
	Unreadable bool
	// Delivering is set if that is a change under way.
	Delivering bool
	// Ahead says in a sentence what the hub or Git has that the database has missed, if anything.
	Ahead string
	Live  plan.LiveObjects
}

// ReadDrift reads a cluster's objects from its hub, and compares them with what Slipway wrote.
func (p *Platform) ReadDrift(ctx context.Context, c cluster.Cluster, notBefore time.Time) (Drift, error) {
	last, err := p.Store.LastRequest(ctx, c)
	switch {
	case err != nil:
		return Drift{}, err
	case c.CheckChangeable() != nil:
		return Drift{Unchecked: "Slipway has written nothing that should be on the hub."}, nil
	case p.HubStatus(c.Hub).Fault != "":
		return Drift{Unchecked: "Slipway cannot see this cluster's hub."}, nil
	case last.State.InDeliveryQueue():
		return Drift{Unchecked: "A change is being delivered.", Delivering: true}, nil
	}
	current, err := p.Store.Revision(ctx, c.ID, c.Revision)
	if err != nil {
		return Drift{}, err
	}
	state, err := p.readHub(ctx, c, current.Plan, GlanceTimeout)
	if err != nil {
		return Drift{Unchecked: state.Unknown, Unreadable: true}, err
	}
	if state.HubUnread {
		return Drift{Unchecked: state.Unknown, Unreadable: true}, nil
	}
	// The page has its own note of a repository that cannot be read.
	fetching, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	state.Ahead.RequestID, _ = p.UnknownCommit(fetching, current.Plan, latest(notBefore, current.ChangedAt))

	found := Drift{Ahead: state.Ahead.Explain(c), Live: state.LiveObjects}
	switch {
	case state.Objects == nil:
		found.Unchecked = "Slipway cannot see this cluster's hub."
	case state.Lagging:
		found.Unchecked = "The last commit has not reached the hub."
	default:
		found.Drift, err = plan.FindDrift(p.Drivers[c.Driver], current.Plan, state.LiveObjects)
	}
	return found, err
}

// latest returns the time after which a fetch has both what was asked for and a change that Slipway has recorded.
func latest(notBefore, recorded time.Time) time.Time {
	if notBefore.After(recorded) {
		return notBefore
	}
	return recorded.Add(time.Millisecond)
}
