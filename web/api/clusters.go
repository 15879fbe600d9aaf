package api

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/portal"
)

// Cluster is a cluster's status.
type Cluster struct {
	Name      string        `json:"name"`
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
	Values      string             `json:"values"`
	Labels      map[string]string  `json:"labels,omitempty"`
	Credential  string             `json:"credential,omitempty"`
	LastRequest string             `json:"lastRequest"`
	Leftovers   []cluster.Leftover `json:"leftovers,omitempty" doc:"What a delete has left on the hub, in the order in which it is safe to delete."`
	Entrances   []Entrance         `json:"entrances,omitempty"`
}

func clusterOf(c portal.Cluster) Cluster {
	return Cluster{
		Name: c.Name, Phase: c.Phase, Revision: c.Revision, Summary: c.Summary, Stale: c.Stale(), ReadOnly: c.ReadOnly(),
		Stuck: c.Stuck(), Progress: progressOf(c.Cluster),
		Version: c.Version, Template: c.Template, Target: c.Target, CreatedAt: c.CreatedAt, ExpiresAt: c.Expiry.Due(),
	}
}

type listClustersInput struct {
	Org     string        `path:"org"`
	Search  string        `query:"q"`
	Version string        `query:"version"`
	Phase   cluster.Phase `query:"phase" enum:"Requested,Provisioning,Ready,Updating,Degraded,Hibernating,Failed,Deleting,Deleted"`
	Paging
}

func (h *handlers) listClusters(ctx context.Context, caller portal.Caller, in *listClustersInput) (*reply[List[Cluster]], error) {
	page, err := h.portal.Fleet(ctx, caller, in.Org, portal.FleetQuery{Search: in.Search, Version: in.Version, Phase: in.Phase, After: in.After, Limit: in.size()})
	return listOf(page.Items, page.Next, clusterOf), err
}

// ClusterPath names a cluster.
type ClusterPath struct {
	Org  string `path:"org"`
	Name string `path:"name"`
}

func (h *handlers) getCluster(ctx context.Context, caller portal.Caller, in *ClusterPath) (*reply[ClusterDetail], error) {
	c, err := h.portal.Cluster(ctx, caller, in.Org, in.Name)
	if err != nil {
		return nil, err
	}
	removal, err := h.portal.Removal(ctx, caller, in.Org, in.Name)
	spec := c.Current.Spec
	return &reply[ClusterDetail]{ClusterDetail{
		Cluster: clusterOf(c.Cluster), Values: spec.Values, Labels: spec.Labels, Credential: spec.Credential, LastRequest: c.Last.ID,
		Leftovers: removal.Left,
		Entrances: entrancesOf(c.Access),
	}}, err
}
