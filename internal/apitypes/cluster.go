package apitypes

import (
	"time"

	"slipway.dev/slipway/internal/cluster"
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

// Endpoint is where a cluster answers.
type Endpoint struct {
	Name       string `json:"name,omitempty" doc:"Set where there are several, as for the claims of a pool."`
	APIURL     string `json:"apiURL,omitempty"`
	ConsoleURL string `json:"consoleURL,omitempty"`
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
