// Package git delivers plans as commits on a branch. It writes Git objects directly:
// there is no checkout, and no git program is needed.
package git

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"slipway.dev/slipway/internal/delivery"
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
	// Layout names the shape of the repository. It defaults to plain.
	Layout string
	// Path is where the layout keeps an org's clusters.
	Path string
	// FluxSource names the GitRepository of the Flux Kustomizations that a layout writes.
	FluxSource string

	Username string
	// Password is a password or a token, for HTTPS.
	Password string
	// Token is asked before each connection over HTTPS, if there is no Password. What it gives may expire.
	Token  func(context.Context) (string, error)
	CAFile string
	// SSHKey is the text of a private key.
	SSHKey         string
	KnownHostsFile string

	// CommitURL is the address of a commit's page, with {commit} for its hash.
	CommitURL string
	// ReachesHubWithin is how long a commit may take to show on the hub.
	ReachesHubWithin time.Duration
}

// Target is a branch that plans are committed to. It is safe for concurrent use.
type Target struct {
	branch    string
	layout    layout
	commitURL string
	within    time.Duration
	// turn is held by whoever uses the fields below.
	turn chan struct{}

	remote  remote
	head    head
	fetched time.Time
	history history
}

var _ delivery.Target = (*Target)(nil)

// turns has a channel for each branch, so that targets which share one do not race each other.
var turns sync.Map

// New checks the options without contacting the remote.
func New(options Options) (*Target, error) {
	branch := cmp.Or(options.Branch, "main")
	ref := plumbing.NewBranchReferenceName(branch)
	if ref.Validate() != nil {
		return nil, fmt.Errorf("%q is not a valid branch name", branch)
	}
	layout, err := newLayout(options)
	if err != nil {
		return nil, err
	}
	remote, err := newRemote(options, ref)
	if err != nil {
		return nil, err
	}
	turn, _ := turns.LoadOrStore([2]string{remote.String(), branch}, make(chan struct{}, 1))
	return &Target{branch: branch, layout: layout, commitURL: options.CommitURL, within: options.ReachesHubWithin, remote: remote, turn: turn.(chan struct{})}, nil
}

// Check makes the job's change on the branch's tip, and discards it.
func (t *Target) Check(ctx context.Context, job delivery.Job) error {
	return t.atTip(ctx, func() error { return t.check(job) })
}

// Probe fetches the branch.
func (t *Target) Probe(ctx context.Context) error {
	return t.atTip(ctx, func() error { return nil })
}

// atTip runs a step on a fresh fetch, for someone who is waiting.
func (t *Target) atTip(ctx context.Context, step func() error) error {
	_, err := readTip(ctx, t, time.Now(), func() (any, error) { return nil, step() })
	return err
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
		err := t.fetchUnlessSince(working, notBefore)
		if err == nil {
			result, err = read()
		}
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-waiting.Done():
		return none, fmt.Errorf("waiting for %s: %w", t.remote, waiting.Err())
	}
}

func (t *Target) check(job delivery.Job) error {
	if job.RequestID != "" {
		if arrived, err := t.history.find(t.head, job); err != nil || !arrived.IsZero() {
			return err
		}
	}
	_, err := t.change(t.head, job)
	return err
}

func (t *Target) fetch(ctx context.Context) error {
	started := time.Now()
	head, err := t.remote.fetch(ctx)
	if err != nil {
		return fmt.Errorf("fetching %s from %s: %w", t.branch, t.remote, err)
	}
	t.head, t.fetched = head, started
	return nil
}

func (t *Target) acquire(ctx context.Context) error {
	select {
	case t.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("waiting for other work on %s: %w", t.remote, ctx.Err())
	}
}

func (t *Target) release() { <-t.turn }

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t *Target) inTurn(ctx context.Context, step func() error) error {
	if err := t.acquire(ctx); err != nil {
		return err
	}
	defer t.release()
	return step()
}

// fetchUnlessSince lets those who queued together share one fetch.
func (t *Target) fetchUnlessSince(ctx context.Context, notBefore time.Time) error {
	if t.fetched.After(notBefore) {
		return nil
	}
	return t.fetch(ctx)
}
