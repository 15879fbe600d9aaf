package e2e

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"slipway.dev/slipway/internal/e2e/browser"
	"slipway.dev/slipway/internal/e2e/rig"
)

func TestAKillWhileAPullRequestOpensLeavesOne(t *testing.T) {
	t.Parallel()
	host := rig.StartGitLab(t)
	p := startPullSite(t, host, "host: gitlab, token: TOKEN")
	p.stop()
	doomed, r := p.serveBinary(install(t)), p.dev.submit(starter("c1", "git", ""))
	approved, killed := make(chan struct{}), make(chan error)
	p.front.atWrite.Store(new(func(pass func(http.ResponseWriter), _ http.ResponseWriter) {
		pass(httptest.NewRecorder())
		<-approved
		killed <- doomed.Process.Kill()
	}))
	p.as("admin").approve(r).expect(http.StatusOK)
	close(approved)
	must(t, <-killed)
	_ = doomed.Wait()

	// While Slipway is away, a stranger uses the branch's name, and the pull request is merged.
	host.OpenFromFork(p.hosted("branch", "--list", "--format=%(refname:short)", "slipway/*"))
	must(t, host.Merge(t, 1, "squash"))
	p.restart()
	equal(t, "the pull request", p.dev.awaitState(r, "delivered").PullRequest.Number, 1)
	equal(t, "pull requests", len(host.Pulls(t)), 1)
}

func TestAGitHubAppPushesAndOpensWithTokensThatExpire(t *testing.T) {
	t.Parallel()
	host := rig.StartGitHub(t)
	p := startPullSite(t, host, "host: github, app: {id: 12, privateKey: "+secretFile(t, host.InstallApp(t, 12))+"}")
	r := p.propose(starter("c1", "git", ""))[0]
	host.ExpireTokens()
	p.deliver(r, "squash")

	p.front.atWrite.Store(new(func(_ func(http.ResponseWriter), w http.ResponseWriter) {
		http.Error(w, `{"message": "Resource not accessible by integration"}`, http.StatusForbidden)
	}))
	r = p.dev.submit(starter("c2", "git", ""))
	p.as("admin").approve(r).expect(http.StatusOK)
	contains(t, "the outcome", p.dev.awaitState(r, "failed").Outcome, "403 Forbidden: Resource not accessible by integration")

	p.front.atWrite.Store(new(func(_ func(http.ResponseWriter), w http.ResponseWriter) {
		w.Header().Set("Retry-After", "600")
		http.Error(w, `{"message": "You have exceeded a secondary rate limit"}`, http.StatusForbidden)
	}))
	p.dev.post("/requests/"+r.ID+"/retry", fields{}).expect(http.StatusOK)
	p.awaitOutcome(r, "rate limit is reached")
	calls, next := p.calls.Load(), p.dev.submit(starter("c3", "git", ""))
	p.as("admin").approve(next).expect(http.StatusOK)
	p.awaitOutcome(next, "rate limit is reached")
	contains(t, "the probe", p.faults()["git"], "rate limit is reached")
	equal(t, "calls during the limit", p.calls.Load(), calls)
	p.dev.post("/requests/"+next.ID+"/withdraw", fields{}).expect(http.StatusOK, `"withdrawn"`)
}

func TestPagesFollowAPullRequestThatOnlyPeopleCanMend(t *testing.T) {
	t.Parallel()
	p := startPullSite(t, rig.StartGitHub(t), "host: github, token: TOKEN")
	p.reconfigure("pullRequests:", "reachesHubWithin: 1ms, pullRequests:")
	r := p.propose(starter("c1", "git", ""))[0]
	tab := browser.Open(t)
	tab.UseToken(p.dev.token)
	tab.Visit(p.dev.url + "/orgs/acme/clusters/c1")
	tab.See(".notice", "pull request #1.")
	tab.Screenshot("pull-cluster-waiting")
	tab.ClickThrough(".notice a", "The request")
	tab.See("#decision", "Waiting for a merge")

	p.edit(r.PullRequest.Branch, "clusters/acme/c1/cluster-c1.yaml", "# <b>from the reviewer</b>")
	byHand := p.edit(r.PullRequest.Branch, "README.md", "From the reviewer")
	p.edit("main", "README.md", "From someone else")
	tab.See("#decision", "could lose someone's edit to README.md")
	equal(t, "the branch", p.hosted("rev-parse", r.PullRequest.Branch), byHand)
	tab.Inspect("pull-request-waiting")

	p.git("merge", "-X", "theirs", "-m", "Resolve", byHand)
	p.git("push", "origin", "HEAD:"+r.PullRequest.Branch)
	p.merge(r, "merge")
	contains(t, "the difference", tab.See("#merge-difference", "Also changed: README.md"), "+# <b>from the reviewer</b>")
	tab.See("#history", "Not seen on the hub")
	tab.Inspect("pull-request-merged")
	tab.Emulate(360, "dark")
	equal(t, "the page fits a phone", tab.Eval("document.documentElement.scrollWidth <= innerWidth"), "true")
	tab.Screenshot("pull-request-phone")

	tab.Emulate(1280, "light")
	tab.Visit(p.dev.url + "/orgs/acme/clusters/c1")
	tab.See("#verdict", "has not reached hub hub")
	tab.Inspect("pull-cluster-late")
	p.hub.Apply(t, p.hosted("show", "main:clusters/acme/c1/cluster-c1.yaml"))
	tab.See("#timeline", "Seen on the hub")
	equal(t, "call-outs", len(p.dev.timeline("c1", "NotSeenOnHub")), 1)
	tab.Visit(p.dev.url + "/notifications")
	for _, notification := range []string{"has a pull request to merge", "was merged, but not as approved", "has not reached the hub"} {
		tab.See("main", notification)
	}
}
