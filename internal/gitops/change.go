package gitops

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/transport"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/delivery"
)

// History is the history of a Git target's branch. Its methods may answer from any fetch that was made after notBefore.
type History interface {
	// HasCommit reports whether a commit is on the branch.
	HasCommit(ctx context.Context, commit string, notBefore time.Time) (bool, error)
	// IsAncestor reports whether the first of two commits on the branch is the second, or comes before it.
	IsAncestor(ctx context.Context, ancestor, descendant string, notBefore time.Time) (bool, error)
}

// change is a plan for a Git target, with what it takes to find it in an engine's status.
type change struct {
	plan cluster.Plan
	// commit is empty during a review.
	commit      string
	url, branch string
	history     *cachedHistory
	org         orgScope
}

func newChange(cfg *config.Config, history *cachedHistory, plan cluster.Plan) change {
	c := change{plan: plan, history: history, org: scopeOf(cfg, plan)}
	if target, _ := cfg.Target(plan.Target); target.Git != nil {
		c.url, c.branch = target.Git.URL, target.Git.Branch
	}
	return c
}

func (c change) deletes() bool { return c.plan.Operation == cluster.Delete }

// isIn reports whether a commit that an engine names has the change. Engines name the branch's tip, which may be a later commit.
func (c change) isIn(ctx context.Context, commit string) bool {
	return commit == c.commit || c.history.isAncestor(ctx, c.commit, commit)
}

// isUnder reports whether a folder holds the change. A deletion removes the cluster's own folder, so only the index counts for it.
func (c change) isUnder(folder string) bool {
	if c.deletes() && c.plan.Index != "" {
		return holds(folder, c.plan.Index)
	}
	return slices.ContainsFunc(c.plan.Files, func(file cluster.File) bool { return holds(folder, file.Path) })
}

var kustomizationManifest = regexp.MustCompile(`(?m)^apiVersion: kustomize\.toolkit\.fluxcd\.io/`)

// hasOwnKustomization reports whether one of the cluster's files is the Flux Kustomization that applies the others.
func (c change) hasOwnKustomization() bool {
	return slices.ContainsFunc(c.plan.Files, func(file cluster.File) bool { return kustomizationManifest.MatchString(file.Content) })
}

// cleanFolder spells a folder of a repository in one way, with "." for the root.
func cleanFolder(folder string) string { return path.Clean(strings.Trim(folder, "/")) }

// holds reports whether a file or folder is in a folder, or is that folder.
func holds(folder, name string) bool {
	return folder == "." || folder != "" && strings.HasPrefix(name+"/", folder+"/")
}

// sameRepository compares two URLs by host and path, since an engine may use SSH where Slipway uses HTTPS.
func sameRepository(a, b string) bool {
	normalise := func(url string) string {
		endpoint, err := transport.NewEndpoint(url)
		if err != nil {
			return url
		}
		return strings.ToLower(endpoint.Host + "/" + strings.TrimSuffix(strings.Trim(endpoint.Path, "/"), ".git"))
	}
	return a != "" && normalise(a) == normalise(b)
}

// cachedHistory asks a History each question once. After an error it answers no, and keeps the error for its caller to check.
type cachedHistory struct {
	history   History
	notBefore time.Time
	// earlier holds the answers of the last round. Only those that are asked for again are kept.
	answers, earlier map[question]bool
	err              error
}

// question asks whether a commit is on the branch and, if an ancestor is named, has that in its history.
type question struct{ ancestor, commit string }

func newCachedHistory(target delivery.Target, notBefore time.Time, last *cachedHistory) *cachedHistory {
	h := &cachedHistory{notBefore: notBefore, answers: map[question]bool{}}
	h.history, _ = target.(History)
	if last != nil {
		h.earlier = last.answers
	}
	return h
}

func (h *cachedHistory) hasCommit(ctx context.Context, commit string) bool {
	return h.ask(question{commit: commit}, func() (bool, error) { return h.history.HasCommit(ctx, commit, h.notBefore) })
}

func (h *cachedHistory) isAncestor(ctx context.Context, ancestor, commit string) bool {
	return h.ask(question{ancestor, commit}, func() (bool, error) { return h.history.IsAncestor(ctx, ancestor, commit, h.notBefore) })
}

func (h *cachedHistory) ask(q question, read func() (bool, error)) bool {
	answer, known := h.answers[q]
	if !known {
		answer, known = h.earlier[q]
	}
	if !known && q.commit != "" && h.history != nil && h.err == nil {
		answer, h.err = read()
		known = h.err == nil
	}
	if known {
		h.answers[q] = answer
	}
	return known && answer
}
