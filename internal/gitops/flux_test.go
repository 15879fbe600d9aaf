package gitops_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/usecasetest"
)

func TestACommitWaitsForFluxsSource(t *testing.T) {
	run(t, cluster.Create, func(f *fixture) {
		const old = "artifact: {revision: 'main@sha1:EARLIER'}"
		f.kustomization("all", "path: ./", hasShop+"lastAppliedRevision: 'main@sha1:EARLIER'")
		for _, c := range []struct{ what, spec, status, want string }{
			{"an earlier commit", onMain, old, "fetched waiting: GitRepository ops/fleet has not fetched it yet"},
			{"suspended", onMain + ", suspend: true", old, "fetched held: is suspended"},
			{"a tag", "url: 'URL', ref: {branch: main, tag: v1}", old, "fetched held: follows v1, and not branch main"},
			{"a failed fetch", onMain, old + ", " + ready("False", "GitOperationFailed", "unable to clone 'https://bot:hunter2@git.test/fleet'"),
				"fetched held: cannot fetch | unable to clone 'https://git.test/fleet'"},
			{"the commit itself", onMain, "artifact: {revision: 'refs/heads/main@sha1:OURS'}", "applied waiting: has not tried it yet"},
			{"a later commit, in the old form", onMain, "artifact: {revision: main/LATER}", "applied waiting: has not tried it yet"},
		} {
			f.source(c.spec, c.status)
			f.expectAt(c.what, c.want)
		}
	})
}

func TestFluxsMessageIsShownOnlyToTheOrgThatItIsAbout(t *testing.T) {
	run(t, cluster.Create, func(f *fixture) {
		f.source(onMain, fetchedLater)
		const withheld = "applied held: so it is not shown here"
		for _, c := range []struct{ path, reason, message, want string }{
			{"./", "BuildFailed", "open /tmp/kustomization-123/clusters/acme/a.yaml: no such file", "applied held: cannot build | open clusters/acme/a.yaml: no such file"},
			{"./", "BuildFailed", "open /tmp/kustomization-123/clusters/globex/a.yaml: no such file", withheld},
			{"./", "BuildFailed", "open /tmp/kustomization-123/clusters/acme-labs/a.yaml: no such file", withheld},
			{"./", "BuildFailed", "clusters/acme/a.yaml has an id that is registered already: a.org-globex", withheld},
			{"./", "BuildFailed", "line 3: did not find expected key", withheld},
			{"./clusters/acme", "BuildFailed", "line 3: did not find expected key", "applied held: cannot build | line 3: did not find expected key"},
			{"./", "ReconciliationFailed", "Cluster/org-acme/shop dry-run failed: no", "applied held: the hub refused Cluster/shop | Cluster/org-acme/shop dry-run failed: no"},
			{"./", "ReconciliationFailed", "Secret/org-acme/key dry-run failed: no", "applied held: the hub refused Secret/key | Secret/org-acme/key dry-run failed: no"},
			{"./", "ReconciliationFailed", "Cluster/org-globex/shop dry-run failed: no", "applied held: the hub refused someone else's object"},
			{"./", "ReconciliationFailed", "Namespace/payroll dry-run failed: see clusters/acme/", "applied held: the hub refused someone else's object"},
			{"./", "PruneFailed", "delete failed, errors: Secret/payroll/key delete failed", withheld},
			{"./", "ArtifactFailed", "kustomization path not found", "applied held: cannot start | kustomization path not found"},
			{"./", "DependencyNotReady", "dependency 'ops/crds' is not ready", "applied waiting: waits for another | dependency 'ops/crds' is not ready"},
			{"./", "DependencyNotReady", "dependency 'ops/globex' is not ready", "applied waiting: not shown here"},
		} {
			f.kustomization("all", "path: "+c.path, triedLater+ready("False", c.reason, c.message))
			f.expectAt(c.message, c.want)
		}
		stored := fmt.Sprint(f.Detail(f.request, usecasetest.Dev).History)
		expect.Equal(f.t, "the history names others", strings.Contains(stored, "globex") || strings.Contains(stored, "payroll"), false)
	})
}

func TestAHoldIsRecordedOnceAndClearsWhenItIsMended(t *testing.T) {
	run(t, cluster.Create, func(f *fixture) {
		f.source(onMain, fetchedLater)
		f.kustomization("all", "path: clusters", "lastAttemptedRevision: 'main@sha1:EARLIER', "+ready("False", "BuildFailed", "clusters/acme: old"))
		f.expectAt("the failure of an earlier commit", "applied waiting: has not tried it yet")
		for try := range 3 {
			message := fmt.Sprint("clusters/acme: try ", try)
			f.kustomization("all", "path: clusters", triedLater+ready("False", "BuildFailed", message))
			f.expectAt("a failure", "applied held: cannot build | "+message)
			f.kustomization("all", "path: clusters", triedLater+ready("Unknown", "Progressing", ""))
			f.expectAt("a retry", "applied held: cannot build | "+message)
		}
		expect.Contains(f.t, f.Cluster("shop").StatusSentence(), "is not applied", "try 2")

		f.kustomization("all", "path: clusters, suspend: true", ready("True", "ReconciliationSucceeded", ""))
		f.expectAt("suspended, with an old Ready", "applied held: Kustomization ops/all is suspended")
		f.kustomization("all", "path: clusters", appliedLater+ready("True", "ReconciliationSucceeded", ""))
		f.expectAt("a build without the cluster", "applied held: Cluster/shop is not among its objects")

		f.Sync()
		f.kustomization("all", "path: clusters", triedLater+hasShop+ready("False", "HealthCheckFailed", "timeout"))
		f.expectAt("a slow health check", "ready waiting: ")
		f.MarkReady(f.request.Plan.MainObject().Ref)
		f.expectAt("ready", "ready done: ")
		expect.Equal(f.t, "the steps", f.steps(), "Fetched Held Held Held SeenOnHub Applied")
		expect.Equal(f.t, "the sentence", f.Cluster("shop").StatusSentence(), f.Cluster("shop").Summary)
	})
}

func TestTheKustomizationIsFoundByItsObjectsOrElseItsFolder(t *testing.T) {
	run(t, cluster.Create, func(f *fixture) {
		const none = "fetched unknown: finds no Flux Kustomization"
		f.expectAt("no engine", none)
		f.kustomization("root", "path: ./, suspend: true", "")
		f.source("url: 'https://git.test/other', ref: {branch: main}", "artifact: {revision: 'main@sha1:"+strings.Repeat("a", 40)+"'}")
		f.expectAt("another repository", none)
		f.source("url: 'URL', ref: {branch: staging}", fetchedLater)
		f.expectAt("another branch", none)

		f.source("url: 'https://mirror.test/fleet', ref: {branch: main}", fetchedLater)
		f.kustomization("root", "path: ./, suspend: true, kubeConfig: {secretRef: {name: edge}}", "")
		f.kustomization("prefix", "path: clusters/acm, suspend: true", "")
		f.expectAt("another cluster, and another folder", none)
		for _, c := range []struct{ name, path, status string }{
			{"sibling", "overlays/a", "inventory: {entries: [{id: org-acme_other_cluster.x-k8s.io_Cluster}]}"},
			{"root", "./", ""},
			{"org", "./clusters/acme/", ""},
			{"owner", "overlays/b", hasShop},
		} {
			f.kustomization(c.name, "suspend: true, path: "+c.path, c.status)
			f.expectAt(c.name, "applied held: ops/"+c.name+" is suspended")
		}
	})
}

func TestWithNoEngineTheHubShowsThatACommitHasArrived(t *testing.T) {
	run(t, cluster.Create, func(f *fixture) {
		f.expectAt("before", "fetched unknown: can only tell when the hub shows the change")
		f.Sync()
		f.expectAt("after", "ready waiting: ")
		expect.Equal(f.t, "the steps", f.steps(), "SeenOnHub")
	})
}

func TestADeletionIsHeldByAKustomizationThatDoesNotPrune(t *testing.T) {
	run(t, cluster.Delete, func(f *fixture) {
		f.source(onMain, fetchedLater)
		f.kustomization("all", "path: clusters, prune: true, suspend: true", hasShop)
		f.expectAt("suspended", "applied held: is suspended")
		f.kustomization("all", "path: clusters, prune: false", appliedLater+ready("True", "ReconciliationSucceeded", ""))
		f.expectAt("no pruning", "applied held: does not prune")
		f.Sync()
		f.Wait(2 * time.Second)
		f.expectAt("deleted by hand", "ready done: ")
		expect.Equal(f.t, "the steps", f.steps(), "Fetched Held Held SeenOnHub")
	})
}

func TestOverridesAboveAClustersOwnKustomizationDoNotCount(t *testing.T) {
	usecasetest.Run(t, func(t *testing.T, p *usecasetest.Portal) {
		f := &fixture{Portal: p, t: t}
		plan := p.Review(p.Create("shop", usecasetest.GitTarget)).Plan
		plan.Files = append(plan.Files, cluster.File{Path: "clusters/acme/shop.yaml", Content: "apiVersion: kustomize.toolkit.fluxcd.io/v1\n"})
		check := func() cluster.Problems {
			problems, _ := p.Requests.Hubs[usecasetest.HubName].GitOps.CheckOverrides(t.Context(), p.Requests.Config, p.Requests.Targets[plan.Target], plan, time.Now())
			return problems
		}
		f.source(onMain, "")
		f.kustomization("org", "path: clusters/acme, targetNamespace: default", "")
		expect.Equal(t, "problems with the org's", len(check()), 0)
		f.kustomization("own", "path: clusters/acme/shop, targetNamespace: default", "")
		expect.Equal(t, "the cluster's own blocks", check().HasBlocker(), true)
	})
}

func TestAReviewRefusesOrWarnsOfWhatTheEngineWouldChange(t *testing.T) {
	usecasetest.Run(t, func(t *testing.T, p *usecasetest.Portal) {
		f := &fixture{Portal: p, t: t}
		f.source(onMain, "")
		verdict := func() string {
			for _, problem := range p.Review(p.Create("shop", usecasetest.GitTarget)).Problems {
				if problem.In == cluster.InTarget {
					return fmt.Sprintf("blocks %t: %s", problem.Blocks(), problem.Message)
				}
			}
			return "nothing"
		}
		for spec, want := range map[string][]string{
			"path: clusters, targetNamespace: org-acme":             {"nothing"},
			"path: other, namePrefix: a-":                           {"nothing"},
			"path: clusters, patches: [{target: {kind: Secret}}]":   {"nothing"},
			"path: clusters, targetNamespace: ops":                  {"blocks true", "ops/all sets the namespace", "Cluster/shop"},
			"path: clusters, nameSuffix: -a":                        {"blocks true", "prefix or suffix"},
			"path: clusters, patches: [{target: {kind: 'Clus.*'}}]": {"blocks false", "has patches"},
			"path: clusters, patches: [{patch: text}]":              {"blocks false", "has patches"},
		} {
			f.kustomization("all", spec, "")
			expect.Contains(t, spec+": "+verdict(), want...)
		}
		f.kustomization("all", "path: other", "")
		f.application("source: {repoURL: 'URL', path: clusters/acme, kustomize: {namePrefix: a-}}", "")
		expect.Contains(t, verdict(), "blocks true", "Argo CD Application ops/fleet adds a prefix")
	})
}

func TestAnOverrideThatIsSetAfterTheApprovalStopsThePush(t *testing.T) {
	usecasetest.Run(t, func(t *testing.T, p *usecasetest.Portal) {
		f := &fixture{Portal: p, t: t}
		f.source(onMain, "")
		r := p.Approve(p.Submit(p.Create("shop", usecasetest.GitTarget)))
		f.kustomization("org", "path: clusters/acme, namePrefix: x-", "")
		tip := p.Tip()
		p.Deliver()
		expect.State(t, p.Stored(r), cluster.DeliveryFailed, "adds a prefix or suffix")
		expect.Equal(t, "the branch's tip", p.Tip(), tip)
	})
}

func TestADeletionThatWouldPruneARenamedNamespaceIsRefused(t *testing.T) {
	usecasetest.Run(t, func(t *testing.T, p *usecasetest.Portal) {
		f := &fixture{Portal: p, t: t}
		p.Apply(p.Create("shop", usecasetest.GitTarget))
		f.source(onMain, "")
		f.kustomization("org", "path: clusters/acme, targetNamespace: org-acme", "")
		_, err := p.TrySubmit(p.Delete("shop"))
		expect.Refused(t, err, cluster.Invalid, "would delete that namespace")
	}, "rosa")
}

func TestAPushWaitsWhileTheEnginesSettingsCannotBeRead(t *testing.T) {
	usecasetest.Run(t, func(t *testing.T, p *usecasetest.Portal) {
		r := p.Approve(p.Submit(p.Create("shop", usecasetest.GitTarget)))
		p.SetHubReachable(false)
		p.Deliver()
		expect.State(t, p.Stored(r), cluster.Approved, "what Flux or Argo CD would make of the change")
		p.SetHubReachable(true)
		p.Wait(time.Minute)
		expect.State(t, p.Finish(r), cluster.Delivered)
	})
}
