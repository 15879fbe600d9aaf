package api

import (
	"context"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/request"
)

func (h *handlers) listActions(ctx context.Context, caller identity.Caller, in *ClusterPath) (*reply[apitypes.List[plan.Action]], error) {
	available, err := h.Requests.CheckedActions(ctx, caller, in.Org, in.Name)
	return listOf(available.Actions, "", func(action plan.Action) plan.Action { return action }), err
}

// ActionRequest is the body of a call that runs a quick action, such as scaling or upgrading a cluster.
type ActionRequest struct {
	Answers      map[string]string `json:"answers,omitempty" doc:"By question name. A question that is left out takes its default."`
	BaseRevision int               `json:"baseRevision,omitempty" doc:"If given, it must be the current revision."`
	Reason       string            `json:"reason,omitempty"`
	apitypes.Reviewed
}

type takeActionInput struct {
	ClusterPath
	Action string `path:"action"`
	Body   ActionRequest
}

func (h *handlers) takeAction(ctx context.Context, caller identity.Caller, in *takeActionInput) (proposal, error) {
	draft, err := h.Requests.DraftOfAction(ctx, caller, request.ActionInput{
		Org: in.Org, Cluster: in.Name, Action: in.Action, Answers: in.Body.Answers, Revision: in.Body.BaseRevision, Reason: in.Body.Reason,
	})
	return proposal{draft, in.Body.Reviewed}, err
}

func (h *handlers) finishDeletion(ctx context.Context, caller identity.Caller, in *ClusterPath) (*reply[apitypes.ClusterDetail], error) {
	if err := h.Fleet.FinishDeletion(ctx, caller, in.Org, in.Name); err != nil {
		return nil, err
	}
	return h.getCluster(ctx, caller, in)
}
