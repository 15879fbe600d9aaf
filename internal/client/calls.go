package client

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
)

// Me returns the user whom the client's token belongs to.
func (c *Client) Me(ctx context.Context) (apitypes.Me, error) { return get[apitypes.Me](ctx, c, "/me") }

// Templates returns an org's catalog.
func (c *Client) Templates(ctx context.Context, org string) (apitypes.List[apitypes.Template], error) {
	return get[apitypes.List[apitypes.Template]](ctx, c, apiPath(org, "templates"))
}

// Template returns one template.
func (c *Client) Template(ctx context.Context, org, name string) (apitypes.TemplateDetail, error) {
	return get[apitypes.TemplateDetail](ctx, c, apiPath(org, "templates", name))
}

// TemplateImpact returns what a new version of a template would do to each of its clusters.
func (c *Client) TemplateImpact(ctx context.Context, t cluster.Template) (apitypes.List[apitypes.Impact], error) {
	encoded, err := json.Marshal(t)
	if err != nil {
		return apitypes.List[apitypes.Impact]{}, err
	}
	return post[apitypes.List[apitypes.Impact]](ctx, c, "/templates/impact", apitypes.TemplateDraft{Template: encoded})
}

// Clusters returns the clusters that match a filter, in one org or, if org is empty, in all of the user's orgs.
func (c *Client) Clusters(ctx context.Context, org string, f apitypes.ClusterFilter) (apitypes.List[apitypes.ListedCluster], error) {
	query := url.Values{"q": {f.Search}, "phase": {string(f.Phase)}, "template": {f.Template}, "target": {f.Target}, "version": {f.Version}}
	for name, value := range map[string]string{"selector": f.Selector, "owner": f.Owner, "support": f.Support, "sort": f.Sort} {
		query.Set(name, value)
	}
	query.Set("stuck", strconv.FormatBool(f.Stuck))
	query.Set("behind", strconv.FormatBool(f.Behind))
	return list[apitypes.ListedCluster](ctx, c, apiPath(org, "clusters"), query, 0)
}

// Cluster returns one cluster.
func (c *Client) Cluster(ctx context.Context, org, name string) (apitypes.ClusterDetail, error) {
	return get[apitypes.ClusterDetail](ctx, c, apiPath(org, "clusters", name))
}

// Transfer gives a cluster another owner.
func (c *Client) Transfer(ctx context.Context, org, name, owner string) error {
	return send(ctx, c, apiPath(org, "clusters", name, "transfer"), apitypes.Transfer{Owner: owner})
}

// Kubeconfig downloads a cluster's kubeconfig. If the cluster has several endpoints, endpoint names one.
func (c *Client) Kubeconfig(ctx context.Context, org, name, endpoint string) ([]byte, error) {
	path := apiPath(org, "clusters", name, "kubeconfig") + "?entrance=" + url.QueryEscape(endpoint)
	return c.call(ctx, http.MethodPost, path, nil)
}

// Timeline returns a cluster's entries after an id.
func (c *Client) Timeline(ctx context.Context, org, name string, after int64) ([]apitypes.Entry, error) {
	query := url.Values{"after": {strconv.FormatInt(after, 10)}}
	all, err := list[apitypes.Entry](ctx, c, apiPath(org, "clusters", name, "timeline"), query, 0)
	return all.Items, err
}

// Requests returns the newest requests that match a filter, in one org or, if org is empty, in all of the user's orgs.
func (c *Client) Requests(ctx context.Context, org string, f apitypes.RequestFilter) (apitypes.List[apitypes.Request], error) {
	query := url.Values{"state": {string(f.State)}, "inbox": {strconv.FormatBool(f.Inbox)}, "mine": {strconv.FormatBool(f.Mine)}}
	return list[apitypes.Request](ctx, c, apiPath(org, "requests"), query, f.Limit)
}

// Request returns one request.
func (c *Client) Request(ctx context.Context, org, id string) (apitypes.RequestDetail, error) {
	return get[apitypes.RequestDetail](ctx, c, apiPath(org, "requests", id))
}

// Decide approves, rejects, sends back, withdraws or retries a request.
func (c *Client) Decide(ctx context.Context, org, id string, verb apitypes.Verb, decision apitypes.Decision) (apitypes.Request, error) {
	return post[apitypes.Request](ctx, c, apiPath(org, "requests", id, string(verb)), decision)
}

// Proposal is what Preview and Submit send: a new request or, if RequestID is set, an edit of that request.
type Proposal struct {
	Org, RequestID string
	apitypes.Submission
}

// Preview returns the request that Submit would make.
func (c *Client) Preview(ctx context.Context, p Proposal) (apitypes.Preview, error) {
	return propose[apitypes.Preview](ctx, c, p, "/preview")
}

// Submit submits a new request, or an edit of one.
func (c *Client) Submit(ctx context.Context, p Proposal) (apitypes.Request, error) {
	return propose[apitypes.Request](ctx, c, p, "")
}

// Identical returns the open request that asks for the same as a proposal.
func (c *Client) Identical(ctx context.Context, p Proposal) (apitypes.Request, error) {
	return propose[apitypes.Request](ctx, c, p, "/identical")
}

func propose[T any](ctx context.Context, c *Client, p Proposal, suffix string) (T, error) {
	if p.RequestID != "" {
		edit := apitypes.Edit{Cluster: p.Cluster, RequestFields: p.RequestFields}
		return post[T](ctx, c, apiPath(p.Org, "requests", p.RequestID, "edit")+suffix, edit)
	}
	return post[T](ctx, c, apiPath(p.Org, "requests")+suffix, p.Submission)
}

// RequestPage returns the address of a request's page.
func (c *Client) RequestPage(r apitypes.Request) string {
	return c.URL + apiPath(r.Org, "requests", r.ID)
}
