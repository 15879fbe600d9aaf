// Package delivery writes approved plans to their targets, once each.
package delivery

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// Target is a place that plans go to.
//
// A *cluster.Error from any method is a refusal: it is shown and not retried.
// Any other error is a passing fault. No error may hold a credential.
type Target interface {
	// Supports reports whether the target can take the plans of a driver.
	Supports(driver string) bool
	// LayOut adds to a plan what the target needs, such as file paths, or says why it cannot. It does no I/O.
	LayOut(order LayoutInput) (cluster.Plan, cluster.Problems)
	// Check returns a Conflict if the job would write over something that is not the cluster's own.
	Check(ctx context.Context, job Job) error
	// Deliver writes the plan's stored bytes. Repeating a job that has arrived writes nothing.
	Deliver(ctx context.Context, job Job) (Receipt, error)
	// Arrived reports whether an earlier attempt has written the plan. It may use anything that was read after notBefore.
	Arrived(ctx context.Context, job Job, notBefore time.Time) (bool, error)
	// Undo removes what earlier attempts at a job that has not arrived have made. Between two steps it returns Waiting.
	Undo(ctx context.Context, job Job) error
}

// BatchTarget is a Target that can deliver several jobs in one write.
type BatchTarget interface {
	// DeliverAll is Deliver for each job in turn. One job's refusal does not affect the others.
	DeliverAll(ctx context.Context, jobs []Job) []Result
}

// Result is what Deliver returns for one job.
type Result struct {
	Receipt Receipt
	Err     error
	// PullRequestStatus is set by a target that takes pull requests, unless the look failed. Err is then Waiting until the merge.
	PullRequestStatus *PullRequestStatus
	// Stop is set if the gate has stopped the job, and Undone once a job that is being stopped has left nothing behind.
	Stop   *cluster.Stop
	Undone bool
}

// Prober is a Target with a health check of its own, which a hub does not need.
type Prober interface {
	// Probe reports whether the target can be read now. It writes nothing.
	Probe(ctx context.Context) error
}

// LayoutInput is a plan for a Target to lay out, with what it was rendered from.
type LayoutInput struct {
	// Plan has objects only or, for a delete, is the plan that was delivered.
	Plan cluster.Plan
	// Previous is the plan of the cluster's current revision. For a create it is the zero value.
	Previous cluster.Plan
	Spec     cluster.Spec
	Template cluster.Template
	// Found is what the plan was read from, if it was read from the target.
	Found FoundCluster
	// Input is what the driver rendered. A delete has none.
	Input driver.Input
	// Accepts are the files of Previous as Git has them, if the update accepts what people have changed there.
	Accepts []cluster.File
	// Watched is set if Slipway sees the hub behind the target.
	Watched bool
}

// Job is one request on its way to a Target.
type Job struct {
	// RequestID is empty while a request is only being previewed.
	RequestID string
	Plan      cluster.Plan
	// Previous is the plan of the cluster's current revision. For a create it is the zero value.
	Previous cluster.Plan
	// StillUsed lists the shared objects, of either plan, that other clusters hold.
	StillUsed []cluster.Ref
	// Driver is the cluster's.
	Driver driver.Driver
	// UID is that of the main object which the job may write to or delete, if one is known.
	UID string
	// Live is what the gate saw of the cluster on the hub. The job writes over nothing that has changed since.
	Live map[cluster.Ref]*driver.Object
	// Attempted is set if an earlier attempt may have written something, and Arrived if it has written the plan.
	Attempted, Arrived bool
	// Stopping asks for the job's pull request to be closed.
	Stopping bool
	// Unconfirmed is set if the gate cannot tell just now whether the job may go on. Its pull request is then only followed.
	Unconfirmed bool
	// DryRunPassed is set if each object passed a dry run by itself when the request was submitted.
	DryRunPassed bool
	// PullRequest is as the last Review left it.
	PullRequest cluster.PullRequest
	// Template reads the request's template, which says what values are secret.
	Template func() (cluster.Template, error)
	// Lease returns an error once another worker may have the job. It is nil for a job that is not from the queue.
	Lease func() error

	Requester cluster.Person
	Approvers []cluster.Person
	Reason    string
	// URL is the request's page.
	URL string
}

// CheckLease is called just before an object is applied to a hub or deleted there, since a hub cannot tell that a write is late.
func (job Job) CheckLease() error {
	if job.Lease == nil {
		return nil
	}
	return job.Lease()
}

// Receipt is what a target reports of a successful delivery.
type Receipt struct {
	// Summary is a sentence for the timeline, such as "Committed 1a2b3c4 to main".
	Summary string
	// UID is that of the main object, for a hub.
	UID string
	// Commit is the full hash, for a Git target.
	Commit    string
	CommitURL string
	// Within is how long the commit may take to show on the hub.
	Within time.Duration
}

// WaitingError means that a delivery in several stages is waiting between two. Its text is a sentence to show to users.
type WaitingError string

func (w WaitingError) Error() string { return string(w) }
