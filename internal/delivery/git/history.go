package git

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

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
}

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
		*h = history{seen: map[plumbing.Hash]bool{plumbing.ZeroHash: true}, marked: map[string]plumbing.Hash{}}
		follows = true
	}
	for queue := []plumbing.Hash{to.tip}; len(queue) > 0; queue = queue[1:] {
		hash := queue[0]
		if follows = follows || hash == h.tip; h.seen[hash] {
			continue
		}
		commit, err := object.GetCommit(to.objects, hash)
		if err != nil {
			return false, fmt.Errorf("reading commit %s: %w", hash, err)
		}
		for _, found := range marks.FindAllString(commit.Message, -1) {
			h.marked[strings.Clone(found)] = hash
		}
		h.seen[hash] = true
		queue = append(queue, commit.ParentHashes...)
	}
	h.tip = to.tip
	return follows, nil
}
