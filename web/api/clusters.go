package api

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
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

// ClusterOf returns a cluster as the API and its exports show it.
func ClusterOf(c fleet.Cluster) apitypes.Cluster {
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
		Drifted:   c.Drifted,
		Progress:  progressOf(c.Cluster),
		Version:   c.Version,
		Template:  c.Template,
		Target:    c.Target,
		Hub:       c.Hub,
		Cost:      costOf(c.Cost),
		CreatedBy: c.CreatedBy,
		CreatedAt: c.CreatedAt,
		ExpiresAt: c.Expiry.DueAt(),

		Owner: c.Owner(), AllLabels: c.Labels, Nodes: c.Nodes, Support: string(c.Support.State), TemplateChanged: c.TemplateChanged,
	}
}

func listedClusterOf(c fleet.Cluster) apitypes.ListedCluster {
	return apitypes.ListedCluster{Cluster: ClusterOf(c), Labels: c.Labels}
}

// CheckFilters refuses a query with a parameter that is not known. Ignoring a misspelt filter would select every cluster.
func CheckFilters(query url.Values, more ...string) error {
	known := slices.Concat([]string{
		"q", "template", "target", "version", "phase", "stuck", "selector", "owner", "support", "behind", "sort", "after",
	}, more)
	for name, given := range query {
		if !slices.Contains(known, name) {
			return cluster.Refuse(cluster.Malformed, "There is no filter %q. The filters are %s.", name, strings.Join(known, ", "))
		}
		if len(given) > 1 {
			return cluster.Refuse(cluster.Malformed, "The filter %s is given twice.", name)
		}
	}
	return nil
}

func (h *handlers) refuseUnknownFilters(ctx huma.Context, next func(huma.Context)) {
	r, w := humachi.Unwrap(ctx)
	query, unreadable := url.ParseQuery(r.URL.RawQuery)
	err := CheckFilters(query, "limit")
	if unreadable != nil {
		err = cluster.Refuse(cluster.Malformed, "The query cannot be read: %v.", unreadable)
	}
	if err != nil {
		ProblemFor(r.Context(), h.log, err).Write(w)
		return
	}
	next(ctx)
}

type transferInput struct {
	ClusterPath
	Body apitypes.Transfer
}

func (h *handlers) transfer(ctx context.Context, caller identity.Caller, in *transferInput) (*struct{}, error) {
	return nil, h.Requests.Transfer(ctx, caller, in.Org, in.Name, in.Body.Owner)
}

type listClustersInput struct {
	Org string `path:"org"`
	apitypes.ClusterFilter
}

func (h *handlers) listAllClusters(
	ctx context.Context, caller identity.Caller, in *apitypes.ClusterFilter,
) (*reply[apitypes.List[apitypes.ListedCluster]], error) {
	return h.listClusters(ctx, caller, &listClustersInput{ClusterFilter: *in})
}

func (h *handlers) listClusters(
	ctx context.Context, caller identity.Caller, in *listClustersInput,
) (*reply[apitypes.List[apitypes.ListedCluster]], error) {
	page, err := h.Fleet.List(ctx, caller, in.Org, fleet.Query{
		Filter: fleet.Filter{
			Search: in.Search, Template: in.Template, Target: in.Target, Version: in.Version, Phase: in.Phase, Stuck: in.Stuck,
			Selector: in.Selector, Owner: in.Owner, Support: config.SupportState(in.Support), Behind: in.Behind,
		},
		Sort: in.Sort, After: in.After, Limit: min(in.Limit, maxPageSize),
	})
	return listOf(page.Items, page.Next, listedClusterOf), err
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
		Cluster:     ClusterOf(c.Cluster),
		Chosen:      chosenOf(c.Current.Spec),
		LastRequest: c.Last.ID,
		Leftovers:   removal.Left,
		Endpoints:   endpointsOf(c.Access),
		Objects:     convertAll(c.Objects, objectOf),
	}}, err
}
