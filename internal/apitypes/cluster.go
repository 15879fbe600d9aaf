package apitypes

import (
	"fmt"
	"strconv"
	"strings"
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
	Drifted   bool          `json:"drifted,omitempty" doc:"True if the last check in the background found drift."`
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

	Owner           string            `json:"owner,omitempty"`
	AllLabels       map[string]string `json:"allLabels,omitempty" doc:"All that it has, also from its template and its values."`
	Nodes           int               `json:"nodes" doc:"The most that it runs."`
	Support         string            `json:"support,omitempty" enum:"deprecated,expired" doc:"Left out for a version that is supported."`
	TemplateChanged bool              `json:"templateChanged" doc:"True if the catalog's template differs from the cluster's snapshot of it."`
}

// ListedCluster is a Cluster in a list.
type ListedCluster struct {
	Cluster
	Labels map[string]string `json:"labels,omitempty" doc:"The same as allLabels."`
}

// ClusterColumns heads a table of the Cells of clusters.
var ClusterColumns = []string{
	"org", "name", "phase", "version", "support", "template", "templateChanged", "target", "owner", "nodes",
	"leastCost", "mostCost", "currency", "unpriced", "createdAt", "expiresAt", "labels",
}

// Cells returns the cluster as a row of a table. A cost that is not known is empty, and never 0.
func (c Cluster) Cells() []string {
	var least, most, expires string
	if isComplete := c.Cost.Currency != "" && !c.Cost.Unlimited && len(c.Cost.Unpriced) == 0; isComplete {
		least, most = fmt.Sprintf("%.2f", c.Cost.Least), fmt.Sprintf("%.2f", c.Cost.Most)
	} else if c.Cost.Least > 0 {
		least = fmt.Sprintf("%.2f", c.Cost.Least)
	}
	if !c.ExpiresAt.IsZero() {
		expires = c.ExpiresAt.Format(time.RFC3339)
	}
	return []string{
		c.Org, c.Name, string(c.Phase), c.Version, c.Support, c.Template, strconv.FormatBool(c.TemplateChanged), c.Target, c.Owner,
		strconv.Itoa(c.Nodes), least, most, c.Cost.Currency, strings.Join(c.Cost.Unpriced, ", "), c.CreatedAt.Format(time.RFC3339), expires,
		cluster.LabelsText(c.AllLabels),
	}
}

// Transfer names a cluster's next owner.
type Transfer struct {
	Owner string `json:"owner" doc:"The email address, name or id of a member of the org."`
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
	LastRequest string             `json:"lastRequest"`
	Leftovers   []cluster.Leftover `json:"leftovers,omitempty" doc:"What a delete has left on the hub, in a safe order to delete it."`
	Endpoints   []Endpoint         `json:"entrances,omitempty"`
	Objects     []Object           `json:"objects,omitempty" doc:"What the hub shows of it, the main object first."`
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
	Selector string        `query:"selector" doc:"A Kubernetes label selector."`
	Owner    string        `query:"owner"`
	Support  string        `query:"support" doc:"deprecated or expired, for the clusters whose version is that."`
	Behind   bool          `query:"behind" doc:"Only clusters whose template has changed since their last delivery."`
	Sort     string        `query:"sort" doc:"A column such as name, version or cost. A minus in front reverses the order."`
	Paging
}
