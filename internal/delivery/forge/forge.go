// Package forge opens, reads, merges and closes pull requests on GitHub, GitLab, Gitea and Forgejo.
package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"
)

// Host is a Git host's API for the pull requests into one branch of one repository. Its errors hold no credential.
// An error that the host answered with is a *StatusError, and a rate limit is a delivery.RateLimitError.
type Host interface {
	// ListOpen returns every open pull request from a branch of the repository.
	ListOpen(ctx context.Context) ([]PullRequest, error)
	// ListChanged returns those that have changed since a time, in any state. Of more than a thousand, it returns the latest.
	ListChanged(ctx context.Context, since time.Time) ([]PullRequest, error)
	// Find returns the pull request from a branch, in whatever state, or ErrNoPullRequest.
	Find(ctx context.Context, branch string) (PullRequest, error)
	Get(ctx context.Context, number int64) (PullRequest, error)
	Create(ctx context.Context, wanted NewPullRequest) (PullRequest, error)
	Close(ctx context.Context, number int64) error
	Comment(ctx context.Context, number int64, text string) error
	// EnableAutoMerge has the host merge a pull request at its Head as soon as the repository's rules allow, which may be at once.
	EnableAutoMerge(ctx context.Context, pull PullRequest, method MergeMethod) error
	// CancelAutoMerge takes that back. It succeeds if there is nothing to take back.
	CancelAutoMerge(ctx context.Context, pull PullRequest) error
}

// MergeMethod is how a host merges a pull request.
type MergeMethod string

// The methods. A rebase is not among them, since it cannot replay a branch that has been brought up to date by a merge.
const (
	MergeCommit MergeMethod = "merge"
	Squash      MergeMethod = "squash"
)

// ErrBranchUnknown says that the host's API does not know a branch. GitLab answers so for a while after a push.
var ErrBranchUnknown = errors.New("the Git host does not show the branch yet")

// ErrNoPullRequest says that a branch has no pull request.
var ErrNoPullRequest = errors.New("the branch has no pull request")

// ErrDeclined says that the Git host refused to open a pull request, and not because the branch has one already.
var ErrDeclined = errors.New("the Git host declined")

// NewPullRequest is a pull request to open.
type NewPullRequest struct{ Branch, Title, Body string }

// State says whether a pull request is open, merged, or closed without a merge.
type State int

// The states of a pull request.
const (
	Open State = iota
	Merged
	Closed
)

func stateOf(closed, merged bool) State {
	switch {
	case merged:
		return Merged
	case closed:
		return Closed
	default:
		return Open
	}
}

// PullRequest is a pull request as its host shows it.
type PullRequest struct {
	Number int64
	URL    string
	State  State
	// Branch is to be merged into Base. Head is its last commit, and may lag behind a push.
	Branch, Base, Head string

	// HeadRef is the reference under which the host keeps Head, also once Branch is gone.
	HeadRef   string
	ChangedAt time.Time
	// AutoMergeOn is set if the host says that auto-merge is on. Gitea never hasReason.
	AutoMergeOn bool

	// Commit is the tip of Base right after the merge. After a rebase, GitLab may name a commit that is not on Base.
	Commit   string
	MergedAt time.Time
	MergedBy string

	// nodeID names it in GitHub's GraphQL API.
	nodeID   string
	fromFork bool
}

// Options name a repository and say how to reach its API.
type Options struct {
	// Kind is github, gitlab, gitea or forgejo.
	Kind string
	// API is the root of the REST API, such as https://api.github.com or https://HOST/api/v4.
	API string
	// Repository is its path, such as owner/name.
	Repository string
	Base       string
	// Token is asked before each call, so that it can be rotated.
	Token func() (string, error)
	// App takes the place of Token, on GitHub.
	App       *App
	Transport http.RoundTripper
}

// New returns a client for the kind of Git host that the options name. It does not contact the host.
func New(options Options) (Host, error) {
	switch options.Kind {
	case "github":
		return newGitHub(options)
	case "gitlab":
		return newGitLab(options)
	case "gitea", "forgejo":
		return newGitea(options), nil
	}
	return nil, fmt.Errorf("%q is no known kind of Git host", options.Kind)
}

// FindOrOpen returns the pull request from a branch, and opens it only if there has never been one.
func FindOrOpen(ctx context.Context, host Host, wanted NewPullRequest) (PullRequest, error) {
	pull, err := host.Find(ctx, wanted.Branch)
	if !errors.Is(err, ErrNoPullRequest) {
		return pull, err
	}
	pull, err = host.Create(ctx, wanted)
	// A duplicate is 422 on GitHub and 409 elsewhere, and both have other causes too. Only a search can tell them apart.
	if !HasStatus(err, http.StatusConflict, http.StatusUnprocessableEntity, http.StatusBadRequest, http.StatusForbidden, http.StatusNotFound) {
		return pull, err
	}
	if existing, findErr := host.Find(ctx, wanted.Branch); !errors.Is(findErr, ErrNoPullRequest) {
		return existing, findErr
	}
	return PullRequest{}, fmt.Errorf("%w: %w", ErrDeclined, err)
}

const (
	pageSize = 100
	// changedPageSize is small, because a poll mostly finds that nothing has changed.
	changedPageSize = 20
	maxChangedPages = 50
)

// changedSince reads a list that has the last changed first, up to a time. It keeps the pull requests into base.
func changedSince(since time.Time, base string, read pageReader) (changed []PullRequest, err error) {
	for page := 1; page <= maxChangedPages; page++ {
		pulls, next, err := read(page)
		if err != nil {
			return nil, err
		}
		for _, pull := range pulls {
			if pull.ChangedAt.Before(since) {
				return changed, nil
			}
			if pull.Base == base && !pull.fromFork {
				changed = append(changed, pull)
			}
		}
		if next <= page {
			break
		}
	}
	return changed, nil
}

// pageReader reads one page of a list, and returns the number of the next, or zero.
type pageReader func(page int) (pulls []PullRequest, next int, err error)

// allPages reads pages until one names no next. It leaves out forks, whose branches may have the same names as the repository's.
func allPages(read pageReader) (all []PullRequest, err error) {
	for page := 1; ; {
		pulls, next, err := read(page)
		if err != nil {
			return nil, err
		}
		all = append(all, slices.DeleteFunc(pulls, func(pull PullRequest) bool { return pull.fromFork })...)
		if next <= page {
			return all, nil
		}
		page = next
	}
}

// newest takes the first of a list that has the newest first.
func newest(pulls []PullRequest, err error) (PullRequest, error) {
	switch {
	case err != nil:
		return PullRequest{}, err
	case len(pulls) == 0:
		return PullRequest{}, ErrNoPullRequest
	}
	return pulls[0], nil
}
