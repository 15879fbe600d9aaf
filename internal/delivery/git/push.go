package git

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/git/repo"
)

const (
	// maxRaces is how often a push is made again after someone else has moved the branch.
	maxRaces = 20
	// maxDeclines is above one because a host also declines a push while another writer holds the branch's lock.
	maxDeclines = 3
	// maxFaults is how many jobs in a row must fail to push before the host, and not the job, is taken to be at fault.
	maxFaults = 2
)

var _ delivery.BatchTarget = (*Target)(nil)

// pendingJob is a job that is being delivered, and where to put its result.
type pendingJob struct {
	job    delivery.Job
	result *delivery.Result
}

func (p pendingJob) done() bool { return p.result.Err != nil || p.result.Receipt.Summary != "" }

// Deliver pushes one commit for the job, unless the branch already has it.
func (t *Target) Deliver(ctx context.Context, job delivery.Job) (delivery.Receipt, error) {
	result := t.DeliverAll(ctx, []delivery.Job{job})[0]
	return result.Receipt, result.Err
}

// DeliverAll makes a commit for each job that the branch lacks, and pushes them together.
func (t *Target) DeliverAll(ctx context.Context, jobs []delivery.Job) []delivery.Result {
	results := make([]delivery.Result, len(jobs))
	pending := make([]pendingJob, len(jobs))
	for i, job := range jobs {
		pending[i] = pendingJob{job, &results[i]}
		if job.RequestID == "" {
			results[i].Err = errors.New("a job without a request cannot be delivered")
		} else if job.PullRequest.Branch != "" {
			results[i].Err = cluster.Refuse(cluster.Conflict, "The target no longer takes pull requests. "+
				"Close the one from %s, then try again to commit directly.", job.PullRequest.Branch)
		}
	}
	err := t.WithBranch(ctx, func(branch *Branch) error { return branch.deliver(ctx, slices.Clone(pending)) })
	for _, p := range slices.DeleteFunc(pending, pendingJob.done) {
		p.result.Err = err
	}
	return results
}

// deliver pushes until every job has a result, or returns the error that stopped it.
//
// It judges a failed push by the tip that it finds afterwards, because hosts word a lost race in many ways.
// If the tip has not moved, the host objects to something in the push, which is halved until that one commit is found.
func (b *Branch) deliver(ctx context.Context, left []pendingJob) error {
	ctx, cancel := context.WithTimeout(ctx, workTimeout)
	defer cancel()
	var (
		size                    = len(left)
		parent                  plumbing.Hash
		failure                 error
		races, declines, faults int
	)
	for {
		if err := b.fetchReceipts(ctx, left); err != nil {
			return err
		}
		left = slices.DeleteFunc(left, pendingJob.done)
		if len(left) == 0 {
			return nil
		}
		switch {
		case failure == nil:
		case b.Tip.Hash != parent:
			races++
			declines = 0
			if races == maxRaces {
				return fmt.Errorf("pushing to %s: others moved %s during %d attempts", b.remote, b.Name, races)
			}
		case size > 1:
			size /= 2
		case errors.Is(failure, repo.ErrOutage) && declines+1 < maxDeclines:
			declines++
		case cluster.CodeOf(failure) == "":
			faults++
			if faults == maxFaults {
				return failure
			}
			left[0].result.Err = failure
			left = left[1:]
			declines = 0
		default:
			declines++
			if declines == maxDeclines {
				left[0].result.Err = failure
				left = left[1:]
				declines = 0
			}
		}
		parent = b.Tip.Hash
		size = min(size, len(left))
		failure = b.push(ctx, left[:size])
		if failure == nil {
			left = left[size:]
			if len(left) == 0 {
				return nil
			}
			size *= 2
			declines, faults = 0, 0
		} else if err := pause(ctx, rand.N(time.Duration(races+declines+1)*50*time.Millisecond)); err != nil {
			return err
		}
	}
}

// fetchReceipts fetches the branch, and gives a receipt to each job that is on it already.
func (b *Branch) fetchReceipts(ctx context.Context, pending []pendingJob) error {
	if err := b.Fetch(ctx); err != nil {
		return err
	}
	for _, p := range pending {
		if arrived, err := b.FindCommit(p.job); err != nil {
			return err
		} else if !arrived.IsZero() {
			p.result.Receipt = b.Receipt(arrived)
		}
	}
	return nil
}

// push stacks the jobs' commits on the fetched tip. Even a refusal counts only if the push
// succeeds, since its cause may lie in a commit below it.
func (b *Branch) push(ctx context.Context, pending []pendingJob) error {
	stack := b.Tip
	results := make([]delivery.Result, len(pending))
	for i, p := range pending {
		if p.job.Plan.Operation == cluster.Adopt {
			results[i] = b.Adopt(stack, p.job)
			continue
		}
		next, err := b.Commit(stack, p.job)
		results[i].Err = err
		if err == nil {
			stack = next
			results[i].Receipt = b.Receipt(next.Hash)
		}
	}
	if stack.Hash != b.Tip.Hash {
		if err := b.remote.Push(ctx, b.Tip.Hash, stack); err != nil {
			return err
		}
	}
	for i, p := range pending {
		*p.result = results[i]
	}
	return nil
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Undo has nothing to remove, since a commit is on the branch whole or not at all.
func (t *Target) Undo(context.Context, delivery.Job) error { return nil }
