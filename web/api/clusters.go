package api

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/fleet"
	"slipway.dev/slipway/internal/identity"
)

// Cluster is a cluster's status.
type Cluster struct {
	Name      string        `json:"name"`
	Org       string        `json:"org"`
	Phase     cluster.Phase `json:"phase"`
	Revision  int           `json:"revision" doc:"Counts deliveries, so it is 0 before the first."`
	Summary   string        `json:"summary,omitempty"`
	Stale     bool          `json:"stale" doc:"True while the hub cannot be read, so that the phase is the last known."`
	ReadOnly  bool          `json:"readOnly" doc:"True for a cluster that was discovered on a hub and has not been adopted."`
	Stuck     bool          `json:"stuck" doc:"True once a create, update or delete has taken far longer than is usual."`
	Progress  Progress      `json:"progress,omitzero"`
	Version   string        `json:"version,omitempty"`
	Template  string        `json:"template"`
	Target    string        `json:"target"`
	Hub       string        `json:"hub,omitempty" doc:"Left out if Slipway watches none behind the target, so that there is no status."`
	CreatedBy string        `json:"createdBy,omitempty"`
	CreatedAt time.Time     `json:"createdAt"`
	ExpiresAt time.Time     `json:"expiresAt,omitzero" doc:"The earliest time at which its lifetime gets it deleted."`
}

// Progress times the create, update or delete that is under way.
type Progress struct {
	Since        time.Time `json:"since"`
	UsualSeconds int       `json:"usualSeconds"`
}

func progressOf(c cluster.Cluster) Progress {
	if !c.Working() {
		return Progress{}
	}
	return Progress{Since: c.Progress.Since, UsualSeconds: int(c.Progress.Usual.Seconds())}
}

// ClusterDetail is a Cluster with what was chosen for it.
type ClusterDetail struct {
	Cluster
	Chosen
	LastRequest     string             `json:"lastRequest"`
	TemplateChanged bool               `json:"templateChanged" doc:"True if the catalog's template differs from the cluster's snapshot of it."`
	Leftovers       []cluster.Leftover `json:"leftovers,omitempty" doc:"What a delete has left on the hub, in the order in which it is safe to delete."`
	Endpoints       []Endpoint         `json:"entrances,omitempty"`
	Objects         []Object           `json:"objects,omitempty" doc:"What the hub shows of it, the main object first."`
}

// Object is an object on a hub, with its present conditions.
type Object struct {
	cluster.Ref
	Conditions []cluster.Condition `json:"conditions,omitempty"`
}

func objectOf(s cluster.ObjectStatus) Object { return Object{s.Ref, s.Conditions} }

func clusterOf(c fleet.Cluster) Cluster {
	return Cluster{
		Name: c.Name, Org: c.Org, Phase: c.Phase, Revision: c.Revision, Summary: c.Summary, Stale: c.Stale(), ReadOnly: c.ReadOnly(),
		Stuck: c.Stuck(), Progress: progressOf(c.Cluster),
		Version: c.Version, Template: c.Template, Target: c.Target, Hub: c.Hub, CreatedBy: c.CreatedBy, CreatedAt: c.CreatedAt, ExpiresAt: c.Expiry.Due(),
	}
}

// ClusterFilter narrows a list of clusters.
type ClusterFilter struct {
	Template string        `query:"template"`
	Target   string        `query:"target"`
	Search   string        `query:"q"`
	Version  string        `query:"version"`
	Phase    cluster.Phase `query:"phase" enum:"Requested,Provisioning,Ready,Updating,Degraded,Hibernating,Failed,Deleting,Deleted"`
	Paging
}

type listClustersInput struct {
	Org string `path:"org"`
	ClusterFilter
}

func (h *handlers) listAllClusters(ctx context.Context, caller identity.Caller, in *ClusterFilter) (*reply[List[Cluster]], error) {
	return h.listClusters(ctx, caller, &listClustersInput{ClusterFilter: *in})
}

func (h *handlers) listClusters(ctx context.Context, caller identity.Caller, in *listClustersInput) (*reply[List[Cluster]], error) {
	page, err := h.Fleet.List(ctx, caller, in.Org, fleet.Query{
		Search: in.Search, Template: in.Template, Target: in.Target, Version: in.Version, Phase: in.Phase, After: in.After, Limit: in.size(),
	})
	return listOf(page.Items, page.Next, clusterOf), err
}

// ClusterPath names a cluster.
type ClusterPath struct {
	Org  string `path:"org"`
	Name string `path:"name"`
}

func (h *handlers) getCluster(ctx context.Context, caller identity.Caller, in *ClusterPath) (*reply[ClusterDetail], error) {
	c, err := h.Fleet.Cluster(ctx, caller, in.Org, in.Name)
	if err != nil {
		return nil, err
	}
	removal, err := h.Fleet.Removal(ctx, caller, in.Org, in.Name)
	return &reply[ClusterDetail]{ClusterDetail{
		Cluster: clusterOf(c.Cluster), Chosen: chosenOf(c.Current.Spec), LastRequest: c.Last.ID,
		TemplateChanged: c.TemplateChanged,
		Leftovers:       removal.Left,
		Endpoints:       entrancesOf(c.Access),
		Objects:         listOf(c.Objects, "", objectOf).Body.Items,
	}}, err
}
