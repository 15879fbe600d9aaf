package cluster

import (
	"slices"
	"strconv"
	"time"
)

// PullRequest is what Slipway knows of a request's pull request.
type PullRequest struct {
	// Branch is stored before the pull request is opened, so an empty Branch proves that none exists.
	Branch string `json:"branch,omitempty"`
	Number int64  `json:"number,omitempty"`
	URL    string `json:"url,omitempty"`

	// Head is the branch's last known commit.
	Head string `json:"head,omitempty"`
	// CheckedOn is the last tip of the target's branch on which the change was found to do what was approved.
	CheckedOn string `json:"checkedOn,omitempty"`
	// Edited lists the files that people have changed on the branch.
	Edited []string `json:"edited,omitempty"`
	// Difference is a diff from what was approved to what was merged. It is empty if they are the same.
	Difference string `json:"difference,omitempty"`

	// AutoMergeHead is the Head at which Slipway last turned on the host's auto-merge. It is empty while that is off.
	AutoMergeHead string `json:"autoMergeHead,omitempty"`
	// AutoMergeRefusals counts the first few times in a row that the host has refused to turn it on.
	AutoMergeRefusals int `json:"autoMergeRefusals,omitempty"`

	// WithdrawnBy is the person who withdrew the request. The request stays open until its pull request has been closed.
	WithdrawnBy Person `json:"withdrawnBy,omitzero"`
	// Closed counts the request's pull requests that Slipway has closed. The next one needs a branch of its own.
	Closed int `json:"closed,omitempty"`
}

func (p PullRequest) String() string { return "pull request #" + strconv.FormatInt(p.Number, 10) }

// ClosedPullRequest is a pull request that was closed without a merge, and that someone may reopen.
type ClosedPullRequest struct {
	Org, RequestID string
	Branch, URL    string
	Number         int64
	ClosedAt       time.Time
}

func (p ClosedPullRequest) String() string { return PullRequest{Number: p.Number}.String() }

// MayHavePullRequest reports whether the request may have an open pull request, which someone could merge at any moment.
func (r *Request) MayHavePullRequest() bool {
	return r.State.InDeliveryQueue() && r.PullRequest.Branch != ""
}

// AwaitMerge records that the request's pull request is open.
func (r *Request) AwaitMerge() error { return r.move("opened", AwaitingMerge, "", Approved) }

// EndUnmerged rejects a request whose pull request someone has closed on the Git host.
func (r *Request) EndUnmerged(cause string) error {
	return r.move("rejected", Rejected, cause, Approved, AwaitingMerge)
}

// Reopen makes a request await its closed pull request again. Reopening undoes only the rejection that closing was,
// and not a withdrawal or a failure, unless the pull request is merged already.
func (r *Request) Reopen(pull ClosedPullRequest, merged bool) error {
	switch {
	case r.PullRequest.Branch != pull.Branch:
		return Refuse(Conflict, "The request has been edited, retried or sent back since, and no longer uses it.")
	case r.State == Withdrawn && !merged:
		return Refuse(Conflict, "The request has been withdrawn.")
	case r.State == DeliveryFailed && !merged:
		return Refuse(Conflict, "The request has failed. Retry it to open another.")
	}
	r.PullRequest.WithdrawnBy = Person{}
	return r.move("reopened", AwaitingMerge, "", Rejected, Withdrawn, DeliveryFailed)
}

// OfCommit reports whether the action is about a Git commit, so that its timeline entry links to that commit.
func (a Action) OfCommit() bool {
	return slices.Contains([]Action{Push, Rebuild, Deliver, Arrive, Miss, EngineFetch, EngineApply, EngineHold}, a)
}

// Link returns the URL of the commit or pull request that an action on the request is about, or "".
func (r *Request) Link(action Action) string {
	switch {
	case action.OfCommit():
		return r.CommitURL
	case action == Comment:
		return ""
	default:
		return r.PullRequest.URL
	}
}
