package client

import (
	"context"
	"net/http"
	"net/url"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
)

// Access returns who has access to a cluster.
func (c *Client) Access(ctx context.Context, org, name string) (apitypes.Access, error) {
	return get[apitypes.Access](ctx, c, apiPath(org, "clusters", name, "access"))
}

// Server returns the address of a cluster's API server.
func (c *Client) Server(ctx context.Context, org, name, endpoint string) (apitypes.Server, error) {
	return get[apitypes.Server](ctx, c, apiPath(org, "clusters", name, "access", "server")+"?entrance="+url.QueryEscape(endpoint))
}

// Credential returns a new token for the user on the cluster with a name and an id.
func (c *Client) Credential(ctx context.Context, org, name, id, endpoint string) (cluster.Credential, error) {
	query := url.Values{"id": {id}, "entrance": {endpoint}}
	return exchange[cluster.Credential](ctx, c, http.MethodPost, apiPath(org, "clusters", name, "access", "token")+"?"+query.Encode(), nil)
}

// SetRevoked keeps a user out of a cluster, or lets them in again.
func (c *Client) SetRevoked(ctx context.Context, org, name, user string, revoked bool) error {
	verb := "restore"
	if revoked {
		verb = "revoke"
	}
	return send(ctx, c, apiPath(org, "clusters", name, "access", verb), apitypes.AccessUser{User: user})
}

// RequestAccess asks for a ClusterRole on a cluster.
func (c *Client) RequestAccess(ctx context.Context, org, name string, order apitypes.AccessOrder) (apitypes.AccessRequest, error) {
	return post[apitypes.AccessRequest](ctx, c, apiPath(org, "clusters", name, "access", "requests"), order)
}

// DecideAccess approves or ends a request for access.
func (c *Client) DecideAccess(ctx context.Context, org, name, id, verb string) error {
	_, err := c.call(ctx, http.MethodPost, apiPath(org, "clusters", name, "access", "requests", id, verb), nil)
	return err
}
