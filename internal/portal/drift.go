package portal

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"slipway.dev/slipway/internal/cluster"
	hubtarget "slipway.dev/slipway/internal/delivery/hub"
	"slipway.dev/slipway/internal/drift"
	"slipway.dev/slipway/internal/driver"
)

// inspectTime is short, since a cluster's page waits for it.
const inspectTime = 3 * time.Second

// Drift is how a cluster's objects differ from its revision.
type Drift struct {
	// Unchecked says why there is no verdict. Unreadable is set if that is a fault.
	Unchecked  string
	Unreadable bool
	Objects    []Drifted

	wrote, accepted []*driver.Object
}

// Drifted is an object that is gone, or has fields that differ.
type Drifted struct {
	cluster.Ref
	Gone   bool          `json:"gone,omitempty"`
	Fields []drift.Field `json:"fields,omitempty"`
}

// Drift reads a cluster's objects from its hub, and compares them with what Slipway wrote.
func (p *Portal) Drift(ctx context.Context, caller Caller, org, name string) (Drift, error) {
	c, err := p.cluster(ctx, caller, org, name)
	if err != nil {
		return Drift{}, err
	}
	last, err := p.parts.Store.LastRequest(ctx, c)
	hub, watched := p.parts.Hubs[c.Hub]
	switch {
	case err != nil:
		return Drift{}, err
	case changeable(c) != nil:
		return Drift{Unchecked: "Slipway has written nothing that should be on the hub."}, nil
	case !watched, hub.Observer.Status().Fault != "":
		return Drift{Unchecked: "Slipway cannot see this cluster's hub."}, nil
	case last.State == cluster.Approved:
		return Drift{Unchecked: "A change is being delivered."}, nil
	}
	current, err := p.parts.Store.Revision(ctx, c.ID, c.Revision)
	if err != nil {
		return Drift{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, inspectTime)
	defer cancel()
	twins, err := hub.Target.Inspect(ctx, current.Plan)
	switch {
	case err != nil:
		return Drift{Unchecked: unreadable(c.Hub, err).Error(), Unreadable: true}, nil
	case len(current.Plan.Files) > 0 && !p.arrived(c, current.Plan, twins):
		return Drift{Unchecked: "The last commit has not reached the hub."}, nil
	}
	return compare(p.parts.Drivers[c.Driver], twins), nil
}

// arrived reports whether a GitOps engine has applied the cluster's revision.
func (p *Portal) arrived(c cluster.Cluster, plan cluster.Plan, twins []hubtarget.Twin) bool {
	main := twins[slices.IndexFunc(twins, func(twin hubtarget.Twin) bool { return twin.Main })].Live
	if c.ReadyRevision == c.Revision || main == nil {
		return c.ReadyRevision == c.Revision
	}
	if plan.Unmarked {
		return c.Revision == 1 || drift.Reflects(p.parts.Drivers[c.Driver], main, plan)
	}
	revision, _ := strconv.Atoi(main.GetAnnotations()[cluster.RevisionAnnotation])
	return max(revision, 1) == c.Revision
}

func compare(backEnd driver.Driver, twins []hubtarget.Twin) (d Drift) {
	for _, twin := range twins {
		d.wrote = append(d.wrote, twin.Wrote)
		switch {
		case twin.Live == nil:
			d.Objects = append(d.Objects, Drifted{Ref: twin.Ref, Gone: true})
		case twin.Shared:
			// It may be someone else's, or have been written for another cluster.
			d.accepted = append(d.accepted, twin.Wrote)
		default:
			fields, accepted := drift.Compare(twin.Wrote, twin.Live, hubtarget.FieldManager, drift.ByDesign(backEnd, twin.Live))
			if d.accepted = append(d.accepted, accepted); len(fields) > 0 {
				d.Objects = append(d.Objects, Drifted{Ref: twin.Ref, Fields: fields})
			}
		}
	}
	return d
}

// The ways to end drift.
const (
	RestoreDrift = "restore"
	AcceptDrift  = "accept"
)

// DraftOfDrift returns the update that writes the revision again, or the one that takes the hub's values into it.
func (p *Portal) DraftOfDrift(ctx context.Context, caller Caller, org, name, way string) (Draft, error) {
	draft, err := p.DraftOfCluster(ctx, caller, org, name, cluster.Update)
	if err != nil {
		return draft, err
	}
	d, err := p.Drift(ctx, caller, org, name)
	switch {
	case err != nil:
		return draft, err
	case way != RestoreDrift && way != AcceptDrift:
		return draft, cluster.Refuse(cluster.NotFound, "Drift can be restored or accepted.")
	case d.Unchecked != "":
		return draft, cluster.Refuse(cluster.Conflict, "%s", d.Unchecked)
	case len(d.Objects) == 0:
		return draft, cluster.Refuse(cluster.Conflict, "%s has not drifted.", name)
	case way == RestoreDrift:
		draft.Reason = "Undo the changes that were made on the hub."
		return draft, nil
	}
	draft.Reason = "Keep the changes that were made on the hub."
	draft.Spec, err = p.absorb(ctx, draft, d)
	return draft, err
}

func (p *Portal) absorb(ctx context.Context, draft Draft, d Drift) (cluster.Spec, error) {
	was := draft.Spec
	c, err := p.parts.Store.Cluster(ctx, was.Org, was.Name)
	if err != nil {
		return was, err
	}
	delivered, err := p.parts.Store.Revision(ctx, c.ID, draft.BaseRevision)
	if err != nil {
		return was, err
	}
	current, err := p.revision(ctx, c, delivered)
	if err != nil {
		return was, err
	}
	now, err := current.Absorb(p.parts.Drivers[c.Driver], d.wrote, d.accepted)
	if err == nil && now.Values == was.Values && now.Options == was.Options && now.Credential == was.Credential && maps.Equal(now.Labels, was.Labels) {
		return was, cluster.Refuse(cluster.Conflict, "What has changed on the hub has no place in the values, so it can only be restored.")
	}
	return now, err
}
