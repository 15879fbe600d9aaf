package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/e2e/rig"
)

// The parts run one after another, since two of them compare the whole hub before and after a change.
func TestConformance_FluxAppliesWhatSlipwayPushes(t *testing.T) {
	t.Parallel()
	hub := rig.StartFlux(t, corpus(t, "crds", "capi"), corpus(t, "crds", "giantswarm"))
	t.Run("in the plain layout", func(t *testing.T) { liveThroughFlux(t, hub) })
	t.Run("in the Giant Swarm layout", func(t *testing.T) { liveThroughFluxAtGiantSwarm(t, hub) })
	t.Run("and each hold shows at its hop", func(t *testing.T) { holdInFlux(t, hub) })
}

// commitFiles commits and pushes files as a person would, and returns the commit.
func commitFiles(t *testing.T, repository string, files map[string]string) string {
	t.Helper()
	clone := t.TempDir()
	runGit(t, clone, "clone", "-q", repository, ".")
	for name, content := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(clone, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(clone, name), []byte(content), 0o600))
	}
	runGit(t, clone, "add", ".")
	runGit(t, clone, "-c", "user.name=Person", "-c", "user.email=person@example.com", "commit", "-qm", "Edit by hand")
	runGit(t, clone, "push", "-q", "origin", "main")
	return runGit(t, clone, "rev-parse", "HEAD")
}

func kustomizationOf(resources ...string) string {
	return "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources:\n  - " + strings.Join(resources, "\n  - ") + "\n"
}

func configMapYAML(namespace, name, data string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s, namespace: %s}\ndata: {%s}\n", name, namespace, data)
}

// followWithFlux has Flux apply a folder of the site's repository, in which the org's folder already has an object of the team's own.
// Flux reaches the repository by another URL than Slipway does.
func (s *site) followWithFlux(sourceName, folder, orgFolder string) (source, kustomization onHub) {
	s.t.Helper()
	commit := commitFiles(s.t, s.repository(), map[string]string{
		orgFolder + "/kustomization.yaml": kustomizationOf("team.yaml"), orgFolder + "/team.yaml": configMapYAML(s.namespace, "team", "a: b"),
	})
	s.hub.Apply(s.t, fmt.Sprintf(`{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: %[1]s, namespace: default},
  spec: {url: %[2]q, ref: {branch: main}, interval: 500ms, timeout: 60s}}
---
{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: %[1]s, namespace: default},
  spec: {path: ./%[3]s, prune: true, interval: 1h, retryInterval: 1s, sourceRef: {kind: GitRepository, name: %[1]s}}}`,
		sourceName, rig.ServeGit(s.t, s.repository()), folder))
	source = s.object("source.toolkit.fluxcd.io/v1", "GitRepository", "default", sourceName)
	kustomization = s.object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "default", sourceName)
	kustomization.await("status.lastAppliedRevision", commit)
	return source, kustomization
}

// await waits until a field holds a text.
func (o onHub) await(path cluster.Path, text string) {
	o.t.Helper()
	var status string
	eventually(o.t, &status, func() bool { status = o.field("status"); return strings.Contains(o.field(path), text) })
}

// hubVersions returns a version of every object on a hub, except for those that change all the time.
func hubVersions(t *testing.T, hub *rig.RealHub) map[cluster.Ref]string {
	t.Helper()
	lists, err := discovery.NewDiscoveryClientForConfigOrDie(hub.Config).ServerPreferredResources()
	must(t, err)
	resources, err := discovery.GroupVersionResources(discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"watch"}}, lists))
	must(t, err)
	versions := map[cluster.Ref]string{}
	for resource := range resources {
		if resource.Resource == "events" || resource.Resource == "leases" {
			continue
		}
		list, err := hub.Client.Resource(resource).List(t.Context(), metav1.ListOptions{})
		must(t, err)
		for _, o := range list.Items {
			version := o.GetResourceVersion()
			if strings.HasSuffix(resource.Group, ".fluxcd.io") {
				version = fmt.Sprint(o.GetUID(), o.GetGeneration()) // Flux writes their status at each commit.
			}
			versions[cluster.Ref{Group: resource.Group, Kind: o.GetKind(), Namespace: o.GetNamespace(), Name: o.GetName()}] = version
		}
	}
	return versions
}

// expectChanges runs a step, and compares all that it has created (+), changed (~) and deleted (-) on the hub with want.
func (s *site) expectChanges(want string, step func()) {
	s.t.Helper()
	before := hubVersions(s.t, s.hub)
	step()
	after := hubVersions(s.t, s.hub)
	var changes []string
	for ref, version := range after {
		if before[ref] == "" {
			changes = append(changes, "+"+ref.String())
		} else if before[ref] != version {
			changes = append(changes, "~"+ref.String())
		}
	}
	for ref := range before {
		if after[ref] == "" {
			changes = append(changes, "-"+ref.String())
		}
	}
	slices.Sort(changes)
	equal(s.t, "the changes on the hub", strings.Join(changes, " "), want)
}

// hopAt returns the first hop that a request has not passed, or else its last.
func (u user) hopAt(id string) (at cluster.HopStatus) {
	u.t.Helper()
	for _, at = range u.request(id).Hops {
		if at.State != cluster.HopDone {
			break
		}
	}
	return at
}

// awaitApplied waits until a request shows that an engine has applied it, and returns what it says of that.
func (u user) awaitApplied(r apitypes.RequestDetail) string {
	u.t.Helper()
	var at cluster.HopStatus
	eventually(u.t, &at, func() bool { at = u.hopAt(r.ID); return at.Hop == cluster.HopReady })
	return u.request(r.ID).Hops[2].Message
}

// stepsSinceDelivery lists a request's history from its delivery on. When the hub showed it is left out, as that races with the engine's report.
func (u user) stepsSinceDelivery(id string) string {
	u.t.Helper()
	var types []string
	for _, entry := range u.request(id).History {
		if entry.Type != string(cluster.Arrive) {
			types = append(types, entry.Type)
		}
	}
	return strings.Join(types[slices.Index(types, "Delivered"):], " ")
}

func liveThroughFlux(t *testing.T, hub *rig.RealHub) {
	s := startSite(t, hub)
	dev, admin := s.as("dev"), s.as("admin")
	source, _ := s.followWithFlux("plain", "clusters/acme", "clusters/acme")
	defer source.patch("spec: {suspend: true}")
	apply := func(r apitypes.Request) {
		contains(t, "the hop", dev.awaitApplied(admin.deliver(r)), "Flux Kustomization default/plain has applied")
		equal(t, "the steps", dev.stepsSinceDelivery(r.ID), "Delivered Fetched Applied")
	}

	s.expectChanges("+Cluster/other", func() { apply(dev.submit(starter("other", "git", ""))) })
	s.expectChanges("+Cluster/shop", func() { apply(dev.submit(starter("shop", "git", ""))) })
	equal(t, "drift after the create", len(dev.drift("shop").Objects), 0)
	s.expectChanges("~Cluster/shop", func() { apply(dev.act("shop", "scale", fields{"workers.nodes": "5"})) })
	s.object("cluster.x-k8s.io/v1beta2", "Cluster", s.namespace, "shop").expect("spec.topology.workers.machineDeployments[0].replicas", "5")
	s.expectChanges("-Cluster/shop", func() { apply(dev.submit(dev.deletion("shop"))) })
	equal(t, "the last hop", dev.hopAt(dev.awaitPhase("shop", "Deleted").LastRequest).State, cluster.HopDone)
}

func liveThroughFluxAtGiantSwarm(t *testing.T, hub *rig.RealHub) {
	addAWSRelease(t, hub, "34.5.0", "active")
	const folder = "management-clusters/mc/organizations/acme/workload-clusters"
	hub.Apply(t, `{apiVersion: v1, kind: ServiceAccount, metadata: {name: automation, namespace: default}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: automation},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin},
  subjects: [{kind: ServiceAccount, name: automation, namespace: default}]}`)
	s := startSite(t, hub,
		"url: gitops.git", "url: gitops.git, layout: giantswarm, fluxSource: fleet, path: '"+strings.Replace(folder, "acme", "{org}", 1)+"'",
		"approvals: 1\n", "approvals: 1\n    credentials: [{name: default, driver: giantswarm, settings: {kind: identity}}]\n")
	dev, admin := s.as("dev"), s.as("admin")
	source, _ := s.followWithFlux("fleet", folder, folder)
	defer source.patch("spec: {suspend: true}")
	apply := func(body fields, by string) {
		r := admin.deliver(dev.submit(body))
		contains(t, "the hop", dev.awaitApplied(r), "Flux Kustomization default/"+by+" has applied")
		equal(t, "the steps", dev.stepsSinceDelivery(r.ID), "Delivered Fetched Applied")
	}

	const values = "global:\n  release: {version: 34.5.0}\n  metadata: {description: Before}\n"
	s.expectChanges("+App/swarm +ConfigMap/swarm-userconfig +Kustomization/mc-clusters-swarm", func() {
		apply(ordering("swarm", "giantswarm-starter", "git", values), "mc-clusters-swarm")
	})
	equal(t, "drift after the create", len(dev.drift("swarm").Objects), 0)
	s.expectChanges("~App/swarm ~ConfigMap/swarm-userconfig", func() { apply(dev.rewrite("swarm", "Before", "After"), "mc-clusters-swarm") })
	contains(t, "the values", s.object("v1", "ConfigMap", s.namespace, "swarm-userconfig").field("data.values"), "After")

	// The layout's Kustomizations do not prune, so Flux leaves the cluster's objects to an admin.
	s.expectChanges("-Kustomization/mc-clusters-swarm", func() {
		apply(dev.deletion("swarm"), "fleet")
		own := s.object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "default", "mc-clusters-swarm")
		eventually(t, "the cluster's Kustomization", func() bool { return own.live() == nil })
	})
	s.expectChanges("-App/swarm -ConfigMap/swarm-userconfig", func() {
		eventually(t, "no leftovers", func() bool { return len(dev.cluster("swarm").Leftovers) > 0 })
		if reply := admin.post("/clusters/swarm/finish-deletion", fields{}); reply.status >= http.StatusBadRequest {
			t.Fatal(reply.body)
		}
		dev.awaitPhase("swarm", "Deleted")
	})
}

// hopLimit is how soon a request must show what Flux has reported.
const hopLimit = 10 * time.Second

// expectHop is called once Flux has reported something, and waits for the request to show it.
func (u user) expectHop(id string, hop cluster.Hop, state cluster.HopState, text string) (at cluster.HopStatus) {
	u.t.Helper()
	for reported := time.Now(); time.Since(reported) < hopLimit; time.Sleep(50 * time.Millisecond) {
		at = u.hopAt(id)
		if at.Hop == hop && at.State == state && strings.Contains(at.Message, text) {
			u.t.Logf("after %s: %+v", time.Since(reported).Round(10*time.Millisecond), at)
			return at
		}
	}
	u.t.Fatalf("the request is at %+v, want %s %s with %q", at, hop, state, text)
	return at
}

func holdInFlux(t *testing.T, hub *rig.RealHub) {
	const index, theirs = "clusters/acme/kustomization.yaml", "clusters/globex/payroll.yaml"
	s := startSite(t, hub)
	dev, admin := s.as("dev"), s.as("admin")
	hub.Apply(t, "{apiVersion: v1, kind: Namespace, metadata: {name: "+s.namespace+"-globex}}")
	payroll := func(data string) string { return configMapYAML(s.namespace+"-globex", "payroll", data) }
	commitFiles(t, s.repository(), map[string]string{
		"clusters/kustomization.yaml":        kustomizationOf("acme", "globex"),
		"clusters/globex/kustomization.yaml": kustomizationOf("payroll.yaml"), theirs: payroll("a: b"),
	})
	source, kustomization := s.followWithFlux("shared", "clusters", "clusters/acme")

	source.patch("spec: {suspend: true}")
	kustomization.patch("spec: {suspend: true}")
	r := admin.deliver(dev.submit(starter("held", "git", "")))
	dev.expectHop(r.ID, cluster.HopFetched, cluster.HopHeld, "GitRepository default/shared is suspended")

	source.patch("spec: {suspend: false}")
	source.await("status.artifact.revision", r.Commit)
	dev.expectHop(r.ID, cluster.HopApplied, cluster.HopHeld, "Kustomization default/shared is suspended")

	sound := s.inGit(index)
	source.await("status.artifact.revision", commitFiles(t, s.repository(), map[string]string{index: kustomizationOf("held", "missing.yaml")}))
	kustomization.patch("spec: {suspend: false}")
	kustomization.await("status.conditions", "BuildFailed")
	broken := dev.expectHop(r.ID, cluster.HopApplied, cluster.HopHeld, "cannot build")
	contains(t, "Flux's message", broken.EngineMessage, "kustomize build failed", "clusters/acme/missing.yaml")
	contains(t, "the cluster's sentence", dev.cluster("held").Summary, "is not applied", "missing.yaml")

	commitFiles(t, s.repository(), map[string]string{index: sound, theirs: payroll("'not a key': b")})
	kustomization.await("status.conditions", "payroll dry-run failed")
	dev.expectHop(r.ID, cluster.HopApplied, cluster.HopHeld, "the hub refused someone else's object")
	equal(t, "the cluster is on the hub", s.object("cluster.x-k8s.io/v1beta2", "Cluster", s.namespace, "held").live() != nil, false)
	for _, path := range []string{"/requests/" + r.ID, "/clusters/held", "/clusters/held/timeline"} {
		if body := dev.get(path).expect(http.StatusOK).body; strings.Contains(body, "payroll") || strings.Contains(body, "globex") {
			t.Errorf("%s names the other org's object: %s", path, body)
		}
	}

	kustomization.await("status.lastAppliedRevision", commitFiles(t, s.repository(), map[string]string{theirs: payroll("a: c")}))
	dev.expectHop(r.ID, cluster.HopReady, cluster.HopWaiting, "")
	equal(t, "the steps", dev.stepsSinceDelivery(r.ID), "Delivered Held Fetched Held Held Held Applied")
	equal(t, "the sentence names a hold", strings.Contains(dev.cluster("held").Summary, "is not applied"), false)

	s.revoke("list", "kustomize.toolkit.fluxcd.io", "kustomizations", "")
	s.expectFindings("rights on hub hub", "warn: list kustomizations.kustomize.toolkit.fluxcd.io")
	kustomization.patch("spec: {suspend: true}")
	unread := admin.deliver(dev.act("held", "scale", fields{"workers.nodes": "3"}))
	contains(t, "the warnings", fmt.Sprint(unread.Warnings), "not checked whether Flux")
	dev.expectHop(unread.ID, cluster.HopFetched, cluster.HopUnknown, "no right to list Kustomization")
	kustomization.patch("spec: {suspend: false}")
	equal(t, "the hop", dev.awaitApplied(unread), "The hub shows the change.")
}
