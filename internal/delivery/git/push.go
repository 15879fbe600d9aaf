package git

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
)

const (
	maxRaces = 20
	// maxDeclines is above one because a rival who holds the branch's lock has not moved its tip yet.
	maxDeclines = 3
	// maxFaults is how many jobs in a row must meet a fault before it counts as the host's, and not their own.
	maxFaults = 2
)

var _ delivery.Batcher = (*Target)(nil)

// parcel is a job on its way, with the place for its result.
type parcel struct {
	job    delivery.Job
	result *delivery.Result
}

func (p parcel) done() bool { return p.result.Err != nil || p.result.Receipt.Summary != "" }

// Deliver pushes one commit for the job, unless the branch already has it.
func (t *Target) Deliver(ctx context.Context, job delivery.Job) (delivery.Receipt, error) {
	result := t.DeliverAll(ctx, []delivery.Job{job})[0]
	return result.Receipt, result.Err
}

// DeliverAll makes a commit for each job that the branch lacks, and pushes them together.
func (t *Target) DeliverAll(ctx context.Context, jobs []delivery.Job) []delivery.Result {
	results, parcels := make([]delivery.Result, len(jobs)), make([]parcel, len(jobs))
	for i, job := range jobs {
		parcels[i] = (parcel{job, &results[i]})
		if job.RequestID == "" {
			results[i].Err = errors.New("a job without a request cannot be delivered")
		} else if job.PullRequest.Branch != "" {
			results[i].Err = cluster.Refuse(cluster.Conflict, "The target no longer takes pull requests. Close the one from %s, then try again to commit directly.", job.PullRequest.Branch)
		}
	}
	err := t.inTurn(ctx, func() error { return t.deliver(ctx, slices.Clone(parcels)) })
	for _, p := range slices.DeleteFunc(parcels, parcel.done) {
		p.result.Err = err
	}
	return results
}

// deliver returns the fault that kept it from giving every parcel a result.
//
// It judges a failed push by the tip that it finds afterwards, because hosts word a lost race in many ways.
// If the tip has not moved, the host objects to something in the push, which is halved until that one commit is found.
func (t *Target) deliver(ctx context.Context, left []parcel) error {
	ctx, cancel := context.WithTimeout(ctx, workTimeout)
	defer cancel()
	var (
		size                    = len(left)
		parent                  plumbing.Hash
		failure                 error
		races, declines, faults int
	)
	for {
		if err := t.catchUp(ctx, left); err != nil {
			return err
		}
		left = slices.DeleteFunc(left, parcel.done)
		if len(left) == 0 {
			return nil
		}
		switch {
		case failure == nil:
		case t.head.tip != parent:
			races, declines = races+1, 0
			if races == maxRaces {
				return fmt.Errorf("pushing to %s: others moved %s during %d attempts", t.remote, t.branch, races)
			}
		case size > 1:
			size /= 2
		case cluster.CodeOf(failure) == "":
			faults++
			if faults == maxFaults {
				return failure
			}
			left[0].result.Err, left, declines = failure, left[1:], 0
		default:
			declines++
			if declines == maxDeclines {
				left[0].result.Err, left, declines = failure, left[1:], 0
			}
		}
		parent, size = t.head.tip, min(size, len(left))
		failure = t.push(ctx, left[:size])
		if failure == nil {
			left = left[size:]
			if len(left) == 0 {
				return nil
			}
			size, declines, faults = 2*size, 0, 0
		} else if err := pause(ctx, rand.N(time.Duration(races+declines+1)*50*time.Millisecond)); err != nil {
			return err
		}
	}
}

// catchUp fetches the branch, and gives a receipt to each parcel that is on it already.
func (t *Target) catchUp(ctx context.Context, parcels []parcel) error {
	if err := t.fetch(ctx); err != nil {
		return err
	}
	for _, p := range parcels {
		if arrived, err := t.history.find(t.head, p.job); err != nil {
			return err
		} else if !arrived.IsZero() {
			p.result.Receipt = t.receipt(arrived)
		}
	}
	return nil
}

// push stacks the parcels' commits on the fetched tip. Even a refusal counts only if the push
// succeeds, since its cause may lie in a commit below it.
func (t *Target) push(ctx context.Context, parcels []parcel) error {
	stack := t.head
	results := make([]delivery.Result, len(parcels))
	for i, p := range parcels {
		if p.job.Plan.Operation == cluster.Adopt {
			results[i] = t.adopt(stack, p.job)
			continue
		}
		next, err := t.commit(stack, p.job)
		results[i].Err = err
		if err == nil {
			stack, results[i].Receipt = next, t.receipt(next.tip)
		}
	}
	if stack.tip != t.head.tip {
		if err := t.remote.push(ctx, t.head.tip, stack); err != nil {
			return err
		}
	}
	for i, p := range parcels {
		*p.result = results[i]
	}
	return nil
}

func (t *Target) commit(at head, job delivery.Job) (head, error) {
	d, err := t.change(at, job)
	if err != nil {
		return head{}, err
	}
	return d.commit(author(job.Requester), message(job))
}

func (t *Target) receipt(commit plumbing.Hash) delivery.Receipt {
	return delivery.Receipt{
		Summary: fmt.Sprintf("Committed %.7s to %s", commit, t.branch), Commit: commit.String(),
		CommitURL: strings.ReplaceAll(t.commitURL, "{commit}", commit.String()), Within: t.within,
	}
}
