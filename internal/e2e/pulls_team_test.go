package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/e2e/browser"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/e2e/rig"
)

// Gitea takes about a second for each of some fifty pushes, which is too long for every run of the tests.
func TestConformance_TenPullRequestsOfOneOrgMergeInAnyOrderOnGitea(t *testing.T) {
	need.Conformance(t)
	t.Parallel()
	startPullSite(t, rig.StartGitea(t).PullHost(t, "fleet"), "host: gitea, token: TOKEN").mergeInAnyOrder(10)
}

func TestPullRequestsOfOneOrgMergeInAnyOrder(t *testing.T) {
	t.Parallel()
	startPullSite(t, rig.StartGitHub(t), "host: github, token: TOKEN").mergeInAnyOrder(4)
}

func (p *pullSite) mergeInAnyOrder(count int) {
	t := p.t
	// With no poll to wait for, only the moves of main can bring the pull requests up to date.
	p.reconfigure("pollEvery: 1s", "pollEvery: 720h")
	var bodies []fields
	for i := range count {
		bodies = append(bodies, starter(fmt.Sprint("c", i), "git", ""))
	}
	open := p.propose(bodies...)
	order := rand.Perm(len(open))
	t.Log("merging in the order", order)
	for turn, i := range order {
		if turn > 0 {
			p.awaitRebuilt(open[i])
		}
		p.merge(open[i], []string{"merge", "squash"}[turn%2])
	}
	listed := p.hosted("show", "main:clusters/acme/kustomization.yaml") + "\n"
	for _, r := range open {
		equal(t, "the difference of "+r.Cluster, p.dev.awaitState(r, "delivered").PullRequest.Difference, "")
		equal(t, "entries for "+r.Cluster, strings.Count(listed, "- "+r.Cluster+"\n"), 1)
		p.hosted("cat-file", "-e", "main:clusters/acme/"+r.Cluster+"/kustomization.yaml")
	}
}

// Gitea is real. GitHub and GitLab are stand-ins.
func TestAutoMergeWaitsForChecksAndStopsAtAnEdit(t *testing.T) {
	t.Parallel()
	for kind, start := range map[string]func(*testing.T) rig.PullHost{
		"gitea":  func(t *testing.T) rig.PullHost { return rig.StartGitea(t).PullHost(t, "fleet") },
		"github": func(t *testing.T) rig.PullHost { return rig.StartGitHub(t) },
		"gitlab": func(t *testing.T) rig.PullHost { return rig.StartGitLab(t) },
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			p := startPullSite(t, start(t), "host: "+kind+", token: TOKEN, autoMerge: squash")
			p.mergeUnattended("c1", "c2")

			p.host.RequireCheck(t)
			open := p.propose(starter("checked", "git", ""), starter("edited", "git", ""))
			checked, edited := open[0], open[1]
			p.dev.awaitEntries("checked", "AutoMergeEnabled", 1)
			p.dev.awaitEntries("edited", "AutoMergeEnabled", 1)
			p.edit(edited.PullRequest.Branch, "clusters/acme/edited/cluster-edited.yaml", "# from the reviewer")
			p.dev.awaitEntries("edited", "AutoMergeCancelled", 1)
			equal(t, "merged before its check", p.pull(checked).Merged, false)

			p.host.PassCheck(t, edited.PullRequest.Number)
			p.host.PassCheck(t, checked.PullRequest.Number)
			p.dev.awaitState(checked, "delivered")
			equal(t, "merged with an edit", p.pull(edited).Merged, false)
			equal(t, "merge commits", p.hosted("rev-list", "--merges", "main"), "")
		})
	}
}

// mergeUnattended wants new clusters delivered with nothing but their approval.
func (p *pullSite) mergeUnattended(names ...string) {
	var approved []apitypes.Request
	for _, name := range names {
		r := p.dev.submit(starter(name, "git", ""))
		p.as("admin").approve(r).expect(http.StatusOK)
		approved = append(approved, r)
	}
	for _, r := range approved {
		equal(p.t, "the difference of "+r.Cluster, p.dev.awaitState(r, "delivered").PullRequest.Difference, "")
	}
}

func TestGitLabsLagAfterAPushPassesByItself(t *testing.T) {
	t.Parallel()
	host := rig.StartGitLab(t)
	p := startPullSite(t, host, "host: gitlab, token: TOKEN")
	host.LagBehindPushes(2)
	p.propose(starter("c1", "git", ""))
	equal(t, "merge requests", len(host.Pulls(t)), 1)
}

func TestARotatedTokenNeedsNoReloadAndCommitsAreTheConfiguredCommitters(t *testing.T) {
	t.Parallel()
	host := rig.StartGitHub(t)
	tokenFile := tempFile(t, "revoked")
	p := startPullSite(t, host, fmt.Sprintf("host: github, token: {file: %q}", tokenFile))
	key, _ := rig.SSHKey(t)
	p.reconfigure("pullRequests:", "committer: {name: Fleet bot, email: bot@example.com, signingKey: "+secretFile(t, key)+"}, pullRequests:")
	r := p.dev.submit(starter("c1", "git", ""))
	p.as("admin").approve(r).expect(http.StatusOK)
	p.awaitOutcome(r, "authentication required")

	must(t, os.WriteFile(tokenFile, []byte(host.Access().Token), 0o600))
	commit := p.dev.awaitState(r, "awaiting-merge").Commit
	contains(t, "the commit", p.hosted("cat-file", "commit", commit), "committer Fleet bot <bot@example.com>", "BEGIN SSH SIGNATURE")
}

func TestPagesFollowAutoMergeAndReopening(t *testing.T) {
	t.Parallel()
	p := startPullSite(t, rig.StartGitHub(t), "host: github, token: TOKEN, autoMerge: merge")
	p.host.RequireCheck(t)
	r := p.propose(starter("c1", "git", ""))[0]
	tab := browser.Open(t)
	tab.UseToken(p.dev.token)
	tab.Visit(p.dev.url + "/orgs/acme/requests/" + r.ID)
	tab.See("#decision", "the Git host merges it")
	p.host.Close(t, r.PullRequest.Number)
	tab.See("#history", "Pull request closed")
	p.host.Reopen(t, r.PullRequest.Number)
	tab.See("#history", "Pull request reopened")
	tab.See("#decision", "the Git host merges it")
	tab.Inspect("pull-request-auto-merge")
	tab.Visit(p.dev.url + "/orgs/acme/clusters/c1")
	tab.See(".notice", "waits for the Git host to merge")
	tab.Screenshot("pull-cluster-auto-merge")
}
