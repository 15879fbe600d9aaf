package git

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery/git/repo"
)

var trailerLines = regexp.MustCompile(`(?m)^Slipway-Request: .+\nSlipway-Digest: .+$`)

// history is an index of the branch's commits up to tip, so that each commit is read only once.
type history struct {
	tip        plumbing.Hash
	seen       map[plumbing.Hash]bool
	byTrailers map[string]plumbing.Hash
	// last has each cluster's newest commit, by ORG/NAME.
	last map[string]lastCommit
}

type lastCommit struct {
	requestID string
	at        time.Time
}

// clusterCommits matches a commit's subject and its request, also within a message that a Git host has made by squashing.
var clusterCommits = regexp.MustCompile(`(?ms)^(?:\* )?(Create|Update|Delete) cluster (\S+/\S+).*?^Slipway-Request: (\S+)$`)

// update reads the commits up to a tip that were not read before.
func (h *history) update(tip repo.Revision) error {
	descends, err := h.advance(tip)
	if err == nil && !descends {
		// Someone rewrote the branch, so commits that were seen may be gone.
		*h = history{}
		_, err = h.advance(tip)
	}
	if err != nil {
		*h = history{}
	}
	return err
}

// advance reads the commits that are new, and reports whether they descend from the old tip.
func (h *history) advance(to repo.Revision) (descends bool, err error) {
	if h.tip.IsZero() {
		*h = history{
			seen:       map[plumbing.Hash]bool{plumbing.ZeroHash: true},
			byTrailers: map[string]plumbing.Hash{},
			last:       map[string]lastCommit{},
		}
		descends = true
	}
	newest := map[string]lastCommit{}
	for queue := []plumbing.Hash{to.Hash}; len(queue) > 0; queue = queue[1:] {
		hash := queue[0]
		descends = descends || hash == h.tip
		if h.seen[hash] {
			continue
		}
		commit, err := to.At(hash).Commit()
		if err != nil {
			return false, err
		}
		for _, found := range trailerLines.FindAllString(commit.Message, -1) {
			h.byTrailers[strings.Clone(found)] = hash
		}
		for _, match := range clusterCommits.FindAllStringSubmatch(commit.Message, -1) {
			// Of two commits in the same second, the later is nearer the tip, and so is read first.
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
	h.tip = to.Hash
	return descends, nil
}

// clustersOf returns the names of an org's clusters whose last commit is no deletion, in order.
func (h *history) clustersOf(org string) (names []string) {
	for key, commit := range h.last {
		if name, inOrg := strings.CutPrefix(key, org+"/"); inOrg && commit.requestID != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
