package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/e2e/rig"
)

// Gitea is real. GitHub and GitLab are stand-ins.
func TestPullRequests(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(*testing.T) *pullSite{
		"Gitea": func(t *testing.T) *pullSite {
			return startPullSite(t, rig.StartGitea(t).PullHost(t, "fleet"), "host: gitea, token: TOKEN")
		},
		"GitHub": func(t *testing.T) *pullSite {
			return startPullSite(t, rig.StartGitHub(t), "host: github, token: TOKEN")
		},
		"GitLab": func(t *testing.T) *pullSite {
			return startPullSite(t, rig.StartGitLab(t), "host: gitlab, token: TOKEN")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := start(t)
			p.aLostReplyOpensNoSecond()
			p.rivalsAllEndMerged()
			p.updatesAndDeletesMerge()
			p.closingRejectsAndWithdrawingCloses()
			p.aCommitPickedByHandIsDelivered()
			p.aReopenedOneIsFollowedOrClosedAgain()
			if name == "Gitea" {
				p.aMergedEditIsAccepted()
				p.theDoctorListsPullRequests()
			}
			equal(t, "the admin page's fault", p.faults()["git"], "")
			equal(t, "the token is in the log", strings.Contains(readFile(t, p.logFile()), p.host.Access().Token), false)
		})
	}
}

func (p *pullSite) aLostReplyOpensNoSecond() {
	t, start := p.t, p.hosted("rev-parse", "main")
	p.front.atWrite.Store(new(func(pass func(http.ResponseWriter), w http.ResponseWriter) {
		pass(httptest.NewRecorder())
		http.Error(w, `{"message": "lost the reply for `+p.host.Access().Token+`"}`, http.StatusBadGateway)
	}))
	body := starter("c1", "git", "")
	body["reason"] = "For @all\n/merge\n```\nFixes #1"
	r := p.propose(body)[0]
	equal(t, "pull requests", len(p.host.Pulls(t)), 1)
	equal(t, "main before the merge", p.hosted("rev-parse", "main"), start)
	equal(t, "title", p.pull(r).Title, "Create cluster acme/c1")
	contains(t, "the body", p.pull(r).Body, "/orgs/acme/requests/"+r.ID, r.Digest, "**Summary**", "\n    For @\u2060all\n    /merge\n    ```\n    Fi\u2060xes #\u20601\n")
	contains(t, "the commit", p.hosted("log", "-1", r.PullRequest.Branch), "Fi\u2060xes #\u20601")
	p.dev.get("/requests?state=awaiting-merge").expect(http.StatusOK, r.ID)
	p.dev.post("/requests", starter("c1", "git", "")).expect(http.StatusConflict)

	merged := p.deliver(r, "merge")
	equal(t, "commit", merged.Commit, p.hosted("rev-parse", "main"))
	equal(t, "difference", merged.PullRequest.Difference, "")
	p.hub.Apply(t, p.hosted("show", "main:clusters/acme/c1/cluster-c1.yaml"))
	p.dev.awaitEntries("c1", "SeenOnHub", 1)
	entries, types := p.dev.steps(r)
	equal(t, "steps", types, "Submitted Approved Committed PullRequestOpened Merged Delivered SeenOnHub")
	for i, end := range []string{"/commit/" + r.Commit, r.PullRequest.URL, r.PullRequest.URL, "/commit/" + merged.Commit, "/commit/" + merged.Commit} {
		contains(t, "a step's link", entries[i+2].Link, strings.TrimSuffix(p.host.Access().URL, ".git"), end)
	}
}

func (p *pullSite) rivalsAllEndMerged() {
	t := p.t
	open := p.propose(starter("c2", "git", ""), starter("c3", "git", ""), starter("c4", "git", ""))
	first, plain, edited := open[0], open[1], open[2]
	p.looksFallTogether(len(open))
	byHand := p.edit(edited.PullRequest.Branch, "clusters/acme/c4/cluster-c4.yaml", "# from the reviewer")

	equal(t, "the first's difference", p.deliver(first, "squash").PullRequest.Difference, "")
	p.awaitRebuilt(plain)
	p.hosted("merge-base", "--is-ancestor", plain.Commit, plain.PullRequest.Branch)
	equal(t, "the second's difference", p.deliver(plain, "merge").PullRequest.Difference, "")
	p.awaitRebuilt(edited)
	p.hosted("merge-base", "--is-ancestor", byHand, edited.PullRequest.Branch)
	p.wantOnlyAdded(p.deliver(edited, "squash").PullRequest.Difference, "c4/cluster-c4.yaml", "# from the reviewer")

	contains(t, "the kustomization", p.hosted("show", "main:clusters/acme/kustomization.yaml"), "- c1\n", "- c2\n", "- c3\n", "- c4")
	_, types := p.dev.steps(edited)
	contains(t, "the steps", types, "PullRequestEdited", "PullRequestRebuilt MergedWithChanges Delivered")
	for _, page := range []string{"/orgs/acme/requests/" + edited.ID, "/orgs/acme/clusters/c4"} {
		p.dev.send(http.MethodGet, page, "").expect(http.StatusOK, "What was merged is not what was approved")
	}
}

// looksFallTogether wants the open pull requests due on a whole second, which is the site's pollEvery.
func (p *pullSite) looksFallTogether(open int) {
	db, aligned := p.database(), 0
	eventually(p.t, &aligned, func() bool {
		must(p.t, db.QueryRow(`SELECT COUNT(*) FROM deliveries WHERE lease = '' AND due_at % 1000 = 0`).Scan(&aligned))
		return aligned == open
	})
}

func (p *pullSite) wantOnlyAdded(difference, file, line string) {
	p.t.Helper()
	contains(p.t, "the difference", difference, file, "\n+"+line+"\n")
	equal(p.t, "lines that differ, with the two that name the file", strings.Count("\n"+difference, "\n+")+strings.Count("\n"+difference, "\n-"), 3)
}

func (p *pullSite) updatesAndDeletesMerge() {
	t := p.t
	open := p.propose(
		fields{"kind": "update", "cluster": "c2", "baseRevision": 1, "values": "controlPlane: {replicas: 3}\n"},
		fields{"kind": "delete", "cluster": "c3", "baseRevision": 1})
	update, removal := open[0], open[1]
	equal(t, "the deletion's difference", p.deliver(removal, "rebase").PullRequest.Difference, "")
	equal(t, "what is left of c3", p.hosted("ls-tree", "main", "clusters/acme/c3"), "")
	p.dev.awaitPhase("c3", "Deleted")

	// A rebase puts both commits on main.
	p.edit(update.PullRequest.Branch, "clusters/acme/c2/cluster-c2.yaml", "password: "+planted)
	p.wantOnlyAdded(p.deliver(update, "rebase").PullRequest.Difference, "c2/cluster-c2.yaml", "# (hidden, as it may hold a secret)")
	contains(t, "c2", p.hosted("show", "main:clusters/acme/c2/cluster-c2.yaml"), "replicas: 3")
	_, types := p.dev.steps(update)
	equal(t, "rebuilt, though nothing clashed", strings.Contains(types, "Rebuilt"), false)
}

func (p *pullSite) closingRejectsAndWithdrawingCloses() {
	t := p.t
	open := p.propose(starter("closed", "git", ""), starter("withdrawn", "git", ""), starter("late", "git", ""))
	closed, withdrawn, late := open[0], open[1], open[2]

	p.front.setDown(true)
	p.host.Close(t, closed.PullRequest.Number)
	p.as("dev2").post("/requests/"+withdrawn.ID+"/withdraw", fields{}).expect(http.StatusForbidden)
	p.dev.post("/requests/"+withdrawn.ID+"/withdraw", fields{}).expect(http.StatusOK, `"awaiting-merge"`, `"withdrawnBy":"dev"`)
	equal(t, "state while the host is down", string(p.awaitOutcome(withdrawn, "502").State), "awaiting-merge")
	p.stop()
	p.front.setDown(false)
	p.restart()
	p.dev.awaitState(withdrawn, "withdrawn")
	equal(t, "the withdrawn one", fmt.Sprint(p.pull(withdrawn).State, " ", p.pull(withdrawn).Merged), "closed false")
	p.dev.awaitState(closed, "rejected")
	for _, name := range []string{"closed", "withdrawn"} {
		p.dev.submit(starter(name, "git", ""))
	}

	closing, merged := make(chan struct{}), make(chan struct{})
	p.front.atWrite.Store(new(func(pass func(http.ResponseWriter), w http.ResponseWriter) {
		close(closing)
		select {
		case <-merged:
			pass(w)
		case <-t.Context().Done():
		}
	}))
	p.as("admin").post("/requests/"+late.ID+"/withdraw", fields{}).expect(http.StatusOK)
	<-closing
	p.merge(late, "merge")
	close(merged)
	p.dev.awaitState(late, "delivered")
	contains(t, "the merge's entry", p.dev.timeline("late", "Merged")[0].Message, "The withdrawal by admin came too late")
	equal(t, "pull requests", len(p.host.Pulls(t)), 9)
}

func (p *pullSite) aCommitPickedByHandIsDelivered() {
	r := p.propose(starter("picked", "git", ""))[0]
	p.git("fetch", "origin")
	p.git("checkout", "--detach", "origin/main")
	p.git("cherry-pick", r.Commit)
	p.git("push", "origin", "HEAD:main")
	p.awaitOutcome(r, "on main already")
	p.host.Close(p.t, r.PullRequest.Number)
	delivered := p.dev.awaitState(r, "delivered")
	equal(p.t, "the commit", delivered.Commit, p.hosted("rev-parse", "main"))
	equal(p.t, "the difference", delivered.PullRequest.Difference, "")
}

func (p *pullSite) aReopenedOneIsFollowedOrClosedAgain() {
	t := p.t
	open := p.propose(starter("back", "git", ""), starter("taken", "git", ""))
	back, taken := open[0], open[1]
	for _, r := range open {
		p.host.Close(t, r.PullRequest.Number)
		p.dev.awaitState(r, "rejected")
	}
	p.dev.submit(starter("taken", "git", ""))
	for _, r := range open {
		p.host.Reopen(t, r.PullRequest.Number)
	}
	p.dev.awaitState(back, "awaiting-merge")
	eventually(t, "no comment", func() bool { return strings.Contains(p.host.Comments(t, taken.PullRequest.Number), taken.ID) })
	equal(t, "the one whose name is taken", p.pull(taken).State, "closed")
	equal(t, "the difference", p.deliver(back, "squash").PullRequest.Difference, "")
	_, types := p.dev.steps(back)
	contains(t, "the steps", types, "PullRequestClosed PullRequestReopened Merged Delivered")
}

func (p *pullSite) aMergedEditIsAccepted() {
	t := p.t
	const file = "clusters/acme/c4/cluster-c4.yaml"
	contains(t, "the edit", p.dev.handEdits("c4").Files[0].Diff, "+# from the reviewer\n")
	p.dev.post("/requests", p.dev.deletion("c4")).expect(http.StatusConflict, "Accept that change")

	r := decode[apitypes.Request](p.dev.acceptEdits("c4").expect(http.StatusCreated))
	p.as("admin").approve(r).expect(http.StatusOK)
	equal(t, "the difference", p.deliver(p.dev.awaitState(r, "awaiting-merge").Request, "squash").PullRequest.Difference, "")
	contains(t, "the file", p.hosted("show", "main:"+file), "# from the reviewer", `revision: "2"`)
	equal(t, "edits after accepting", len(p.dev.handEdits("c4").Files), 0)
	page := p.dev.send(http.MethodGet, "/orgs/acme/clusters/c4", "").expect(http.StatusOK).body
	equal(t, "the page still warns", strings.Contains(page, "not what was approved"), false)
}

func (p *pullSite) theDoctorListsPullRequests() {
	p.expectFindings("target git", "ok: its pull requests can be read")
	p.expectFindings("target git", "FAIL: no branch master", "pullRequests:", "branch: master, pullRequests:")
	p.expectFindings("target git", "FAIL: listing pull requests: ", "/api/v1", "/typo/api/v1")
}

// deleteInTwoPullRequests needs a hub with Hive's CRDs.
func deleteInTwoPullRequests(t *testing.T, hub *rig.RealHub) {
	const name = "reviewed-acme"
	p := startPullSiteOn(t, hub, rig.StartGitea(t).PullHost(t, "fleet"), "host: gitea, token: TOKEN", "approvals: 1\n", lifeCredentials)
	r := p.dev.awaitSubmitted(ordering("reviewed", "hive-deployment", "git", hiveValues))
	p.as("admin").approve(r).expect(http.StatusOK)
	created := p.deliver(p.dev.awaitState(r, "awaiting-merge").Request, "squash")
	hub.Apply(t, created.Manifests)
	files := func() string { return p.hosted("ls-tree", "-r", "--name-only", "main") }

	equal(t, "the first difference", p.deliver(p.propose(p.dev.deletion("reviewed"))[0], "squash").PullRequest.Difference, "")
	p.prune(created.Manifests, "ManagedCluster", "ClusterDeployment")
	var waiting []apitypes.Request
	eventually(t, &waiting, func() bool {
		waiting = decode[struct{ Items []apitypes.Request }](p.dev.get("/requests?state=awaiting-merge")).Items
		return len(waiting) == 1
	})
	contains(t, "the tree before the second merge", files(), "externalsecret-"+name+"-creds.yaml")
	contains(t, "the second's body", p.pull(waiting[0]).Body, "Requested by Slipway", "is gone from hub")
	p.dev.send(http.MethodGet, "/orgs/acme/clusters/reviewed", "").expect(http.StatusOK, waiting[0].PullRequest.URL)
	equal(t, "the second difference", p.deliver(waiting[0], "merge").PullRequest.Difference, "")
	equal(t, "what is left in Git", files(), "README.md\nclusters/acme/kustomization.yaml")

	p.prune(created.Manifests, "ExternalSecret", "Secret", "MachinePool", "KlusterletAddonConfig", "Namespace")
	p.object("v1", "Namespace", "", name).finalize()
	p.dev.awaitPhase("reviewed", "Deleted")
	equal(t, "pull requests", len(p.host.Pulls(t)), 3)
}
