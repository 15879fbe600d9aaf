package usecasetest

import (
	"context"
	"fmt"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/forge"
	"slipway.dev/slipway/internal/delivery/git"
	"slipway.dev/slipway/internal/request"
)

const pollEvery = time.Second

// PullHost stands in for a Git host. Its pull requests are only states, and have no branches.
type PullHost struct {
	portal *Portal
	// states has the state of each pull request, by its number.
	states map[int64]forge.State
}

// UsePullRequests makes the Git target wait for merges.
func (p *Portal) UsePullRequests() *PullHost {
	p.t.Helper()
	p.pulls = &PullHost{portal: p, states: map[int64]forge.State{}}
	p.must(p.Reload())
	return p.pulls
}

// Open submits and approves a draft, and returns its request with the pull request open.
func (h *PullHost) Open(draft request.Draft) cluster.Request {
	p := h.portal
	p.t.Helper()
	r := p.Approve(p.Submit(draft))
	p.Deliver()
	return p.Stored(r)
}

// State returns the state of the pull request that a request had when it was read.
func (h *PullHost) State(r cluster.Request) forge.State { return h.states[r.PullRequest.Number] }

// Set changes that state as a person would, lets Slipway look, and returns the request as it is then.
func (h *PullHost) Set(r cluster.Request, state forge.State) cluster.Request {
	h.portal.t.Helper()
	h.states[r.PullRequest.Number] = state
	h.Poll()
	return h.portal.Stored(r)
}

// Poll lets Slipway look at all pull requests once.
func (h *PullHost) Poll() {
	p := h.portal
	p.t.Helper()
	p.Wait(pollEvery)
	p.must(p.worker.FollowReopened(p.ctx, GitTarget, time.Time{}))
	p.Deliver()
}

// pullTarget commits a job once its pull request is marked as merged.
type pullTarget struct {
	*git.Target
	host *PullHost
}

func (t pullTarget) PollEvery() time.Duration { return pollEvery }

func (t pullTarget) DeliverAll(ctx context.Context, jobs []delivery.Job) (results []delivery.Result) {
	for _, job := range jobs {
		results = append(results, t.advance(ctx, job))
	}
	return results
}

func (t pullTarget) advance(ctx context.Context, job delivery.Job) delivery.Result {
	states := t.host.states
	status := &delivery.PullRequestStatus{PullRequest: job.PullRequest, Every: pollEvery}
	result := delivery.Result{PullRequestStatus: status, Err: delivery.WaitingError("It is not merged.")}
	switch number := job.PullRequest.Number; {
	case number == 0:
		number = int64(len(states) + 1)
		states[number] = forge.Open
		status.PullRequest.Number, status.PullRequest.Branch = number, fmt.Sprint("branch-", number)
		status.Events = []delivery.PullRequestEvent{{Action: cluster.OpenPull}}
	case states[number] == forge.Merged:
		job.PullRequest = cluster.PullRequest{}
		result.Receipt, result.Err = t.Deliver(ctx, job)
		status.Events = []delivery.PullRequestEvent{{Action: cluster.Merge}}
	case states[number] == forge.Closed || job.Stopping:
		states[number] = forge.Closed
		status.Events = []delivery.PullRequestEvent{{Action: cluster.ClosePull}}
	}
	return result
}

func (t pullTarget) FindReopened(_ context.Context, closed []cluster.ClosedPullRequest, _ time.Time) ([]delivery.Reopened, error) {
	var reopened []delivery.Reopened
	for _, pull := range closed {
		if state := t.host.states[pull.Number]; state != forge.Closed {
			reopened = append(reopened, delivery.Reopened{ClosedPullRequest: pull, Merged: state == forge.Merged})
		}
	}
	return reopened, nil
}

func (t pullTarget) CloseAgain(_ context.Context, pull cluster.ClosedPullRequest, _ string) error {
	t.host.states[pull.Number] = forge.Closed
	return nil
}
