package e2e

import (
	"net/http"
	"os"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/e2e/rig"
)

// prune deletes some kinds of a request's objects, as a GitOps engine would.
func (s *site) prune(manifests string, kinds ...string) {
	s.t.Helper()
	for _, object := range rig.Objects(s.t, manifests) {
		for _, kind := range kinds {
			if object.GetKind() == kind {
				must(s.t, s.hub.Resource(s.t, object).Delete(s.t.Context(), object.GetName(), metav1.DeleteOptions{}))
			}
		}
	}
}

const hiveValues = "openshiftVersion: 4.20.24\nbaseDomain: example.com\nplatform: {aws: {region: us-east-1}}\n"

func deleteInTwoCommits(s *site, dev, admin user) {
	t := s.t
	const name = "twice-acme"
	created := admin.deliver(dev.awaitSubmitted(ordering("twice", "hive-deployment", "git", hiveValues)))
	s.hub.Apply(t, created.Manifests)
	deployment := s.object("hive.openshift.io/v1", "ClusterDeployment", name, name)
	deployment.hold()

	first := admin.deliver(dev.submit(dev.deletion("twice")))
	equal(t, "warnings", len(first.Warnings), 0)
	files := func() string { return runGit(t, s.repository(), "ls-tree", "-r", "--name-only", "main") }
	contains(t, "the tree", files(), "externalsecret-twice-acme-creds.yaml", "namespace-twice-acme.yaml")
	equal(t, "the deployment is in Git", strings.Contains(files()+s.inGit("clusters/acme/twice/kustomization.yaml"), "clusterdeployment"), false)

	s.prune(created.Manifests, "ManagedCluster", "ClusterDeployment")
	var c apitypes.ClusterDetail
	eventually(t, &c, func() bool {
		c = dev.cluster("twice")
		return len(c.Leftovers) > 0 && c.Leftovers[0].Kind == "ClusterDeployment" && c.Leftovers[0].Going
	})
	s.stop()
	equal(t, "the tip while the cluster is torn down", runGit(t, s.repository(), "rev-parse", "main"), first.Commit)
	deployment.release()
	s.restart()
	eventually(t, "the credentials in Git", func() bool { return !strings.Contains(files(), "twice") })
	equal(t, "what is left in Git", files(), "README.md\nclusters/acme/kustomization.yaml")

	s.stop()
	s.restart()
	s.prune(created.Manifests, "ExternalSecret", "Secret", "MachinePool", "KlusterletAddonConfig", "Namespace")
	s.object("v1", "Namespace", "", name).finalize()
	dev.awaitPhase("twice", "Deleted")
	equal(t, "the commits", runGit(t, s.repository(), "log", "-3", "--format=%an: %s", "main"),
		"Slipway: Delete cluster acme/twice\ndev: Delete cluster acme/twice\ndev: Create cluster acme/twice")
}

// failSecondCommit deletes a cluster that takes three commits, and changes its kustomization after the first.
func failSecondCommit(s *site, dev, admin user, name string) (second apitypes.Request, kustomization string) {
	kustomization = "clusters/acme/" + name + "/kustomization.yaml"
	created := admin.deliver(dev.submit(ordering(name, "rosa", "git", rosaValues)))
	s.hub.Apply(s.t, created.Manifests)
	first := admin.deliver(dev.submit(dev.deletion(name)))
	s.editInGit(kustomization, "kind:", "# Still needed\nkind:")
	s.prune(created.Manifests, "Cluster", "ROSACluster", "ROSAControlPlane", "MachinePool", "ROSAMachinePool")
	eventually(s.t, "the next request", func() bool { return dev.cluster(name).LastRequest != first.ID })
	second = dev.request(dev.cluster(name).LastRequest).Request
	dev.awaitState(second, "failed")
	return second, kustomization
}

func retryTheSecondCommit(s *site, dev, admin user) {
	second, kustomization := failSecondCommit(s, dev, admin, "again")
	s.editInGit(kustomization, "# Still needed\n", "")
	dev.post("/requests/"+second.ID+"/retry", fields{}).expect(http.StatusForbidden)
	admin.post("/requests/"+second.ID+"/retry", fields{}).expect(http.StatusOK)
	dev.awaitState(second, "delivered")
	left := s.inGit(kustomization)
	equal(s.t, "the roles are in Git", strings.Contains(left, "rosaroleconfig"), false)
	contains(s.t, "what is left", left, "namespace-rosa-acme-again.yaml")
}

func withdrawTheSecondCommit(s *site, dev, admin user) {
	second, _ := failSecondCommit(s, dev, admin, "halted")
	admin.post("/requests/"+second.ID+"/withdraw", fields{}).expect(http.StatusOK)
	eventually(s.t, "objects that wait for a commit", func() bool {
		page := admin.send(http.MethodGet, "/orgs/acme/clusters/halted", "").body
		return strings.Contains(page, "Finish on the hub") && !strings.Contains(page, "Goes later")
	})
}

// The test applies the objects that Slipway expects in the chart's place. The driver's tests hold those to the chart's recorded output.
func liveInAPattern(s *site, dev, admin user) {
	t := s.t
	const file, name, namespace = "values-hub.yaml", "stock-acme", "open-cluster-management"
	original, err := os.ReadFile(corpus(t, "values", "hive", "multicloud-gitops-values-hub.yaml"))
	must(t, err)
	order := ordering("stock", "hive-pool", "pattern", hiveValues+"size: 1 # one is enough\n")
	dev.post("/requests", starter("other", "pattern", "")).expect(http.StatusUnprocessableEntity, "must be one of")
	dev.post("/requests", order).expect(http.StatusConflict, "no values-hub.yaml")
	s.editInGit(file, "", string(original))
	dev.post("/requests", ordering("none", "hive-pool", "pattern", hiveValues+"clusters: [a]\nsize: 0\n")).expect(http.StatusUnprocessableEntity, `"path":"size"`, `"line":5`)

	r := dev.submit(order)
	dev.send(http.MethodGet, "/orgs/acme/requests/"+r.ID, "").expect(http.StatusOK, "Only this entry", "clusterPools")
	created := admin.deliver(r)
	contains(t, "the file", s.inGit(file), "\n    acme:\n", "\n          size: 1 # one is enough\n")
	equal(t, "the objects have Slipway's marks", strings.Contains(created.Manifests, "slipway.dev"), false)
	dev.post("/requests", having(ordering("gold", "hive-pool", "pattern", hiveValues), "labels", fields{"tier": "gold"})).expect(http.StatusUnprocessableEntity, "acmlabels of its group")

	s.hub.Apply(t, created.Manifests)
	pool := s.object("hive.openshift.io/v1", "ClusterPool", namespace, name)
	pool.patch("status: {size: 1, ready: 1, conditions: [{type: CapacityAvailable, status: 'True'}]}", "status")
	dev.awaitPhase("stock", "Ready")
	equal(t, "drift", len(dev.drift("stock").Objects), 0)
	pool.patch("spec: {baseDomain: example.org}")
	equal(t, "what has drifted", dev.drift("stock").Objects[0].Fields[0].Path, "spec.baseDomain")
	pool.patch("spec: {baseDomain: example.com}")

	s.editInGit(file, "size: 1 # one is enough", "size: 2 # one was not")
	contains(t, "the conflict", dev.handEdits("stock").Files[0].Diff, "+          size: 2 # one was not\n")
	dev.post("/requests", dev.deletion("stock")).expect(http.StatusConflict, "The entry of stock")
	acceptance := decode[apitypes.Request](dev.acceptEdits("stock").expect(http.StatusCreated))
	s.editInGit(file, "size: 2 # one was not", "size: 1 # one is enough")
	admin.approve(acceptance).expect(http.StatusOK)
	dev.awaitState(acceptance, "failed")
	s.editInGit(file, "size: 1 # one is enough", "size: 2 # one was not")
	admin.deliver(decode[apitypes.Request](dev.acceptEdits("stock").expect(http.StatusCreated)))
	var c apitypes.ClusterDetail
	eventually(t, &c, func() bool { c = dev.cluster("stock"); return strings.Contains(c.Summary, "Waiting for revision 2") })
	updated := admin.deliver(dev.submit(dev.rewrite("stock", "size: 2", "size: 3")))
	contains(t, "the file", s.inGit(file), "size: 3 # one was not\n")
	s.hub.Apply(t, updated.Manifests)
	pool.patch("status: {size: 3, ready: 3}", "status")
	dev.awaitPhase("stock", "Ready")

	deleted := admin.deliver(dev.submit(dev.deletion("stock")))
	contains(t, "the warning", deleted.Warnings[0].Message, "one commit removes all")
	equal(t, "the file is as it was", strings.TrimSpace(s.inGit(file)), strings.TrimSpace(string(original)))
	eventually(t, &c, func() bool { c = dev.cluster("stock"); return len(c.Leftovers) == 4 })
	s.prune(created.Manifests, "ClusterPool", "Secret")
	eventually(t, &c, func() bool { c = dev.cluster("stock"); return len(c.Leftovers) == 2 })
	s.prune(created.Manifests, "ExternalSecret")
	dev.awaitPhase("stock", "Deleted")
}

const teamsPattern = `clusterGroup:
  name: hub
  managedClusterGroups:
  - name: globex
    clusterDeployments:
      theirs: {name: theirs, baseDomain: globex.example.com}
  - name: acme
    acmlabels:
    - {name: clusterGroup, value: acme}
    - {name: tier, value: gold}
    clusterDeployments:
      myFirstCluster:   # the shop
        name: elder
        openshiftVersion: 4.20.24
        baseDomain: example.com
        platform:
          aws:
            region: us-east-1
        workers:
          count: 2 # for now
      vague: {name: vague, openshiftVersion: 4.20.24, baseDomain: example.com, platform: {aws: {region: us-east-1}}, workers: {platform: {aws: {type: m6i.large}}}}
`

func adoptAnEntry(s *site, dev, admin user) {
	t := s.t
	const file, name = "values-hub.yaml", "elder-acme"
	s.editInGit(file, "", teamsPattern)
	adopt := func(name string) response {
		return admin.post("/adopt", fields{"target": "pattern", "path": file, "cluster": name})
	}
	equal(t, "another org's entry is listed", strings.Contains(adopt("").expect(http.StatusUnprocessableEntity, "elder in acme").body, "theirs"), false)
	adopt("theirs").expect(http.StatusUnprocessableEntity, "no such entry")
	adopt("vague").expect(http.StatusUnprocessableEntity, "workers.count")
	admin.send(http.MethodGet, "/orgs/acme/adopt", "").expect(http.StatusOK, `name="cluster"`)

	s.hub.Apply(t, `{apiVersion: hive.openshift.io/v1, kind: ClusterDeployment, metadata: {name: elder-acme, namespace: elder-acme},
  spec: {baseDomain: example.com, clusterName: elder-acme, installed: true, platform: {aws: {region: us-east-1}}},
  status: {conditions: [{type: Ready, status: "True"}]}}`)
	tip := runGit(t, s.repository(), "rev-parse", "main")
	adopted := s.as("admin2").deliver(decode[apitypes.Request](adopt("elder").expect(http.StatusCreated)))
	equal(t, "the diff", adopted.Diff, "")
	equal(t, "the tip", runGit(t, s.repository(), "rev-parse", "main"), tip)
	equal(t, "edits", len(dev.handEdits("elder").Files), 0)
	dev.awaitPhase("elder", "Ready")

	dev.tryAction("elder", "scale", fields{"worker.nodes": "5"}).expect(http.StatusUnprocessableEntity, "renders no MachinePool")
	admin.deliver(dev.submit(dev.rewrite("elder", "# for now", "# for good")))
	equal(t, "the file", s.inGit(file), strings.Replace(teamsPattern, "# for now", "# for good", 1))
	admin.deliver(dev.submit(dev.deletion("elder")))
	above, _, _ := strings.Cut(teamsPattern, "      myFirstCluster")
	_, below, _ := strings.Cut(teamsPattern, "      vague")
	equal(t, "the file", s.inGit(file), above+"      vague"+below)
	s.object("hive.openshift.io/v1", "ClusterDeployment", name, name).expectUntouched()
}
