package fleet

import (
	"context"

	"slipway.dev/slipway/internal/addon"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/platform"
)

// AddOn is one of the objects that a template delivers with a cluster.
type AddOn struct {
	cluster.Ref
	addon.Readiness
}

// AddOns judges a cluster's add-ons by the objects that were read for its Drift.
func (s *Service) AddOns(ctx context.Context, c ClusterDetail, read platform.Drift) (addOns []AddOn) {
	if c.CheckChangeable() != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, platform.GlanceTimeout)
	defer cancel()
	clusterName := c.Current.Plan.MainObject().Name
	for _, object := range c.Current.Plan.AddOns() {
		readiness := addon.Readiness{Tone: cluster.Neutral, State: "Unknown", Detail: read.Unchecked}
		switch live, wasRead := read.Live.Objects[object.Ref]; {
		case !wasRead:
		case live == nil:
			readiness.State = "Not on the hub"
		default:
			state, err := s.Hubs[c.Hub].Target.AddOnState(ctx, object.Ref, clusterName)
			readiness = addon.ReadinessOf(live, state, clusterName)
			if err != nil {
				readiness = addon.Readiness{Tone: cluster.Neutral, State: "Unknown", Detail: platform.HubReadMessage(c.Hub, err).Error()}
			}
		}
		addOns = append(addOns, AddOn{object.Ref, readiness})
	}
	return addOns
}
