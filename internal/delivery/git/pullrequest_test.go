package git_test

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/forge"
	"slipway.dev/slipway/internal/delivery/git"
	"slipway.dev/slipway/internal/delivery/git/pullrequest"
)

// onePullHost is a Git host's API with room for one pull request.
type onePullHost struct {
	forge.Host
	pull forge.PullRequest
	// autoMergeAt is the head for which auto-merge is on. refusal, if set, answers attempts to open or to turn that on.
	autoMergeAt string
	refusal     error
}

func (h *onePullHost) ListOpen(context.Context) ([]forge.PullRequest, error) { return nil, nil }

func (h *onePullHost) Get(context.Context, int64) (forge.PullRequest, error) { return h.pull, nil }

func (h *onePullHost) Find(context.Context, string) (forge.PullRequest, error) {
	return forge.PullRequest{}, forge.ErrNoPullRequest
}

func (h *onePullHost) Create(_ context.Context, wanted forge.NewPullRequest) (forge.PullRequest, error) {
	h.pull = forge.PullRequest{Number: 1, Branch: wanted.Branch, Base: "main", HeadRef: "refs/merge-requests/1/head"}
	return h.pull, h.refusal
}

func (h *onePullHost) EnableAutoMerge(_ context.Context, pull forge.PullRequest, _ forge.MergeMethod) error {
	if h.refusal == nil {
		h.autoMergeAt = pull.Head
	}
	return h.refusal
}

func (h *onePullHost) CancelAutoMerge(context.Context, forge.PullRequest) error {
	h.autoMergeAt = ""
	return nil
}

// proposal is a job to create c1 by a pull request, in a repository that has the cluster "first".
type proposal struct {
	*repo
	host   *onePullHost
	target *pullrequest.Target
	job    delivery.Job
	// direct commits to main.
	direct *git.Target
}

// propose pushes the job's branch.
func propose(t *testing.T, autoMerge forge.MergeMethod) *proposal {
	t.Parallel()
	p := &proposal{repo: newRepo(t), host: &onePullHost{}}
	p.direct = p.Target
	p.deliver(create(p.direct, "first"), "first")
	p.serve(func(w http.ResponseWriter, request *http.Request, backend http.Handler) {
		backend.ServeHTTP(w, request)
	})
	var err error
	p.target, err = pullrequest.New(p.Target, p.host, pullrequest.Options{PollEvery: time.Minute, AutoMerge: autoMerge})
	must(t, err)
	p.job = create(p.Target, "c1")
	p.advance(cluster.Push)
	return p
}

func (p *proposal) attempt() delivery.Result {
	return p.target.DeliverAll(p.t.Context(), []delivery.Job{p.job})[0]
}

// advance wants exactly some events from the next attempt.
func (p *proposal) advance(want ...cluster.Action) delivery.Result {
	p.t.Helper()
	result := p.attempt()
	status := result.PullRequestStatus
	if status == nil || !slices.EqualFunc(status.Events, want, func(e delivery.PullRequestEvent, a cluster.Action) bool { return e.Action == a }) {
		p.t.Fatalf("got %+v and %v, want the events %s", status, result.Err, want)
	}
	p.job.PullRequest = status.PullRequest
	p.host.pull.Head = status.PullRequest.Head
	return result
}

// commitOn pushes a person's commit of one file to a branch, and returns its hash.
func (p *proposal) commitOn(branch, file, content string) string {
	p.git("fetch", "-q", "origin", branch)
	p.git("checkout", "-q", "--detach", "FETCH_HEAD")
	p.write(file, content)
	p.git("add", ".")
	p.git("commit", "-qm", "Edit "+file)
	p.git("push", "-q", "origin", "HEAD:"+branch)
	return strings.TrimSpace(p.git("rev-parse", "HEAD"))
}

// mergeUnnamed merges as GitLab does when it rebases first: its API names only the old head. The commands make the new tip of main.
func (p *proposal) mergeUnnamed(commands ...[]string) (tip string) {
	pull := &p.host.pull
	p.git("fetch", "-q", "origin")
	p.git("checkout", "-q", "--detach", "origin/main")
	for _, args := range commands {
		p.git(args...)
	}
	p.git("push", "-q", "origin", "HEAD:main", pull.Head+":"+pull.HeadRef, ":"+pull.Branch)
	pull.State, pull.Commit, pull.MergedAt = forge.Merged, pull.Head, time.Now()
	return strings.TrimSpace(p.git("rev-parse", "HEAD"))
}

func TestAPullRequestIsKeptUpToDateUntilItIsMerged(t *testing.T) {
	p := propose(t, "")
	p.advance(cluster.OpenPull)
	_, err := p.direct.Deliver(t.Context(), create(p.direct, "c2"))
	must(t, err)
	p.advance(cluster.Rebuild)

	p.git("-C", p.bare, "update-ref", "refs/heads/main", p.host.pull.Head)
	p.host.pull.State = forge.Merged
	p.host.pull.Commit = p.host.pull.Head
	must(t, p.advance(cluster.Merge).Err)
	p.wantBuilt("first", "c1", "c2")
}

func TestARebaseThatTheHostDoesNotNameIsFoundWithItsEdits(t *testing.T) {
	p := propose(t, "")
	p.advance(cluster.OpenPull)
	p.commitOn("main", "before.txt", "")
	p.host.pull.Head = p.commitOn(p.host.pull.Branch, "edit.txt", "")
	tip := p.mergeUnnamed([]string{"cherry-pick", "origin/main.." + p.host.pull.Head})
	p.commitOn("main", "after.txt", "")
	result := p.advance(cluster.MergeEdited)
	if result.Receipt.Commit != tip || p.job.PullRequest.Difference != "Also changed: edit.txt\n" {
		t.Errorf("got %+v and %q, want commit %s and only the edit", result.Receipt, p.job.PullRequest.Difference, tip)
	}
}

func TestASquashThatTheHostDoesNotNameIsFoundByItsFiles(t *testing.T) {
	p := propose(t, "")
	p.advance(cluster.OpenPull)
	p.commitOn("main", "before.txt", "")
	tip := p.mergeUnnamed([]string{"merge", "--squash", p.host.pull.Head}, []string{"commit", "-m", "Squashed"})
	p.commitOn("main", "after.txt", "")
	if got := p.advance(cluster.Merge).Receipt.Commit; got != tip {
		t.Errorf("got commit %s, want %s", got, tip)
	}
}

func TestAMergeWhoseCommitCannotBeFoundDoesNotFailItsRequest(t *testing.T) {
	p := propose(t, "")
	p.advance(cluster.OpenPull)
	p.mergeUnnamed()
	wantError(t, p.attempt().Err, "", "does not show that yet")

	p.host.pull.MergedAt = time.Now().Add(-time.Hour)
	waiting := p.advance()
	wantError(t, waiting.Err, "", "has not been merged")
	if trouble := waiting.PullRequestStatus.Trouble; !strings.Contains(trouble, "main does not have its change") {
		t.Errorf("got the trouble %q", trouble)
	}
	p.job.Stopping = true
	p.advance(cluster.ClosePull)

	// Now the cluster's folder is there, though not as it was approved.
	p.commitOn("main", "clusters/acme/c1/configmap-c1.yaml", configMap("c1", "edited").Manifest)
	must(t, p.advance(cluster.MergeEdited).Err)
}

func TestABranchThatTheAPIDoesNotKnowIsWaitedForUnlessItIsGone(t *testing.T) {
	p := propose(t, "")
	p.host.refusal = forge.ErrBranchUnknown
	wantError(t, p.attempt().Err, "", "does not show the branch yet")
	p.git("push", "-q", "origin", ":"+p.job.PullRequest.Branch)
	wantError(t, p.attempt().Err, cluster.Conflict, "was deleted before its pull request could be opened")
}

func TestAutoMergeIsOnOnlyWhileAMergeWouldDoWhatWasApproved(t *testing.T) {
	p := propose(t, forge.Squash)
	wantOn := func(when string, want bool) {
		t.Helper()
		if at := p.host.autoMergeAt; want && at != p.host.pull.Head || !want && at != "" {
			t.Fatalf("%s: auto-merge is on at %q, and the head is %s", when, at, p.host.pull.Head)
		}
	}
	p.advance(cluster.OpenPull)
	p.job.Unconfirmed = true
	p.advance()
	wantOn("while the gate cannot tell", false)
	p.job.Unconfirmed = false
	p.advance(cluster.EnableAutoMerge)
	wantOn("once it can", true)

	_, err := p.direct.Deliver(t.Context(), create(p.direct, "c2"))
	must(t, err)
	p.advance(cluster.Rebuild)
	p.advance()
	wantOn("after a rebuild", true)

	index := p.show(indexFile)
	p.commitOn("main", indexFile, "namePrefix: team-\n"+index)
	p.advance(cluster.CancelAutoMerge)
	wantOn("while the build would rename the cluster", false)
	p.commitOn("main", indexFile, index)
	p.advance(cluster.EnableAutoMerge)

	p.host.pull.Head = p.commitOn(p.host.pull.Branch, "edit.txt", "")
	p.advance(cluster.EditPull, cluster.CancelAutoMerge)
	p.advance()
	wantOn("after an edit", false)
}

func TestARefusalOfAutoMergeIsShownOnlyIfItLasts(t *testing.T) {
	p := propose(t, forge.MergeCommit)
	p.advance(cluster.OpenPull)
	p.host.refusal = errors.New("not allowed here")
	if first := p.advance().PullRequestStatus; first.Trouble != "" || first.Every == time.Minute {
		t.Errorf("got %+v, want a quiet and early retry", first)
	}
	p.advance()
	p.advance()
	if later := p.advance().PullRequestStatus; !strings.Contains(later.Trouble, "not allowed here") || later.Every != time.Minute {
		t.Errorf("got %+v, want the host's reason and the usual pause", later)
	}
	p.host.refusal = nil
	p.advance(cluster.EnableAutoMerge)
}
