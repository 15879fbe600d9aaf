package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"slipway.dev/slipway/internal/access"
	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/identity"
)

func (h *handlers) registerAccess(api huma.API) {
	const path = "/clusters/{name}/access"
	register(h, api, "get-access", http.MethodGet, path, http.StatusOK, h.getAccess)
	register(h, api, "get-server", http.MethodGet, path+"/server", http.StatusOK, h.getServer)
	register(h, api, "create-cluster-token", http.MethodPost, path+"/token", http.StatusOK, h.createClusterToken)
	register(h, api, "revoke-access", http.MethodPost, path+"/revoke", http.StatusNoContent, h.setRevoked(true))
	register(h, api, "restore-access", http.MethodPost, path+"/restore", http.StatusNoContent, h.setRevoked(false))
	register(h, api, "request-access", http.MethodPost, path+"/requests", http.StatusCreated, h.requestAccess)
	register(h, api, "approve-access", http.MethodPost, path+"/requests/{id}/approve", http.StatusNoContent, h.approveAccess)
	register(h, api, "end-access", http.MethodPost, path+"/requests/{id}/end", http.StatusNoContent, h.endAccess)
}

func accessRequestOf(r access.Request) apitypes.AccessRequest {
	return apitypes.AccessRequest{
		ID: r.ID, Requester: r.Requester.Name, State: r.State, Missing: r.Missing.String(), Obstacle: r.Obstacle, EndsAt: r.EndsAt,
		AccessOrder: apitypes.AccessOrder{ClusterRole: r.ClusterRole, Duration: r.Duration.String(), Reason: r.Reason},
	}
}

func (h *handlers) getAccess(ctx context.Context, caller identity.Caller, in *ClusterPath) (*reply[apitypes.Access], error) {
	o, err := h.Access.Overview(ctx, caller, in.Org, in.Name)
	return &reply[apitypes.Access]{apitypes.Access{
		Personal: o.Personal, ClusterRoles: o.ClusterRoles, Requests: convertAll(o.Requests, accessRequestOf),
		Requestable: convertAll(o.Requestable, func(rule config.AccessRule) apitypes.Requestable {
			return apitypes.Requestable{ClusterRole: rule.ClusterRole, Longest: rule.OnRequest.String()}
		}),
		Holders: convertAll(o.Accounts, func(a access.Account) apitypes.AccessHolder {
			return apitypes.AccessHolder{
				User: a.User.ID, Name: a.User.Name, ServiceAccount: a.Name, ClusterRoles: a.ClusterRoles, ExpiresAt: a.ExpiresAt,
				Ending: a.Ending, Fault: a.Fault,
			}
		}),
		Revoked: convertAll(o.Revocations, func(r cluster.Revocation) apitypes.AccessHolder {
			return apitypes.AccessHolder{User: r.User.ID, Name: r.User.Name}
		}),
	}}, err
}

type entryInput struct {
	ClusterPath
	Endpoint string `query:"entrance" doc:"The name of one of the cluster's entrances, if it has several."`
	ID       string `query:"id" doc:"If given, it must be the cluster's."`
}

func (in *entryInput) entry() access.Entry {
	return access.Entry{Org: in.Org, Name: in.Name, Endpoint: in.Endpoint, ID: in.ID}
}

func (h *handlers) getServer(ctx context.Context, caller identity.Caller, in *entryInput) (*reply[apitypes.Server], error) {
	target, err := h.Access.Target(ctx, caller, in.entry())
	return &reply[apitypes.Server]{apitypes.Server{ID: target.ID, ServerAddress: target.Server}}, err
}

func (h *handlers) createClusterToken(ctx context.Context, caller identity.Caller, in *entryInput) (*reply[cluster.Credential], error) {
	credential, err := h.Access.Token(ctx, caller, in.entry(), access.PluginLifetime)
	return &reply[cluster.Credential]{credential}, err
}

type revokeInput struct {
	ClusterPath
	Body apitypes.AccessUser
}

func (h *handlers) setRevoked(revoked bool) operation[revokeInput, struct{}] {
	return func(ctx context.Context, caller identity.Caller, in *revokeInput) (*struct{}, error) {
		return nil, h.Access.SetRevoked(ctx, caller, in.Org, in.Name, in.Body.User, revoked)
	}
}

type accessOrderInput struct {
	ClusterPath
	Body apitypes.AccessOrder
}

func (h *handlers) requestAccess(
	ctx context.Context, caller identity.Caller, in *accessOrderInput,
) (*reply[apitypes.AccessRequest], error) {
	r, err := h.Access.Request(ctx, caller, in.Org, in.Name, access.Order(in.Body))
	return &reply[apitypes.AccessRequest]{accessRequestOf(r)}, err
}

type accessRequestInput struct {
	ClusterPath
	ID string `path:"id"`
}

func (h *handlers) approveAccess(ctx context.Context, caller identity.Caller, in *accessRequestInput) (*struct{}, error) {
	return nil, h.Access.Approve(ctx, caller, in.Org, in.Name, in.ID)
}

func (h *handlers) endAccess(ctx context.Context, caller identity.Caller, in *accessRequestInput) (*struct{}, error) {
	return nil, h.Access.End(ctx, caller, in.Org, in.Name, in.ID)
}
