// Package git delivers plans as commits on a branch. Package layout decides which files a plan becomes,
// package repo commits and pushes them, and package pullrequest offers them for merging instead.
package git

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/git/layout"
	"slipway.dev/slipway/internal/delivery/git/repo"
)

const (
	// checkTimeout is how long a person waits for a preview.
	checkTimeout = 3 * time.Second
	// workTimeout leaves room for the first fetch of a large repository.
	workTimeout = 5 * time.Minute
)

// Options name a branch and say how to reach it.
type Options struct {
	// URL is https://, ssh://, user@host:path, or a bare repository's path or file:// URL.
	URL string
	// Branch defaults to main.
	Branch string
	// Layout names the repository's folder structure. It defaults to plain.
	Layout string
	// Path is where the layout keeps an org's clusters.
	Path string
	// FluxSource names the GitRepository of the Flux Kustomizations that a layout writes.
	FluxSource string

	Username string
	// Password is a password or a token, for HTTPS.
	Password string
	// Token is asked before each connection over HTTPS, if there is no Password. The token may expire.
	Token  func(context.Context) (string, error)
	CAFile string
	// SSHKey reads the text of a private key, before each connection over SSH.
	SSHKey         func() (string, error)
	KnownHostsFile string

	Committer repo.Identity

	// CommitURL is the address of a commit's page, with {commit} for its hash.
	CommitURL string
	// ReachesHubWithin is how long a commit may take to show on the hub.
	ReachesHubWithin time.Duration
}

// Target is a delivery target that commits plans to one branch of a Git repository. It is safe for concurrent use.
type Target struct {
	// lock is held by whoever uses branch. It is a channel so that waiting for it can be cancelled.
	lock   chan struct{}
	branch *Branch
}

var _ delivery.Target = (*Target)(nil)

// locks has one lock for each repository and branch, so that targets which share a branch do not race each other.
var locks sync.Map

// New checks the options without contacting the repository.
func New(options Options) (*Target, error) {
	branch := &Branch{
		Name: cmp.Or(options.Branch, "main"), Committer: options.Committer, commitURL: options.CommitURL, within: options.ReachesHubWithin,
	}
	var err error
	branch.layout, err = layout.New(layout.Options{Name: options.Layout, Path: options.Path, FluxSource: options.FluxSource})
	if err != nil {
		return nil, err
	}
	branch.remote, err = repo.New(repo.Options{
		URL: options.URL, Branch: branch.Name,
		Username: options.Username, Password: options.Password, Token: options.Token, CAFile: options.CAFile,
		SSHKey: options.SSHKey, KnownHostsFile: options.KnownHostsFile, Committer: options.Committer,
	})
	if err != nil {
		return nil, err
	}
	lock, _ := locks.LoadOrStore([2]string{branch.remote.String(), branch.Name}, make(chan struct{}, 1))
	return &Target{lock: lock.(chan struct{}), branch: branch}, nil
}

// Init makes a bare repository whose branch starts with the given files, by path.
// A branch that has commits is left as it is.
func Init(ctx context.Context, dir, branch string, files map[string]string) error {
	return repo.Init(ctx, dir, branch, files)
}

// BranchName returns the name of the branch that the target delivers to.
func (t *Target) BranchName() string { return t.branch.Name }

// Remote returns the target's repository. Fetch from it and push to it only inside WithBranch.
func (t *Target) Remote() repo.Remote { return t.branch.remote }

// Supports reports whether the repository's layout can hold the clusters of a driver.
func (t *Target) Supports(driver string) bool { return t.branch.layout.Supports(driver) }

// LayOut adds to a plan the files that will be committed for it.
func (t *Target) LayOut(input delivery.LayoutInput) (cluster.Plan, cluster.Problems) {
	return layout.LayOut(t.branch.layout, input)
}

// Check tries the job's edits on the branch's tip and discards them, to find conflicts early.
func (t *Target) Check(ctx context.Context, job delivery.Job) error {
	_, err := readTip(ctx, t, time.Now(), func() (any, error) { return nil, t.branch.check(job) })
	return err
}

// Probe checks that the repository can be read. It fetches no commits, so a large repository answers as soon as a small one.
func (t *Target) Probe(ctx context.Context) error {
	_, err := t.PeekTip(ctx)
	return err
}

// PeekTip returns the hash of the branch's newest commit, without fetching it or waiting for other work on the branch.
func (t *Target) PeekTip(ctx context.Context) (string, error) {
	tip, err := t.branch.remote.PeekTip(ctx)
	if err != nil {
		return "", fmt.Errorf("reading %s: %w", t.branch.remote, err)
	}
	return tip.String(), nil
}

// ProbeFetch checks that the branch can be fetched, for as long as the context allows.
func (t *Target) ProbeFetch(ctx context.Context) error {
	return t.WithBranch(ctx, func(branch *Branch) error { return branch.Fetch(ctx) })
}

// ProbeWrite checks that Slipway may push to the repository, without sending anything.
func (t *Target) ProbeWrite(ctx context.Context) (branchExists bool, err error) {
	err = t.WithBranch(ctx, func(branch *Branch) error {
		branchExists, err = branch.remote.ProbePush(ctx)
		return err
	})
	return branchExists, err
}

// WithBranch calls use while no other goroutine works on the target's branch.
func (t *Target) WithBranch(ctx context.Context, use func(*Branch) error) error {
	if err := t.acquire(ctx); err != nil {
		return err
	}
	defer t.release()
	return use(t.branch)
}

// readTip calls read on a fetch that began after notBefore, for a person who is waiting. It gives up after checkTimeout.
func readTip[T any](ctx context.Context, t *Target, notBefore time.Time, read func() (T, error)) (T, error) {
	var result, none T
	waiting, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	if err := t.acquire(waiting); err != nil {
		return none, err
	}
	// The fetch outlives an impatient caller, or a large repository would never be ready for the next.
	done := make(chan error, 1)
	go func() {
		defer t.release()
		working, cancel := context.WithTimeout(context.WithoutCancel(ctx), workTimeout)
		defer cancel()
		err := t.branch.fetchUnlessSince(working, notBefore)
		if err == nil {
			result, err = read()
		}
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-waiting.Done():
		return none, fmt.Errorf("waiting for %s: %w", t.branch.remote, waiting.Err())
	}
}

func (t *Target) acquire(ctx context.Context) error {
	select {
	case t.lock <- struct{}{}:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("waiting for other work on %s: %w", t.branch.remote, ctx.Err())
	}
}

func (t *Target) release() { <-t.lock }
