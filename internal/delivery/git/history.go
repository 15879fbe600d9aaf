package git

import (
	"context"
	"maps"
	"regexp"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
)

var marks = regexp.MustCompile(`(?m)^Slipway-Request: .+\nSlipway-Digest: .+$`)

// mark is the pair of trailers by which a job's commit is known.
func mark(job delivery.Job) string {
	return "Slipway-Request: " + oneLine(job.RequestID) + "\nSlipway-Digest: " + job.Plan.Digest()
}

// history remembers the marks of every commit up to tip, so that each commit is read once.
type history struct {
	tip    plumbing.Hash
	seen   map[plumbing.Hash]bool
	marked map[string]plumbing.Hash
	// last has each cluster's newest commit, by ORG/NAME.
	last map[string]lastCommit
}

type lastCommit struct {
	requestID string
	at        time.Time
}

// clusterCommits matches a commit's subject and its request, also within a message that a Git host has made by squashing.
var clusterCommits = regexp.MustCompile(`(?ms)^(?:\* )?(Create|Update|Delete) cluster (\S+/\S+).*?^Slipway-Request: (\S+)$`)

// find returns the commit that delivered a job, or the zero hash.
func (h *history) find(at head, job delivery.Job) (plumbing.Hash, error) {
	follows, err := h.advance(at)
	if err == nil && !follows {
		// Someone rewrote the branch, so commits that were seen may be gone.
		*h = history{}
		_, err = h.advance(at)
	}
	if err != nil {
		*h = history{}
		return plumbing.ZeroHash, err
	}
	return h.marked[mark(job)], nil
}

// advance reads the commits that are new, and reports whether they follow the old tip.
func (h *history) advance(to head) (follows bool, err error) {
	if h.tip.IsZero() {
		*h = history{seen: map[plumbing.Hash]bool{plumbing.ZeroHash: true}, marked: map[string]plumbing.Hash{}, last: map[string]lastCommit{}}
		follows = true
	}
	newest := map[string]lastCommit{}
	for queue := []plumbing.Hash{to.tip}; len(queue) > 0; queue = queue[1:] {
		hash := queue[0]
		follows = follows || hash == h.tip
		if h.seen[hash] {
			continue
		}
		commit, err := to.at(hash).commit()
		if err != nil {
			return false, err
		}
		for _, found := range marks.FindAllString(commit.Message, -1) {
			h.marked[strings.Clone(found)] = hash
		}
		for _, match := range clusterCommits.FindAllStringSubmatch(commit.Message, -1) {
			// Of two in the same second, the one nearer the tip is read first, and is the later.
			verb, name, requestID := match[1], match[2], match[3]
			if !commit.Committer.When.After(newest[name].at) {
				continue
			}
			if verb == verbs[cluster.Delete] {
				requestID = "" // A cluster that has been deleted has no later state to catch up with.
			}
			newest[strings.Clone(name)] = lastCommit{requestID: strings.Clone(requestID), at: commit.Committer.When}
		}
		h.seen[hash] = true
		queue = append(queue, commit.ParentHashes...)
	}
	maps.Copy(h.last, newest)
	h.tip = to.tip
	return follows, nil
}

// Arrived implements delivery.Target.
func (t *Target) Arrived(ctx context.Context, job delivery.Job, notBefore time.Time) (bool, error) {
	if err := t.acquire(ctx); err != nil {
		return false, err
	}
	defer t.release()
	if err := t.fetchUnlessSince(ctx, notBefore); err != nil {
		return false, err
	}
	commit, err := t.history.find(t.head, job)
	return !commit.IsZero(), err
}

// Undo implements delivery.Target. A commit is on the branch whole, or not at all.
func (t *Target) Undo(context.Context, delivery.Job) error { return nil }

// LastRequest implements delivery.Inspector.
func (t *Target) LastRequest(ctx context.Context, plan cluster.Plan, notBefore time.Time) (string, error) {
	return readTip(ctx, t, notBefore, func() (string, error) {
		_, err := t.history.find(t.head, delivery.Job{Plan: plan})
		return t.history.last[plan.Org+"/"+plan.Cluster].requestID, err
	})
}
