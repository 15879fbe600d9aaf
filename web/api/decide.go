package api

import (
	"cmp"
	"context"
	"fmt"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
)

type decisionInput struct {
	RequestPath
	Body *apitypes.Decision
}

// Decide calls the use case that a verb names. Pages and the API both go through it.
func (s Services) Decide(
	ctx context.Context, caller identity.Caller, org, id string, verb apitypes.Verb, decision apitypes.Decision,
) (cluster.Request, error) {
	switch verb {
	case apitypes.Approve:
		return s.Requests.Approve(ctx, caller, org, id, decision.Digest)
	case apitypes.Reject:
		return s.Requests.Reject(ctx, caller, org, id, decision.Digest, decision.Reason)
	case apitypes.RequestChanges:
		return s.Requests.RequestChanges(ctx, caller, org, id, decision.Digest, decision.Reason)
	case apitypes.Withdraw:
		return s.Requests.Withdraw(ctx, caller, org, id)
	case apitypes.OverrideWindow:
		return s.Requests.OverrideWindow(ctx, caller, org, id, decision.Reason)
	case apitypes.Retry:
		return s.Requests.Retry(ctx, caller, org, id)
	}
	return cluster.Request{}, fmt.Errorf("unknown verb %q", verb)
}

func (h *handlers) decide(verb apitypes.Verb) operation[decisionInput, reply[apitypes.Request]] {
	return func(ctx context.Context, caller identity.Caller, in *decisionInput) (*reply[apitypes.Request], error) {
		r, err := h.Decide(ctx, caller, in.Org, in.ID, verb, *cmp.Or(in.Body, &apitypes.Decision{}))
		return &reply[apitypes.Request]{requestOf(r)}, err
	}
}
