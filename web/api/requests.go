package api

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/platform"
	"slipway.dev/slipway/internal/request"
)

// Request is one create, update or delete.
type Request struct {
	ID           string            `json:"id"`
	State        cluster.State     `json:"state"`
	Digest       string            `json:"digest" doc:"What an approval must name."`
	Kind         cluster.Operation `json:"kind"`
	Org          string            `json:"org"`
	Cluster      string            `json:"cluster"`
	Template     string            `json:"template"`
	Target       string            `json:"target"`
	BaseRevision int               `json:"baseRevision"`
	Requester    string            `json:"requester"`
	Reason       string            `json:"reason,omitempty"`
	Outcome      string            `json:"outcome,omitempty" doc:"A rejection's reason, a delivery's receipt, or what holds it up."`
	Commit       string            `json:"commit,omitempty"`
	CommitURL    string            `json:"commitURL,omitempty"`
	PullRequest  *PullRequest      `json:"pullRequest,omitempty"`
	Changes      []cluster.Change  `json:"changes,omitempty" doc:"What the request does, in plain words."`
	Warnings     []Finding         `json:"warnings,omitempty"`
	Unchecked    string            `json:"unchecked,omitempty" doc:"Why there was no full dry run on the hub."`
	CreatedAt    time.Time         `json:"createdAt"`

	Rule             string              `json:"rule,omitempty" doc:"The approval rule that applied."`
	HeldUp           bool                `json:"heldUp,omitempty" doc:"True while a fault, which the outcome names, delays its delivery."`
	Stopping         bool                `json:"stopping,omitempty" doc:"True while it waits for its target to confirm that it did not arrive."`
	ChangesRequested bool                `json:"changesRequested,omitempty" doc:"True while a pending request waits to be edited. The outcome says why."`
	Lifetime         string              `json:"lifetime,omitempty"`
	Allocations      map[string][]string `json:"allocations,omitempty" doc:"The ranges from address pools, by network."`
}

// RequestDetail is a Request with what it writes.
type RequestDetail struct {
	Request
	ApprovalsNeeded int      `json:"approvalsNeeded"`
	Approvers       []string `json:"approvers" nullable:"false"`
	Chosen
	Payload

	Obstacle string    `json:"obstacle,omitempty" doc:"Why a pending request cannot be approved as it stands."`
	LapsesAt time.Time `json:"lapsesAt,omitzero"`
	Quotas   []Quota   `json:"quotas,omitempty"`
	Comments []Comment `json:"comments,omitempty"`
	History  []Entry   `json:"history" nullable:"false" doc:"Its entries in the cluster's timeline."`

	HandEdits []platform.HandEdit `json:"handEdits,omitempty" doc:"Changes made in Git that keep the request from being delivered."`
}

func requestOf(r cluster.Request) Request {
	_, warnings := findings(r.Findings)
	return Request{
		ID: r.ID, State: r.State, Digest: r.Digest, Kind: r.Plan.Operation, Org: r.Spec.Org, Cluster: r.Spec.Name, Template: r.Spec.Template,
		Target: r.Spec.Target, BaseRevision: r.Plan.BaseRevision, Requester: r.Requester.Name, Reason: r.Reason,
		Outcome: r.Outcome, Commit: r.Commit, Changes: r.Plan.Changes, Warnings: warnings, Unchecked: r.Unchecked, CreatedAt: r.CreatedAt,
		Rule: r.Rule, ChangesRequested: r.ChangesRequested, Lifetime: r.Plan.Lifetime.String(), Allocations: allocationsOf(r.Spec),
		HeldUp: r.HeldUp, Stopping: r.Stopping(), CommitURL: r.CommitURL, PullRequest: pullRequestOf(r.PullRequest),
	}
}

// RequestPath names a request.
type RequestPath struct {
	Org string `path:"org"`
	ID  string `path:"id"`
}

func (h *handlers) getRequest(ctx context.Context, caller identity.Caller, in *RequestPath) (*reply[RequestDetail], error) {
	r, err := h.Requests.Request(ctx, caller, in.Org, in.ID)
	if err != nil {
		return nil, err
	}
	detail := RequestDetail{
		Request: requestOf(r.Request), ApprovalsNeeded: r.ApprovalsNeeded, Obstacle: r.Obstacle, Approvers: []string{},
		Chosen: chosenOf(r.Spec), Payload: payloadOf(r.PreviousSpec, r.Spec, r.Previous, r.Plan), History: listOf(r.History, "", entryOf).Body.Items,
	}
	detail.LapsesAt, detail.Quotas, detail.Comments = r.Lapses, listOf(r.Quota, "", quotaOf).Body.Items, commentsIn(r.History)
	for _, approval := range r.Approvals {
		detail.Approvers = append(detail.Approvers, approval.Name)
	}
	edits, err := h.Fleet.HandEditsInTheWay(ctx, caller, r.Request)
	detail.HandEdits = edits.Files
	return &reply[RequestDetail]{detail}, err
}

// Paging is the parameters of a list.
type Paging struct {
	Limit int    `query:"limit" default:"100" minimum:"1" doc:"A page holds at most 1000."`
	After string `query:"after"`
}

func (p Paging) size() int { return min(p.Limit, 1000) }

// RequestFilter narrows a list of requests.
type RequestFilter struct {
	Inbox bool          `query:"inbox" doc:"Only those that wait for the caller's approval."`
	Mine  bool          `query:"mine" doc:"Only those that the caller made."`
	State cluster.State `query:"state" enum:"pending,approved,awaiting-merge,delivered,failed,rejected,withdrawn"`
	Paging
}

type listRequestsInput struct {
	Org string `path:"org"`
	RequestFilter
}

func (h *handlers) listAllRequests(ctx context.Context, caller identity.Caller, in *RequestFilter) (*reply[List[Request]], error) {
	return h.listRequests(ctx, caller, &listRequestsInput{RequestFilter: *in})
}

func (h *handlers) listRequests(ctx context.Context, caller identity.Caller, in *listRequestsInput) (*reply[List[Request]], error) {
	page, err := h.Requests.List(ctx, caller, request.Query{Org: in.Org, State: in.State, Inbox: in.Inbox, Mine: in.Mine, After: in.After, Limit: in.size()})
	return listOf(page.Items, page.Next, requestOf), err
}
