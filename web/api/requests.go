package api

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/request"
)

func requestOf(r cluster.Request) apitypes.Request {
	_, warnings := findings(r.Findings)
	return apitypes.Request{
		ID:               r.ID,
		State:            r.State,
		Digest:           r.Digest,
		Kind:             r.Plan.Operation,
		Org:              r.Spec.Org,
		Cluster:          r.Spec.Name,
		Template:         r.Spec.Template,
		Target:           r.Spec.Target,
		BaseRevision:     r.Plan.BaseRevision,
		Requester:        r.Requester.Name,
		Reason:           r.Reason,
		Outcome:          r.Outcome,
		Commit:           r.Commit,
		Changes:          r.Plan.Changes,
		Warnings:         warnings,
		Unchecked:        r.Unchecked,
		CreatedAt:        r.CreatedAt,
		Rule:             r.Rule,
		ChangesRequested: r.ChangesRequested,
		Lifetime:         r.Plan.Lifetime.String(),
		Allocations:      allocationsOf(r.Spec),
		Rollout:          r.RolloutID,
		HeldUntil:        heldUntil(r),
		HeldUp:           r.HeldUp,
		Stopping:         r.Stopping(),
		CommitURL:        r.CommitURL,
		PullRequest:      pullRequestOf(r.PullRequest),
	}
}

func heldUntil(r cluster.Request) time.Time {
	if !r.HeldAt(time.Now()) {
		return time.Time{}
	}
	return r.HeldUntil
}

// RequestPath holds the URL path parameters that name a request.
type RequestPath struct {
	Org string `path:"org"`
	ID  string `path:"id"`
}

func (h *handlers) getRequest(ctx context.Context, caller identity.Caller, in *RequestPath) (*reply[apitypes.RequestDetail], error) {
	r, err := h.Requests.Request(ctx, caller, in.Org, in.ID)
	if err != nil {
		return nil, err
	}
	detail := apitypes.RequestDetail{
		Request:         requestOf(r.Request),
		ApprovalsNeeded: r.ApprovalsNeeded,
		Obstacle:        r.Obstacle,
		Chosen:          chosenOf(r.Spec),
		Payload:         payloadOf(r.PreviousSpec, r.Spec, r.Previous, r.Plan),
		History:         convertAll(r.History, entryOf),
	}
	detail.Hops = r.Cluster.HopsOf(r.Request)
	detail.CostChange = costChangeOf(r.Cost)
	detail.LapsesAt = r.Lapses
	detail.Quotas = convertAll(r.Quota, quotaOf)
	detail.Comments = commentsIn(r.History)
	detail.Approvers = convertAll(r.Approvals, func(approval cluster.Approval) string { return approval.Name })
	edits, err := h.Fleet.HandEditsInTheWay(ctx, caller, r.Request)
	detail.HandEdits = convertAll(edits.Files, handEditOf)
	return &reply[apitypes.RequestDetail]{detail}, err
}

// maxPageSize caps the limit parameter of every list.
const maxPageSize = 1000

type listRequestsInput struct {
	Org string `path:"org"`
	apitypes.RequestFilter
}

func (h *handlers) listAllRequests(
	ctx context.Context, caller identity.Caller, in *apitypes.RequestFilter,
) (*reply[apitypes.List[apitypes.Request]], error) {
	return h.listRequests(ctx, caller, &listRequestsInput{RequestFilter: *in})
}

func (h *handlers) listRequests(
	ctx context.Context, caller identity.Caller, in *listRequestsInput,
) (*reply[apitypes.List[apitypes.Request]], error) {
	query := request.Query{Org: in.Org, State: in.State, Inbox: in.Inbox, Mine: in.Mine, After: in.After, Limit: min(in.Limit, maxPageSize)}
	page, err := h.Requests.List(ctx, caller, query)
	return listOf(page.Items, page.Next, requestOf), err
}
