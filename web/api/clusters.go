package api

import (
	"context"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/fleet"
	"slipway.dev/slipway/internal/identity"
)

func progressOf(c cluster.Cluster) apitypes.Progress {
	if !c.InProgress() {
		return apitypes.Progress{}
	}
	return apitypes.Progress{Since: c.Progress.Since, UsualSeconds: int(c.Progress.Usual.Seconds())}
}

func objectOf(s cluster.ObjectStatus) apitypes.Object {
	return apitypes.Object{Ref: s.Ref, Conditions: s.Conditions}
}

func clusterOf(c fleet.Cluster) apitypes.Cluster {
	return apitypes.Cluster{
		ID:        c.ID,
		Name:      c.Name,
		Org:       c.Org,
		Phase:     c.Phase,
		Revision:  c.Revision,
		Summary:   c.StatusSentence(),
		Stale:     c.Stale(),
		ReadOnly:  c.ReadOnly(),
		Stuck:     c.Stuck(),
		Progress:  progressOf(c.Cluster),
		Version:   c.Version,
		Template:  c.Template,
		Target:    c.Target,
		Hub:       c.Hub,
		Cost:      costOf(c.Cost),
		CreatedBy: c.CreatedBy,
		CreatedAt: c.CreatedAt,
		ExpiresAt: c.Expiry.DueAt(),
	}
}

type listClustersInput struct {
	Org string `path:"org"`
	apitypes.ClusterFilter
}

func (h *handlers) listAllClusters(
	ctx context.Context, caller identity.Caller, in *apitypes.ClusterFilter,
) (*reply[apitypes.List[apitypes.Cluster]], error) {
	return h.listClusters(ctx, caller, &listClustersInput{ClusterFilter: *in})
}

func (h *handlers) listClusters(
	ctx context.Context, caller identity.Caller, in *listClustersInput,
) (*reply[apitypes.List[apitypes.Cluster]], error) {
	page, err := h.Fleet.List(ctx, caller, in.Org, fleet.Query{
		Search:   in.Search,
		Template: in.Template,
		Target:   in.Target,
		Version:  in.Version,
		Phase:    in.Phase,
		Stuck:    in.Stuck,
		After:    in.After,
		Limit:    min(in.Limit, maxPageSize),
	})
	return listOf(page.Items, page.Next, clusterOf), err
}

// ClusterPath holds the URL path parameters that name a cluster.
type ClusterPath struct {
	Org  string `path:"org"`
	Name string `path:"name"`
}

func (h *handlers) getCluster(ctx context.Context, caller identity.Caller, in *ClusterPath) (*reply[apitypes.ClusterDetail], error) {
	c, err := h.Fleet.Cluster(ctx, caller, in.Org, in.Name)
	if err != nil {
		return nil, err
	}
	removal, err := h.Fleet.DeletionProgress(ctx, caller, in.Org, in.Name)
	return &reply[apitypes.ClusterDetail]{apitypes.ClusterDetail{
		Cluster:         clusterOf(c.Cluster),
		Chosen:          chosenOf(c.Current.Spec),
		LastRequest:     c.Last.ID,
		TemplateChanged: c.TemplateChanged,
		Leftovers:       removal.Left,
		Endpoints:       endpointsOf(c.Access),
		Objects:         convertAll(c.Objects, objectOf),
	}}, err
}
