package git

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/forge"
)

const errUnmerged = delivery.WaitingError("Its pull request has not been merged.")

// PullRequestTarget is a Target that never writes to its branch. Each job gets a branch and a pull request of its own,
// and is delivered once someone has merged that. All that it knows of a job between two looks is in the job.
type PullRequestTarget struct {
	*Target
	host      forge.Host
	hosted    *hosted
	pollEvery time.Duration
}

// NewPullRequestTarget has a target take pull requests.
func NewPullRequestTarget(target *Target, host forge.Host, pollEvery time.Duration) (*PullRequestTarget, error) {
	hosted, ok := target.remote.(*hosted)
	if !ok {
		return nil, errors.New("pull requests need an HTTPS or SSH URL")
	}
	return &PullRequestTarget{Target: target, host: host, hosted: hosted, pollEvery: pollEvery}, nil
}

// Probe fetches the branch and lists its pull requests.
func (r *PullRequestTarget) Probe(ctx context.Context) error {
	if err := r.Target.Probe(ctx); err != nil {
		return err
	}
	_, err := r.listOpen(ctx)
	return err
}

func (r *PullRequestTarget) listOpen(ctx context.Context) ([]forge.PullRequest, error) {
	pulls, err := r.host.ListOpen(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing pull requests: %w", err)
	}
	return pulls, nil
}

// Deliver is DeliverAll for one job.
func (r *PullRequestTarget) Deliver(ctx context.Context, job delivery.Job) (delivery.Receipt, error) {
	result := r.DeliverAll(ctx, []delivery.Job{job})[0]
	return result.Receipt, result.Err
}

// DeliverAll takes each job one step on. The jobs share one fetch and one list, so waiting costs the same for many as for one.
func (r *PullRequestTarget) DeliverAll(ctx context.Context, jobs []delivery.Job) []delivery.Result {
	open := sync.OnceValues(func() ([]forge.PullRequest, error) { return r.listOpen(ctx) })
	fetch := sync.OnceValue(func() error { return r.inTurn(ctx, func() error { return r.fetch(ctx) }) })
	results := make([]delivery.Result, len(jobs))
	for i, job := range jobs {
		l := look{PullRequestTarget: r, job: job, open: open, fetchOnce: fetch, PullRequestStatus: delivery.PullRequestStatus{PullRequest: job.PullRequest, Every: r.pollEvery}}
		switch err := l.advance(ctx); {
		case err != nil:
			results[i].Err = err
		case l.delivered != nil:
			results[i] = delivery.Result{PullRequestStatus: &l.PullRequestStatus, Receipt: *l.delivered}
		default:
			results[i] = delivery.Result{PullRequestStatus: &l.PullRequestStatus, Err: errUnmerged}
		}
	}
	return results
}

// look is one step of one job. It refuses only where no pull request is open, since a failed request is not followed.
type look struct {
	*PullRequestTarget
	delivery.PullRequestStatus
	job       delivery.Job
	open      func() ([]forge.PullRequest, error)
	fetchOnce func() error
	delivered *delivery.Receipt
}

func (l *look) note(action cluster.Action, format string, args ...any) {
	l.Events = append(l.Events, delivery.PullRequestEvent{Action: action, Message: fmt.Sprintf(format, args...)})
}

// onTip runs a step with the branch fetched, and its history read.
func (l *look) onTip(ctx context.Context, step func() error) error {
	if err := l.fetchOnce(); err != nil {
		return err
	}
	return l.inTurn(ctx, func() error {
		if _, err := l.history.find(l.head, l.job); err != nil {
			return err
		}
		return step()
	})
}

func (l *look) advance(ctx context.Context) error {
	switch {
	case l.PullRequest.Branch == "":
		return l.begin(ctx)
	case l.PullRequest.Number == 0:
		return l.propose(ctx)
	default:
		return l.follow(ctx)
	}
}

// branchOf is the same for every attempt at a job, which is how a retry finds its pull request.
func branchOf(job delivery.Job) string {
	identity := mark(job)
	if closed := job.PullRequest.Closed; closed > 0 {
		identity += "\n" + strconv.Itoa(closed)
	}
	sum := sha256.Sum256([]byte(identity))
	return fmt.Sprintf("slipway/%s/%s-%s-%x", job.Plan.Org, job.Plan.Operation, job.Plan.Cluster, sum[:5])
}

// begin stops short of opening the pull request, so that the branch is on record before there can be one.
func (l *look) begin(ctx context.Context) error {
	branch := branchOf(l.job)
	l.Every = 0
	switch pull, err := l.host.Find(ctx, branch); {
	case err == nil:
		l.PullRequest.Branch = branch
		l.opened(pull)
		return nil
	case !errors.Is(err, forge.ErrNone):
		return fmt.Errorf("looking for its pull request: %w", err)
	}
	return l.onTip(ctx, func() error { return l.pushBranch(ctx, branch) })
}

func (l *look) propose(ctx context.Context) (err error) {
	var pull forge.PullRequest
	if l.job.Stopping {
		pull, err = l.host.Find(ctx, l.PullRequest.Branch)
	} else {
		pull, err = forge.Ensure(ctx, l.host, proposal(l.job, l.PullRequest.Branch))
	}
	switch {
	case errors.Is(err, forge.ErrNone):
		l.note(cluster.ClosePull, "No pull request had been opened.")
	case errors.Is(err, forge.ErrDeclined):
		return cluster.Refuse(cluster.Forbidden, "No pull request was opened, as %v", err)
	case err != nil:
		return fmt.Errorf("opening its pull request: %w", err)
	default:
		l.opened(pull)
	}
	return nil
}

func (l *look) opened(pull forge.PullRequest) {
	l.PullRequest.Number, l.PullRequest.URL = pull.Number, pull.URL
	l.note(cluster.OpenPull, "Opened %s into %s: %s", l.PullRequest, l.branch, pull.URL)
	if pull.State != forge.Open || l.job.Stopping {
		l.Every = 0
	}
}

func (l *look) follow(ctx context.Context) error {
	pull, err := l.current(ctx)
	if err == nil && pull.State == forge.Open && l.job.Stopping {
		// Only reading it again shows who won a race with a merge, since hosts answer a late close in different ways.
		closeErr := l.host.Close(ctx, pull.Number)
		pull, err = l.get(ctx)
		if err == nil && pull.State == forge.Open && closeErr != nil {
			return fmt.Errorf("closing %s: %w", l.PullRequest, closeErr)
		}
	}
	switch {
	case err != nil:
		return err
	case pull.State == forge.Closed:
		return l.inTurn(ctx, func() error { return l.closed(ctx, pull) })
	case pull.State == forge.Merged && pull.Base != l.branch:
		return cluster.Refuse(cluster.Conflict, "Its %s was merged into %s, and not into %s. Withdraw the request, and make it again.", l.PullRequest, pull.Base, l.branch)
	case pull.State == forge.Merged:
		return l.inTurn(ctx, func() error { return l.merged(ctx, pull) })
	case pull.Base != l.branch:
		l.Trouble = fmt.Sprintf("It now leads into %s. Point it at %s again.", pull.Base, l.branch)
	default:
		return l.onTip(ctx, func() error { return l.keepMergeable(ctx, pull) })
	}
	return nil
}

// current asks for the pull request by itself only if the shared list does not have it.
func (l *look) current(ctx context.Context) (forge.PullRequest, error) {
	open, err := l.open()
	if err != nil {
		return forge.PullRequest{}, err
	}
	if i := slices.IndexFunc(open, l.isOurs); i >= 0 {
		return open[i], nil
	}
	return l.get(ctx)
}

// isOurs checks the branch too, as the number means another pull request once the target's URL has changed.
func (l *look) isOurs(pull forge.PullRequest) bool {
	return pull.Number == l.PullRequest.Number && pull.Branch == l.PullRequest.Branch
}

// get follows a list that succeeded, so that "not found" cannot mean "not allowed".
func (l *look) get(ctx context.Context) (forge.PullRequest, error) {
	pull, err := l.host.Get(ctx, l.PullRequest.Number)
	switch {
	case forge.HasStatus(err, http.StatusNotFound), err == nil && !l.isOurs(pull):
		return pull, cluster.Refuse(cluster.Conflict, "The repository no longer has its %s. Try again to open another.", l.PullRequest)
	case err != nil:
		return pull, fmt.Errorf("reading %s: %w", l.PullRequest, err)
	}
	return pull, nil
}
