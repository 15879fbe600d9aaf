package gitops_test

import (
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/expect"
)

// No Argo CD runs in these tests. The status is written as its documentation and API types describe it.
const (
	manual    = "source: {repoURL: 'URL', targetRevision: HEAD, path: clusters}"
	automatic = manual + ", syncPolicy: {automated: {}}"
	outOfSync = "sync: {status: OutOfSync, revision: LATER}, "
	shop      = "group: cluster.x-k8s.io, kind: Cluster, namespace: org-acme, name: shop"
)

func syncOf(phase, resources string) string {
	return "operationState: {phase: " + phase + ", message: 'one or more objects failed', syncResult: {revision: OURS, resources: [" + resources + "]}}"
}

func TestArgoCDsStatusShowsAtItsHop(t *testing.T) {
	run(t, cluster.Create, func(f *fixture) {
		const theirs = "{kind: Secret, namespace: org-globex, name: payroll, status: SyncFailed, message: denied}"
		for _, c := range []struct{ what, spec, status, want string }{
			{"another folder", "source: {repoURL: 'URL', path: other}", outOfSync, "fetched unknown: finds no"},
			{"an earlier commit", automatic, "sync: {status: Synced, revision: EARLIER}", "fetched waiting: Application ops/fleet has not fetched it yet"},
			{"a failed build", automatic, "sync: {status: Unknown}, conditions: [{type: ComparisonError, message: 'clusters/acme: bad'}]",
				"fetched held: cannot fetch the branch or build | clusters/acme: bad"},
			{"another org's failed build", automatic, "conditions: [{type: ComparisonError, message: 'clusters/globex: bad'}]", "fetched held: not shown here"},
			{"a warning", automatic, outOfSync + "conditions: [{type: OrphanedResourceWarning}]", "applied waiting: has not synced it yet"},
			{"a manual sync", manual, outOfSync, "applied held: Someone has to sync it"},
			{"a running sync", manual, outOfSync + syncOf("Running", ""), "applied waiting: is applying it"},
			{"a sync of something else", manual, outOfSync + "resources: [{" + shop + ", status: OutOfSync}], " + syncOf("Succeeded", "{kind: ConfigMap, name: a, status: Synced}"),
				"applied held: Someone has to sync it"},
			{"a fault of several orgs' objects", automatic, outOfSync + "conditions: [{type: SyncError, message: 'Cluster/org-acme/shop failed;ClusterDeployment/merger/merger failed'}]",
				"applied held: not shown here"},
			{"automation switched off", manual + ", syncPolicy: {automated: {enabled: false}}", outOfSync, "applied held: Someone has to sync it"},
			{"several sources", "sources: [{repoURL: 'https://charts.test', chart: a}, {repoURL: 'URL', path: clusters}]",
				"sync: {status: OutOfSync, revisions: [1.0.0, LATER]}", "applied held: Someone has to sync it"},
			{"another org's object", automatic, outOfSync + syncOf("Failed", theirs), "applied held: someone else's object"},
			{"its own object, while retrying", automatic, outOfSync + syncOf("Running", "{"+shop+", status: SyncFailed, message: too big}, "+theirs),
				"applied held: refused Cluster/shop | too big"},
			{"a build without the cluster", automatic, "sync: {status: Synced, revision: LATER}", "applied held: not among its objects"},
			{"synced", automatic, "sync: {status: Synced, revision: LATER}, health: {status: Healthy}, resources: [{" + shop + "}]", "ready waiting: to appear on the hub"},
		} {
			f.application(c.spec, c.status)
			f.expectAt(c.what, c.want)
		}
	})
}

// Unlike Flux, Argo CD may apply some objects and fail at others.
func TestOnlyItsOwnRefusedObjectHoldsAClusterThatTheHubShows(t *testing.T) {
	run(t, cluster.Create, func(f *fixture) {
		f.Sync()
		f.application(automatic, outOfSync+syncOf("Failed", "{"+shop+", status: SyncFailed, message: too big}"))
		f.expectAt("its own", "applied held: refused Cluster/shop | too big")
		f.application(automatic, outOfSync+syncOf("Failed", "{kind: Secret, namespace: org-globex, name: a, status: SyncFailed}"))
		f.expectAt("another's", "ready waiting: ")
		expect.Equal(f.t, "the steps", f.steps(), "SeenOnHub Fetched Held")
	})
}

func TestADeletionWaitsForArgoCDToPrune(t *testing.T) {
	run(t, cluster.Delete, func(f *fixture) {
		const left = outOfSync + "resources: [{" + shop + ", requiresPruning: true}], "
		const pruning = manual + ", syncPolicy: {automated: {prune: true}}"
		f.application(automatic, left)
		f.expectAt("no pruning", "applied held: does not prune")
		f.application(pruning, left)
		f.expectAt("pruning", "applied waiting: has not synced it yet")
		f.application(manual, left+syncOf("Succeeded", "{"+shop+", status: PruneSkipped}"))
		f.expectAt("a sync that skipped it", "applied held: does not prune")
		f.application(pruning, left+syncOf("Succeeded", "{"+shop+", status: Pruned}"))
		f.expectAt("pruned", "ready waiting: still on the hub")
	})
}
