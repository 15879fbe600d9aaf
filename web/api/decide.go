package api

import (
	"cmp"
	"context"

	"slipway.dev/slipway/internal/identity"
)

// Decision is the body of an approval, a rejection, a request for changes, a withdrawal or a retry.
type Decision struct {
	Digest string `json:"digest,omitempty" doc:"The digest that was reviewed. An approval needs it."`
	Reason string `json:"reason,omitempty" doc:"Why the request is rejected, or what should change."`
}

type decisionInput struct {
	RequestPath
	Body *Decision
}

func (in *decisionInput) decision() *Decision { return cmp.Or(in.Body, &Decision{}) }

func (h *handlers) approve(ctx context.Context, caller identity.Caller, in *decisionInput) (*reply[Request], error) {
	r, err := h.Requests.Approve(ctx, caller, in.Org, in.ID, in.decision().Digest)
	return &reply[Request]{requestOf(r)}, err
}

func (h *handlers) reject(ctx context.Context, caller identity.Caller, in *decisionInput) (*reply[Request], error) {
	r, err := h.Requests.Reject(ctx, caller, in.Org, in.ID, in.decision().Digest, in.decision().Reason)
	return &reply[Request]{requestOf(r)}, err
}

func (h *handlers) requestChanges(ctx context.Context, caller identity.Caller, in *decisionInput) (*reply[Request], error) {
	r, err := h.Requests.RequestChanges(ctx, caller, in.Org, in.ID, in.decision().Digest, in.decision().Reason)
	return &reply[Request]{requestOf(r)}, err
}

func (h *handlers) withdraw(ctx context.Context, caller identity.Caller, in *decisionInput) (*reply[Request], error) {
	r, err := h.Requests.Withdraw(ctx, caller, in.Org, in.ID)
	return &reply[Request]{requestOf(r)}, err
}

func (h *handlers) retry(ctx context.Context, caller identity.Caller, in *decisionInput) (*reply[Request], error) {
	r, err := h.Requests.Retry(ctx, caller, in.Org, in.ID)
	return &reply[Request]{requestOf(r)}, err
}
