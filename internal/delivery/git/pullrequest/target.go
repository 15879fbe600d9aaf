// Package pullrequest delivers plans to a Git repository as pull requests, which are merged on the Git host.
package pullrequest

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
	"slipway.dev/slipway/internal/delivery/git"
	"slipway.dev/slipway/internal/delivery/git/repo"
)

const errUnmerged = delivery.WaitingError("Its pull request has not been merged.")

// Target is a Git target that never writes to its own branch. Each job gets a branch and a pull request,
// and is delivered once someone has merged that. It keeps no state between calls: the job carries all of it.
type Target struct {
	*git.Target
	host    forge.Host
	remote  *repo.HostedRemote
	options Options
}

// Options say how pull requests are followed.
type Options struct {
	// PollEvery is the time between two looks at the host's API.
	PollEvery time.Duration
	// AutoMerge, if set, has the host merge each pull request in that way, once the repository's rules allow.
	AutoMerge forge.MergeMethod
}

// New wraps a Git target so that it opens pull requests on host.
func New(target *git.Target, host forge.Host, options Options) (*Target, error) {
	remote, ok := target.Remote().(*repo.HostedRemote)
	if !ok {
		return nil, errors.New("pull requests need an HTTPS or SSH URL")
	}
	return &Target{Target: target, host: host, remote: remote, options: options}, nil
}

var _ delivery.PullRequestTarget = (*Target)(nil)

// PollEvery implements delivery.PullRequestTarget.
func (t *Target) PollEvery() time.Duration { return t.options.PollEvery }

// Probe reads the repository and lists its pull requests.
func (t *Target) Probe(ctx context.Context) error {
	if err := t.Target.Probe(ctx); err != nil {
		return err
	}
	_, err := t.listOpen(ctx)
	return err
}

func (t *Target) listOpen(ctx context.Context) ([]forge.PullRequest, error) {
	pulls, err := t.host.ListOpen(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing pull requests: %w", err)
	}
	return pulls, nil
}

// Deliver is DeliverAll for one job.
func (t *Target) Deliver(ctx context.Context, job delivery.Job) (delivery.Receipt, error) {
	result := t.DeliverAll(ctx, []delivery.Job{job})[0]
	return result.Receipt, result.Err
}

// DeliverAll advances each job: it pushes its branch, opens its pull request, or checks whether that is merged.
// The jobs share one fetch and one list, so waiting costs the same for many as for one.
func (t *Target) DeliverAll(ctx context.Context, jobs []delivery.Job) []delivery.Result {
	open := sync.OnceValues(func() ([]forge.PullRequest, error) { return t.listOpen(ctx) })
	fetch := sync.OnceValue(func() error { return t.WithBranch(ctx, func(base *git.Branch) error { return base.Fetch(ctx) }) })
	results := make([]delivery.Result, len(jobs))
	for i, job := range jobs {
		status := delivery.PullRequestStatus{PullRequest: job.PullRequest, Every: t.options.PollEvery}
		a := attempt{Target: t, PullRequestStatus: status, job: job, openPulls: open, fetchOnce: fetch}
		switch err := a.advance(ctx); {
		case err != nil:
			results[i].Err = err
		case a.delivered != nil:
			results[i] = delivery.Result{PullRequestStatus: &a.PullRequestStatus, Receipt: *a.delivered}
		default:
			results[i] = delivery.Result{PullRequestStatus: &a.PullRequestStatus, Err: errUnmerged}
		}
	}
	return results
}

// attempt is the work on one job in one call of DeliverAll.
// It refuses the job only while no pull request is open, since nobody watches the pull request of a failed request.
type attempt struct {
	*Target
	delivery.PullRequestStatus
	job       delivery.Job
	openPulls func() ([]forge.PullRequest, error)
	fetchOnce func() error
	delivered *delivery.Receipt
	// upToDate is set once merging the pull request into the fetched tip has been found to make the job's change.
	upToDate bool
	// unfit is set once it has been found to do something else. While a host is in the middle of a merge, neither is set.
	unfit bool
}

func (a *attempt) addEvent(action cluster.Action, format string, args ...any) {
	a.Events = append(a.Events, delivery.PullRequestEvent{Action: action, Message: fmt.Sprintf(format, args...)})
}

// lockedAttempt is an attempt while it holds the lock on base, the branch that pull requests are merged into.
type lockedAttempt struct {
	*attempt
	base *git.Branch
}

func (a *attempt) withBase(ctx context.Context, use func(*lockedAttempt) error) error {
	return a.WithBranch(ctx, func(base *git.Branch) error { return use(&lockedAttempt{a, base}) })
}

// withFetchedBase is withBase after the fetch that the jobs of a batch share.
func (a *attempt) withFetchedBase(ctx context.Context, use func(*lockedAttempt) error) error {
	if err := a.fetchOnce(); err != nil {
		return err
	}
	return a.withBase(ctx, use)
}

func (a *attempt) advance(ctx context.Context) error {
	switch {
	case a.PullRequest.Branch == "":
		return a.begin(ctx)
	case a.PullRequest.Number == 0:
		return a.open(ctx)
	default:
		return a.poll(ctx)
	}
}

// branchOf is the same for every attempt at a job, which is how a retry finds its pull request.
func branchOf(job delivery.Job) string {
	identity := git.CommitTrailers(job)
	if closed := job.PullRequest.Closed; closed > 0 {
		identity += "\n" + strconv.Itoa(closed)
	}
	sum := sha256.Sum256([]byte(identity))
	return fmt.Sprintf("slipway/%s/%s-%s-%x", job.Plan.Org, job.Plan.Operation, job.Plan.Cluster, sum[:5])
}

// begin pushes the job's branch but opens no pull request yet, so that the branch's name is stored before there can be one.
func (a *attempt) begin(ctx context.Context) error {
	branch := branchOf(a.job)
	a.Every = 0
	switch pull, err := a.host.Find(ctx, branch); {
	case err == nil:
		a.PullRequest.Branch = branch
		a.recordOpened(pull)
		return nil
	case !errors.Is(err, forge.ErrNoPullRequest):
		return fmt.Errorf("looking for its pull request: %w", err)
	}
	return a.withFetchedBase(ctx, func(a *lockedAttempt) error { return a.pushBranch(ctx, branch) })
}

func (a *attempt) open(ctx context.Context) (err error) {
	var pull forge.PullRequest
	if a.job.Stopping {
		pull, err = a.host.Find(ctx, a.PullRequest.Branch)
	} else {
		pull, err = forge.FindOrOpen(ctx, a.host, describe(a.job, a.PullRequest.Branch))
	}
	switch {
	case errors.Is(err, forge.ErrNoPullRequest):
		a.addEvent(cluster.ClosePull, "No pull request had been opened.")
	case errors.Is(err, forge.ErrBranchUnknown):
		return a.withFetchedBase(ctx, func(a *lockedAttempt) error { return a.explainUnknownBranch(ctx) })
	case errors.Is(err, forge.ErrDeclined):
		return cluster.Refuse(cluster.Forbidden, "No pull request was opened, as %v", err)
	case err != nil:
		return fmt.Errorf("opening its pull request: %w", err)
	default:
		a.recordOpened(pull)
	}
	return nil
}

func (a *attempt) recordOpened(pull forge.PullRequest) {
	a.PullRequest.Number, a.PullRequest.URL = pull.Number, pull.URL
	a.addEvent(cluster.OpenPull, "Opened %s into %s: %s", a.PullRequest, a.BranchName(), pull.URL)
	if pull.State != forge.Open || a.job.Stopping {
		a.Every = 0
	} else if a.options.AutoMerge != "" {
		a.lookAgainWithin(hostDelay)
	}
}

func (a *attempt) poll(ctx context.Context) error {
	pull, err := a.current(ctx)
	if err == nil && pull.State == forge.Open && a.job.Stopping {
		// Only reading the pull request again shows who won a race with a merge, since hosts answer a late close in different ways.
		closeErr := a.host.Close(ctx, pull.Number)
		pull, err = a.get(ctx)
		if err == nil && pull.State == forge.Open && closeErr != nil {
			return fmt.Errorf("closing %s: %w", a.PullRequest, closeErr)
		}
	}
	switch {
	case err != nil:
		return err
	case pull.State == forge.Closed:
		a.forgetAutoMerge(ctx, pull)
		return a.withBase(ctx, func(a *lockedAttempt) error { return a.closed(ctx, pull) })
	case pull.State == forge.Merged && pull.Base != a.BranchName():
		return cluster.Refuse(cluster.Conflict, "Its %s was merged into %s, and not into %s. Withdraw the request, and make it again.",
			a.PullRequest, pull.Base, a.BranchName())
	case pull.State == forge.Merged:
		return a.withBase(ctx, func(a *lockedAttempt) error { return a.merged(ctx, pull) })
	case pull.Base != a.BranchName():
		a.Trouble = fmt.Sprintf("It now leads into %s. Point it at %s again.", pull.Base, a.BranchName())
		a.unfit = true
	default:
		err = a.withFetchedBase(ctx, func(a *lockedAttempt) error { return a.keepMergeable(ctx, pull) })
	}
	a.updateAutoMerge(ctx, pull)
	return err
}

// current asks for the pull request by itself only if the shared list does not have it.
func (a *attempt) current(ctx context.Context) (forge.PullRequest, error) {
	open, err := a.openPulls()
	if err != nil {
		return forge.PullRequest{}, err
	}
	if i := slices.IndexFunc(open, a.isOurs); i >= 0 {
		return open[i], nil
	}
	return a.get(ctx)
}

// isOurs compares the branch as well as the number, which names another pull request once the target's URL has changed.
func (a *attempt) isOurs(pull forge.PullRequest) bool {
	return pull.Number == a.PullRequest.Number && pull.Branch == a.PullRequest.Branch
}

// get is called only after a list has succeeded, so that "not found" cannot mean "not allowed".
func (a *attempt) get(ctx context.Context) (forge.PullRequest, error) {
	pull, err := a.host.Get(ctx, a.PullRequest.Number)
	switch {
	case forge.HasStatus(err, http.StatusNotFound), err == nil && !a.isOurs(pull):
		return pull, cluster.Refuse(cluster.Conflict, "The repository no longer has its %s. Try again to open another.", a.PullRequest)
	case err != nil:
		return pull, fmt.Errorf("reading %s: %w", a.PullRequest, err)
	}
	return pull, nil
}
