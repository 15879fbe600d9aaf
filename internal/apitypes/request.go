package apitypes

import (
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// Request is a request to create, update, delete or adopt a cluster, as lists show it.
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
	Stopping         bool                `json:"stopping,omitempty" doc:"True until its target confirms that it did not arrive."`
	ChangesRequested bool                `json:"changesRequested,omitempty" doc:"True while it waits to be edited. The outcome says why."`
	Rollout          string              `json:"rollout,omitempty" doc:"The id of the rollout that opened it."`
	HeldUntil        time.Time           `json:"heldUntil,omitzero" doc:"Set while a maintenance window or a freeze holds it."`
	Lifetime         string              `json:"lifetime,omitempty"`
	Allocations      map[string][]string `json:"allocations,omitempty" doc:"The ranges from address pools, by network."`
}

// RequestDetail is a Request with its manifests, approvals, comments and history.
type RequestDetail struct {
	Request
	ApprovalsNeeded int      `json:"approvalsNeeded"`
	Approvers       []string `json:"approvers" nullable:"false"`
	Chosen
	Payload
	CostChange

	Obstacle string    `json:"obstacle,omitempty" doc:"Why a pending request cannot be approved as it stands."`
	LapsesAt time.Time `json:"lapsesAt,omitzero"`
	Quotas   []Quota   `json:"quotas,omitempty"`
	Comments []Comment `json:"comments,omitempty"`
	History  []Entry   `json:"history" nullable:"false" doc:"Its entries in the cluster's timeline."`

	HandEdits []HandEdit `json:"handEdits,omitempty" doc:"Changes made in Git that keep the request from being delivered."`

	Hops []cluster.HopStatus `json:"hops,omitempty" doc:"From Git to the hub, while it awaits its merge or is the cluster's last commit."`
}

// RequestFilter holds the query parameters that filter a list of requests.
type RequestFilter struct {
	Inbox bool          `query:"inbox" doc:"Only those that wait for the caller's approval."`
	Mine  bool          `query:"mine" doc:"Only those that the caller made."`
	State cluster.State `query:"state" enum:"pending,approved,awaiting-merge,delivered,failed,rejected,withdrawn"`
	Paging
}

// PullRequest is a request's pull request or merge request.
type PullRequest struct {
	Number      int64    `json:"number"`
	URL         string   `json:"url"`
	Branch      string   `json:"branch"`
	Edited      []string `json:"edited,omitempty" doc:"The files that people were seen to change on the branch."`
	Difference  string   `json:"difference,omitempty" doc:"A diff from what was approved to what was merged, if they differ."`
	WithdrawnBy string   `json:"withdrawnBy,omitempty" doc:"Who asked for it to be closed. The state says whether that has happened."`
}

// Verb is what a user does to a request. It is the last segment of the route's path.
type Verb string

// The verbs that move a request to another state.
const (
	Approve        Verb = "approve"
	Reject         Verb = "reject"
	RequestChanges Verb = "request-changes"
	Withdraw       Verb = "withdraw"
	Retry          Verb = "retry"
)

// Decision is the body of an approval, a rejection, a request for changes, a withdrawal or a retry.
type Decision struct {
	Digest string `json:"digest,omitempty" doc:"The digest that was reviewed. An approval needs it."`
	Reason string `json:"reason,omitempty" doc:"Why the request is rejected, or what should change."`
}

// Quota is a limit on an org's or a user's clusters, nodes or cost, and how much of it is used.
type Quota struct {
	Scope    string `json:"scope" enum:"org,user"`
	Unit     string `json:"unit" enum:"clusters,nodes,budget"`
	Currency string `json:"currency,omitempty" doc:"Set for a budget, which is monthly."`
	Limit    int    `json:"limit"`
	Used     int    `json:"used" doc:"Open requests count. On a request, this is the usage once it is delivered."`
}

// Comment is a message that a user has left on a request.
type Comment struct {
	Author string    `json:"author"`
	Time   time.Time `json:"time"`
	Text   string    `json:"text"`
}

// HandEdit is a cluster's file in Git that someone has changed or removed outside Slipway.
type HandEdit struct {
	Path string `json:"path"`
	Gone bool   `json:"gone,omitempty"`
	Diff string `json:"diff,omitempty" doc:"From what Slipway wrote to what Git has. Lines that may hold a secret are hidden."`
}

// HandEdits is how a cluster's files in Git differ from what Slipway wrote.
type HandEdits struct {
	Files     []HandEdit `json:"files" nullable:"false"`
	Unchecked string     `json:"unchecked,omitempty" doc:"Why the files could not be compared."`
}
