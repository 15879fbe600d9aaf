package git_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/forge"
	"slipway.dev/slipway/internal/delivery/git/pullrequest"
)

// onePullHost is a Git host's API with room for one pull request.
type onePullHost struct {
	forge.Host
	pull forge.PullRequest
}

func (h *onePullHost) ListOpen(context.Context) ([]forge.PullRequest, error) { return nil, nil }

func (h *onePullHost) Get(context.Context, int64) (forge.PullRequest, error) { return h.pull, nil }

func (h *onePullHost) Find(context.Context, string) (forge.PullRequest, error) {
	return forge.PullRequest{}, forge.ErrNoPullRequest
}

func (h *onePullHost) Create(_ context.Context, wanted forge.NewPullRequest) (forge.PullRequest, error) {
	h.pull = forge.PullRequest{Number: 1, Branch: wanted.Branch, Base: "main"}
	return h.pull, nil
}

func TestAPullRequestIsKeptUpToDateUntilItIsMerged(t *testing.T) {
	r := newRepo(t)
	other := r.Target
	r.deliver(create(other, "first"), "first")
	r.serve(func(w http.ResponseWriter, request *http.Request, backend http.Handler) {
		backend.ServeHTTP(w, request)
	})
	host := &onePullHost{}
	target, err := pullrequest.New(r.Target, host, time.Minute)
	must(t, err)
	job := create(r.Target, "c1")
	advance := func(want cluster.Action) delivery.Result {
		t.Helper()
		result := target.DeliverAll(t.Context(), []delivery.Job{job})[0]
		status := result.PullRequestStatus
		if status == nil || len(status.Events) != 1 || status.Events[0].Action != want {
			t.Fatalf("got %+v and %v, want the event %s", status, result.Err, want)
		}
		job.PullRequest = status.PullRequest
		host.pull.Head = status.PullRequest.Head
		return result
	}
	advance(cluster.Push)
	advance(cluster.OpenPull)

	_, err = other.Deliver(t.Context(), create(other, "c2"))
	must(t, err)
	advance(cluster.Rebuild)

	r.git("-C", r.bare, "update-ref", "refs/heads/main", host.pull.Head)
	host.pull.State = forge.Merged
	host.pull.Commit = host.pull.Head
	must(t, advance(cluster.Merge).Err)
	r.wantBuilt("first", "c1", "c2")
}
