package apitypes

import (
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// Cluster is a cluster's name and status, as lists show it.
type Cluster struct {
	ID        string        `json:"id" doc:"Once it is deleted, NAME~ID names it, also if its name is used again."`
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
	Cost      Cost          `json:"cost,omitzero"`
	CreatedBy string        `json:"createdBy,omitempty"`
	CreatedAt time.Time     `json:"createdAt"`
	ExpiresAt time.Time     `json:"expiresAt,omitzero" doc:"The earliest time at which its lifetime gets it deleted."`
}

// Progress says when the running create, update or delete began, and how long one usually takes.
type Progress struct {
	Since        time.Time `json:"since"`
	UsualSeconds int       `json:"usualSeconds"`
}

// ClusterDetail is a Cluster with its values, its endpoints and its objects on the hub.
type ClusterDetail struct {
	Cluster
	Chosen
	LastRequest     string             `json:"lastRequest"`
	TemplateChanged bool               `json:"templateChanged" doc:"True if the catalog's template differs from the cluster's snapshot of it."`
	Leftovers       []cluster.Leftover `json:"leftovers,omitempty" doc:"What a delete has left on the hub, in a safe order to delete it."`
	Endpoints       []Endpoint         `json:"entrances,omitempty"`
	Objects         []Object           `json:"objects,omitempty" doc:"What the hub shows of it, the main object first."`
}

// Object is a Kubernetes object on a hub, with its current conditions.
type Object struct {
	cluster.Ref
	Conditions []cluster.Condition `json:"conditions,omitempty"`
}

// Endpoint holds the URLs of a cluster's API server and web console.
type Endpoint struct {
	Name       string `json:"name,omitempty" doc:"Set where there are several, as for the claims of a pool."`
	APIURL     string `json:"apiURL,omitempty"`
	ConsoleURL string `json:"consoleURL,omitempty"`
}

// ClusterFilter holds the query parameters that filter a list of clusters.
type ClusterFilter struct {
	Template string        `query:"template"`
	Target   string        `query:"target"`
	Search   string        `query:"q"`
	Version  string        `query:"version"`
	Phase    cluster.Phase `query:"phase" enum:"Requested,Provisioning,Ready,Updating,Degraded,Hibernating,Failed,Deleting,Deleted"`
	Stuck    bool          `query:"stuck" doc:"Only clusters that take far longer than usual, or whose commit does not reach the hub."`
	Paging
}
