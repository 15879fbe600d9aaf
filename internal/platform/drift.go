package platform

import (
	"context"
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

	Wrote, Accepted []*driver.Object
}

// Drifted is an object that is gone, or has fields that differ.
type Drifted struct {
	cluster.Ref
	Gone   bool          `json:"gone,omitempty"`
	Fields []drift.Field `json:"fields,omitempty"`
}

// ReadDrift reads a cluster's objects from its hub, and compares them with what Slipway wrote.
func (p *Platform) ReadDrift(ctx context.Context, c cluster.Cluster) (Drift, error) {
	last, err := p.Store.LastRequest(ctx, c)
	hub, watched := p.Hubs[c.Hub]
	switch {
	case err != nil:
		return Drift{}, err
	case c.Changeable() != nil:
		return Drift{Unchecked: "Slipway has written nothing that should be on the hub."}, nil
	case !watched, hub.Observer.Status().Fault != "":
		return Drift{Unchecked: "Slipway cannot see this cluster's hub."}, nil
	case last.State == cluster.Approved:
		return Drift{Unchecked: "A change is being delivered."}, nil
	}
	current, err := p.Store.Revision(ctx, c.ID, c.Revision)
	if err != nil {
		return Drift{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, inspectTime)
	defer cancel()
	twins, err := hub.Target.Inspect(ctx, current.Plan)
	switch {
	case err != nil:
		return Drift{Unchecked: Unreadable(c.Hub, err).Error(), Unreadable: true}, nil
	case len(current.Plan.Files) > 0 && !p.arrived(c, current.Plan, twins):
		return Drift{Unchecked: "The last commit has not reached the hub."}, nil
	}
	return compare(p.Drivers[c.Driver], twins), nil
}

// arrived reports whether a GitOps engine has applied the cluster's revision.
func (p *Platform) arrived(c cluster.Cluster, plan cluster.Plan, twins []hubtarget.Twin) bool {
	main := twins[slices.IndexFunc(twins, func(twin hubtarget.Twin) bool { return twin.Main })].Live
	if c.ReadyRevision == c.Revision || main == nil {
		return c.ReadyRevision == c.Revision
	}
	if plan.Unmarked {
		return c.Revision == 1 || drift.Reflects(p.Drivers[c.Driver], main, plan)
	}
	revision, _ := strconv.Atoi(main.GetAnnotations()[cluster.RevisionAnnotation])
	return max(revision, 1) == c.Revision
}

func compare(backEnd driver.Driver, twins []hubtarget.Twin) (d Drift) {
	for _, twin := range twins {
		d.Wrote = append(d.Wrote, twin.Wrote)
		switch {
		case twin.Live == nil:
			d.Objects = append(d.Objects, Drifted{Ref: twin.Ref, Gone: true})
		case twin.Shared:
			// It may be someone else's, or have been written for another cluster.
			d.Accepted = append(d.Accepted, twin.Wrote)
		default:
			fields, accepted := drift.Compare(twin.Wrote, twin.Live, drift.FieldManager, drift.ByDesign(backEnd, twin.Live))
			if d.Accepted = append(d.Accepted, accepted); len(fields) > 0 {
				d.Objects = append(d.Objects, Drifted{Ref: twin.Ref, Fields: fields})
			}
		}
	}
	return d
}
