package fleet

import (
	"context"
	"slices"
	"strings"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/cost"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/observe"
	"slipway.dev/slipway/internal/policy"
)

// Cluster is a cluster with the state of its hub. If that has a Fault, the phase is only the last known.
type Cluster struct {
	cluster.Cluster
	HubStatus observe.Status
	Labels    map[string]string
	Cost      cost.Estimate
	// Nodes is the most that it runs.
	Nodes   int
	Support config.Support
	// TemplateChanged is set if the catalog's template differs from the cluster's snapshot of it.
	TemplateChanged bool
}

func (s *Service) clusterOf(c cluster.Cluster, profile cluster.Profile) Cluster {
	shown := Cluster{Cluster: c, HubStatus: s.HubStatus(c.Hub), Labels: profile.Labels}
	if c.Phase != cluster.Deleted {
		shown.Nodes, shown.Support = profile.Shape.Nodes(), s.supportOf(c, profile)
		shown.Cost = s.Config.Prices.OfCluster(c, profile)
	}
	return shown
}

// Stale reports whether the phase may be out of date.
func (c Cluster) Stale() bool {
	return c.HubStatus.Fault != "" && (c.Revision > 0 || c.Discovered) && c.Phase != cluster.Deleted
}

// ClusterDetail is a cluster with its values and its objects' present conditions.
type ClusterDetail struct {
	Cluster
	// Current delivered the cluster's revision or, before there is one, asks for it.
	Current cluster.Request
	Last    cluster.Request
	// Objects has the main object first.
	Objects   []cluster.ObjectStatus
	Access    Access
	CanChange bool
	// Extensions are the longer lifetimes that it may ask for.
	Extensions  []cluster.Duration
	CanAdopt    bool
	CanTransfer bool
	Deprecated  *cluster.Deprecation
	// Namesakes are the org's other clusters that have or had the same name, newest first.
	Namesakes []cluster.Cluster
}

// Cluster returns one cluster.
func (s *Service) Cluster(ctx context.Context, caller identity.Caller, org, name string) (detail ClusterDetail, err error) {
	c, err := s.cluster(ctx, caller, org, name)
	if err != nil {
		return detail, err
	}
	db := s.Store
	profile, err := db.Profile(ctx, c.ID)
	if err != nil {
		return detail, err
	}
	detail.Cluster = s.clusterOf(c, profile)
	detail.Last, err = db.LastRequest(ctx, c)
	if err != nil {
		return detail, err
	}
	detail.Current = detail.Last
	if c.Revision > 0 || c.Discovered {
		detail.Current, err = db.Revision(ctx, c.ID, c.Revision)
		if err != nil {
			return detail, err
		}
	}
	detail.CanChange = caller.MayRequest(org) == nil && c.CheckChangeable() == nil && !detail.Last.State.Open()
	detail.CanTransfer = caller.MayTransfer(c) == nil
	detail.CanAdopt = caller.MayAdopt(org) == nil && c.CheckAdoptable() == nil && !detail.Last.State.Open()
	detail.Access, err = s.access(ctx, caller, c)
	if err != nil {
		return detail, err
	}
	if c.CheckChangeable() == nil {
		snapshot, err := s.TemplateSnapshot(ctx, c, detail.Current)
		if err != nil {
			return detail, err
		}
		detail.TemplateChanged, detail.Deprecated = snapshot.Newer != nil, snapshot.Deprecated
	}
	detail.Namesakes, err = db.Namesakes(ctx, c)
	if err != nil {
		return detail, err
	}
	rules, _ := s.Config.Org(org)
	detail.Extensions = policy.LifetimeExtensions(rules.Lifetime, c.Expiry, time.Now())
	detail.Objects, err = db.ObjectStatuses(ctx, c.ID)
	rank := func(s cluster.ObjectStatus) int {
		return slices.IndexFunc(detail.Current.Plan.Objects, func(o cluster.Object) bool { return o.Main && o.Ref == s.Ref })
	}
	slices.SortStableFunc(detail.Objects, func(a, b cluster.ObjectStatus) int { return rank(b) - rank(a) })
	return detail, err
}

// Timeline returns the entries after an id, oldest first.
func (s *Service) Timeline(ctx context.Context, caller identity.Caller, org, name string, after int64, limit int) ([]cluster.Entry, error) {
	c, err := s.cluster(ctx, caller, org, name)
	if err != nil {
		return nil, err
	}
	return s.Store.EntriesAfter(ctx, c.ID, after, limit)
}

// cluster finds a cluster by its name or its LastingName.
func (s *Service) cluster(ctx context.Context, caller identity.Caller, org, name string) (cluster.Cluster, error) {
	if _, err := caller.MembershipIn(org); err != nil {
		return cluster.Cluster{}, err
	}
	_, id, hasID := strings.Cut(name, "~")
	if !hasID {
		return s.Store.Cluster(ctx, org, name)
	}
	c, err := s.Store.ClusterByID(ctx, org, id)
	if err == nil && (c.LastingName() != name || !c.Existed()) {
		return cluster.Cluster{}, cluster.Refuse(cluster.NotFound, "There is no such cluster.")
	}
	return c, err
}
