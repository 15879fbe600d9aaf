package api

import (
	"cmp"
	"context"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/identity"
)

type decisionInput struct {
	RequestPath
	Body *apitypes.Decision
}

func (in *decisionInput) decision() *apitypes.Decision { return cmp.Or(in.Body, &apitypes.Decision{}) }

func (h *handlers) approve(ctx context.Context, caller identity.Caller, in *decisionInput) (*reply[apitypes.Request], error) {
	r, err := h.Requests.Approve(ctx, caller, in.Org, in.ID, in.decision().Digest)
	return &reply[apitypes.Request]{requestOf(r)}, err
}

func (h *handlers) reject(ctx context.Context, caller identity.Caller, in *decisionInput) (*reply[apitypes.Request], error) {
	r, err := h.Requests.Reject(ctx, caller, in.Org, in.ID, in.decision().Digest, in.decision().Reason)
	return &reply[apitypes.Request]{requestOf(r)}, err
}

func (h *handlers) requestChanges(ctx context.Context, caller identity.Caller, in *decisionInput) (*reply[apitypes.Request], error) {
	r, err := h.Requests.RequestChanges(ctx, caller, in.Org, in.ID, in.decision().Digest, in.decision().Reason)
	return &reply[apitypes.Request]{requestOf(r)}, err
}

func (h *handlers) withdraw(ctx context.Context, caller identity.Caller, in *decisionInput) (*reply[apitypes.Request], error) {
	r, err := h.Requests.Withdraw(ctx, caller, in.Org, in.ID)
	return &reply[apitypes.Request]{requestOf(r)}, err
}

func (h *handlers) retry(ctx context.Context, caller identity.Caller, in *decisionInput) (*reply[apitypes.Request], error) {
	r, err := h.Requests.Retry(ctx, caller, in.Org, in.ID)
	return &reply[apitypes.Request]{requestOf(r)}, err
}
