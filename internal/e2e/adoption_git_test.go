package e2e

import (
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/e2e/browser"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/e2e/rig"
)

// checkout is a person's clone of a site's repository.
type checkout struct {
	t   *testing.T
	dir string
}

func (s *site) checkout() checkout {
	c := checkout{s.t, s.t.TempDir()}
	c.git("clone", "-q", s.repository(), ".")
	return c
}

func (c checkout) git(args ...string) string {
	c.t.Helper()
	return runGit(c.t, c.dir, append([]string{"-c", "user.name=Person", "-c", "user.email=person@example.com"}, args...)...)
}

// push commits the work tree, after writing pairs of path and content to it.
func (c checkout) push(files ...string) {
	c.t.Helper()
	c.git("pull", "-q")
	for i := 0; i < len(files); i += 2 {
		file := filepath.Join(c.dir, files[i])
		must(c.t, os.MkdirAll(filepath.Dir(file), 0o755))
		must(c.t, os.WriteFile(file, []byte(files[i+1]), 0o644))
	}
	c.git("add", ".")
	c.git("commit", "-qm", "Edit by hand")
	c.git("push", "-q")
}

// pull returns the lines that the new commits add and remove.
func (c checkout) pull() string {
	c.t.Helper()
	before := c.git("rev-parse", "HEAD")
	c.git("pull", "-q")
	lines := regexp.MustCompile(`(?m)^[-+]([^-+].*|-? .*)$`).FindAllString(c.git("diff", "-U0", before), -1)
	return regexp.MustCompile(`(?m)^--- .*\n?`).ReplaceAllString(strings.Join(lines, "\n"), "")
}

func (c checkout) build(folder string) string {
	c.t.Helper()
	command := exec.Command(need.Program(c.t, "kustomize"), "build", filepath.Join(c.dir, folder))
	var complaints strings.Builder
	command.Stderr = &complaints
	out, err := command.Output()
	if err != nil {
		c.t.Fatalf("kustomize build %s: %v\n%s", folder, err, &complaints)
	}
	return string(out)
}

func (u user) adoptFromGit(path string) response {
	u.t.Helper()
	return u.post("/adopt", fields{"path": path})
}

// editing is an update that replaces pairs of old and new text in a cluster's values.
func (u user) editing(name string, changes ...string) fields {
	c := u.cluster(name)
	return fields{"kind": "update", "cluster": name, "baseRevision": c.Revision, "values": strings.NewReplacer(changes...).Replace(c.Values)}
}

const teamsCluster = `# The shop. Ask its team before you touch it.
kind: Cluster
apiVersion: cluster.x-k8s.io/v1beta2
metadata:
  name: shop
spec:
  paused: false
  topology:
    classRef: {name: starter}
    version: v1.33.4 # See the change log first.
    workers:
      machineDeployments:
        - name: web
          class: general
          replicas: 2 # Enough for a weekday.

        # Only for the nightly jobs.
        - name: batch
          class: general
          replicas: 1
---
apiVersion: v1
kind: ConfigMap
metadata: {name: shop-notes}
`

func TestAClusterInPlainFoldersIsAdoptedWithNoCommitAndThenEditedInPlace(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	dev, admin, admin2, c := s.as("dev"), s.as("admin"), s.as("admin2"), s.checkout()
	c.push("clusters/acme/kustomization.yaml", "# Ours\nresources:\n  - ./the-shop/\n",
		"clusters/acme/the-shop/kustomization.yml", "namespace: "+s.namespace+"\nresources: [all.yaml]\n",
		"clusters/acme/the-shop/all.yaml", teamsCluster, "clusters/acme/the-shop/README.md", "Notes\n")
	s.hub.Apply(t, c.build("clusters/acme"))
	s.setAvailable("shop", "True", "Test")
	dev.awaitDiscovery("shop")
	dev.awaitPhase("shop", "Ready")

	tab := browser.Open(t)
	tab.UseToken(admin.token)
	tab.Visit(admin.url + "/clusters")
	tab.ClickThrough("a", "Adopt from Git")
	tab.Screenshot("adopt-from-git-empty")
	tab.Type("[name=path]", "/clusters/acme/the-shop/")
	tab.ClickThrough("button", "Read the cluster")
	tab.See("main", "also builds ConfigMap/shop-notes")
	tab.Inspect("adopt-from-git")
	tab.Emulate(360, "dark")
	tab.Screenshot("adopt-from-git-phone")
	tab.Emulate(1280, "light")
	tab.ClickThrough("button", "Request adoption")
	stale := admin.request(dev.cluster("shop").LastRequest).Request
	c.push("clusters/acme/the-shop/all.yaml", strings.Replace(teamsCluster, "its team", "the team", 1))
	admin2.approve(stale).expect(http.StatusOK)
	admin.awaitState(stale, "failed")
	admin.post("/requests/"+stale.ID+"/withdraw", fields{}).expect(http.StatusOK)

	adopted := admin2.deliver(decode[apitypes.Request](admin.adoptFromGit("clusters/acme/the-shop").expect(http.StatusCreated)))
	equal(t, "the diff", adopted.Diff, "")
	equal(t, "the tip", runGit(t, s.repository(), "rev-parse", "main"), c.git("rev-parse", "HEAD"))
	equal(t, "read-only", dev.cluster("shop").ReadOnly, false)
	equal(t, "phase", dev.cluster("shop").Phase, "Ready")
	admin.adoptFromGit("clusters/acme/the-shop").expect(http.StatusConflict, "already manages shop")

	update := dev.submit(dev.editing("shop", "replicas: 2", "replicas: 5"))
	tab.Visit(admin.url + "/orgs/acme/requests/" + update.ID)
	tab.See("h3", "Changes to all.yaml")
	tab.Screenshot("adopted-update")
	admin.deliver(update)
	equal(t, "the commit", c.pull(), "-          replicas: 2 # Enough for a weekday.\n+          replicas: 5 # Enough for a weekday.")
	dev.awaitPhase("shop", "Updating")
	s.hub.Apply(t, c.build("clusters/acme"))
	s.patch("shop", "status", `{"status":`+strings.ReplaceAll(conditionStatus("Available", "True", "Test"), `Generation":1`, `Generation":2`)+`}`)
	dev.awaitPhase("shop", "Ready")

	admin.deliver(dev.submit(dev.deletion("shop")))
	c.pull()
	equal(t, "what is built", c.build("clusters/acme"), "")
	equal(t, "what is left", c.git("ls-files", "clusters"), "clusters/acme/kustomization.yaml\nclusters/acme/the-shop/README.md")
}

const sealedSecret = `
---
apiVersion: v1
kind: Secret
metadata: {name: sealed}
stringData:
  password: ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]
sops: {version: 3.9.0}
`

func TestAnAdoptionFromGitIsRefusedWithTheCause(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t), "approvals: 1", "approvals: 1\n    presets: [{templates: ['*'], values: {version: v1.33.4}}]")
	admin, c := s.as("admin"), s.checkout()
	own := func(name string) string { return handMade(s.namespace, name, "") }
	c.push("clusters/globex/theirs.yaml", handMade(s.namespace+"-globex", "theirs", ""),
		"clusters/acme/kustomization.yaml", "resources: [based, remote, moved.yaml, two.yaml, secret.yaml, class.yaml, unset.yaml, fine.yaml, notes.yaml, password.yaml]\n",
		"clusters/acme/based/kustomization.yaml", "resources: [../../globex/theirs.yaml]\n",
		"clusters/acme/remote/kustomization.yaml", "resources: ['http://"+s.address+"/cluster.yaml']\n",
		"clusters/acme/moved.yaml", handMade(s.namespace+"-globex", "moved", ""),
		"clusters/acme/two.yaml", own("one")+"\n---\n"+own("two"),
		"clusters/acme/secret.yaml", own("secret")+"\n---\n{apiVersion: v1, kind: Secret, metadata: {name: key}, stringData: {key: planted}}\n",
		"clusters/acme/password.yaml", own("password")+"\n---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: app}\ndata:\n  password: planted\n",
		"clusters/acme/class.yaml", strings.Replace(own("class"), "starter", "other", 1),
		"clusters/acme/unset.yaml", regexp.MustCompile(`version: v[\d.]+,?`).ReplaceAllString(own("unset"), ""),
		"clusters/acme/notes.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: notes}}\n",
		"clusters/acme/unlisted.yaml", own("unlisted"), "clusters/acme/fine.yaml", own("fine")+sealedSecret)
	must(t, os.Symlink("../globex/theirs.yaml", filepath.Join(c.dir, "clusters/acme/link.yaml")))
	c.push()

	for path, want := range map[string]string{
		"../globex/theirs.yaml": "inside clusters/acme", "": "inside clusters/acme", "kustomization.yaml": "inside clusters/acme",
		"link.yaml": "symbolic link", "based": "another org's part", "remote": "does not fetch", "absent": "neither a file nor a folder",
		"moved.yaml": "the org keeps such a cluster in", "two.yaml": "several clusters", "secret.yaml": "Secret/key is not encrypted",
		"class.yaml": "would change at spec.topology.classRef.name", "unset.yaml": "is not set in Git",
		"notes.yaml": "holds no cluster", "unlisted.yaml": "does not list unlisted.yaml", "password.yaml": "looks like a secret",
	} {
		path = "clusters/acme/" + path
		admin.adoptFromGit(path).expect(http.StatusUnprocessableEntity, want)
		page := admin.send(http.MethodGet, "/orgs/acme/adopt?path="+url.QueryEscape(path), "").expect(http.StatusOK, "problem")
		equal(t, "the page of "+path+" shows a secret", strings.Contains(page.body, "planted"), false)
	}

	// A cluster that has not reached the hub yet joins the fleet with its request, and leaves with it.
	admin.post("/adopt", fields{"path": "clusters/acme/fine.yaml", "cluster": "other"}).expect(http.StatusUnprocessableEntity, "is called fine")
	r := decode[apitypes.Request](admin.adoptFromGit("clusters/acme/fine.yaml").expect(http.StatusCreated))
	admin.post("/requests/"+r.ID+"/withdraw", fields{}).expect(http.StatusOK)
	s.as("admin2").deliver(decode[apitypes.Request](admin.adoptFromGit("clusters/acme/fine.yaml").expect(http.StatusCreated)))
	equal(t, "phase", admin.cluster("fine").Phase, "Provisioning")
	s.hub.Apply(t, own("fine"))
	s.setAvailable("fine", "True", "Test")
	admin.awaitPhase("fine", "Ready")
}

func TestConformance_TheClusterInGiantSwarmsTemplateIsAdoptedAndScaled(t *testing.T) {
	t.Parallel()
	const home = "management-clusters/MC_NAME/organizations/ORG_NAME/workload-clusters"
	hub := rig.StartHub(t, corpus(t, "crds", "giantswarm"))
	addAWSRelease(t, hub, "34.5.0", "deprecated") // An active one would be written to the values, which an adoption may not do.
	s := startSite(t, hub,
		"targets:\n", "templates: ["+corpus(t, "templates")+"]\ntargets:\n  - {name: tree, hub: hub, git: {url: gitops.git, layout: giantswarm, fluxSource: your-repo, path: "+home+"}}\n",
		// The example names no release, so the installation has to.
		"KUBECONFIG}", "KUBECONFIG, values: [{templates: ['giantswarm-*'], values: {global: {managementCluster: mc, connectivity: {baseDomain: example.com}, release: {version: 34.5.0}}}}]}",
		"namespace: NAMESPACE\n", "namespace: org-org-name\n    credentials: [{name: capi-wc-name-aws-cluster-role-identity, driver: giantswarm, settings: {kind: identity}}]\n",
		"approvals: 1\n    targets: [hub, git]", "approvals: 1\n    targets: [tree]")
	dev, admin, c := s.as("dev"), s.as("admin"), s.checkout()
	must(t, os.CopyFS(c.dir, os.DirFS(corpus(t, "values", "giantswarm", "gitops-template"))))
	// The index also lists examples that the corpus leaves out.
	index, err := os.ReadFile(filepath.Join(c.dir, home, "kustomization.yaml"))
	must(t, err)
	for _, listed := range regexp.MustCompile(`(HELLO|WC_NAME_)\S+`).FindAllString(string(index), -1) {
		must(t, os.WriteFile(filepath.Join(c.dir, home, listed), nil, 0o644))
	}
	c.push()
	asFlux := strings.NewReplacer("${cluster_name}", "capi-wc-name", "${organization}", "org-name", "${cluster_description}", "description")
	hub.Apply(t, "{apiVersion: v1, kind: Namespace, metadata: {name: org-org-name}}")
	hub.Apply(t, asFlux.Replace(c.build(home+"/WC_NAME/mapi/cluster")))
	dev.awaitDiscovery("capi-wc-name")

	adopted := s.as("admin2").deliver(decode[apitypes.Request](admin.adoptFromGit(home + "/WC_NAME").expect(http.StatusCreated)))
	equal(t, "the diff", adopted.Diff, "")
	equal(t, "the tip", runGit(t, s.repository(), "rev-parse", "main"), c.git("rev-parse", "HEAD"))
	equal(t, "the ConfigMap keeps its name", strings.Contains(adopted.Manifests, "name: capi-wc-name-user-config"), true)
	equal(t, "drift", strings.Contains(dev.get("/clusters/capi-wc-name/drift").expect(http.StatusOK).body, "capi-wc-name"), false)

	admin.deliver(decode[apitypes.Request](dev.post("/clusters/capi-wc-name/actions/scale", fields{"answers": fields{"xxxxx.max": "12"}}).expect(http.StatusCreated)))
	equal(t, "the commit", c.pull(), "+          maxSize: 12")
	equal(t, "the file", c.git("diff", "--name-only", "HEAD~"), home+"/WC_NAME/mapi/cluster/cluster_user_config.yaml")
	equal(t, "it is built", strings.Contains(c.build(home+"/WC_NAME/mapi/cluster"), "maxSize: 12"), true)
	dev.post("/requests", dev.editing("capi-wc-name", "groupsClaim: groups", "")).expect(http.StatusUnprocessableEntity, "oidc.groupsClaim", "not removed")
	dev.post("/requests", dev.editing("capi-wc-name", "description: description", "description: costs $$")).expect(http.StatusUnprocessableEntity, "metadata.description", "Flux would replace")

	// The base changes under the cluster, and someone scales it in Git.
	s.editInGit("bases/clusters/capa/template/cluster_config.yaml", "r5.8xlarge", "r6i.8xlarge")
	dev.post("/requests", dev.editing("capi-wc-name", "maxSize: 12", "maxSize: 13")).expect(http.StatusConflict, "which the cluster is built on")
	s.editInGit(home+"/WC_NAME/mapi/cluster/cluster_user_config.yaml", "maxSize: 12", "maxSize: 14 # For the sale")
	equal(t, "changed files", len(dev.handEdits("capi-wc-name").Files), 2)
	c.pull()
	admin.deliver(decode[apitypes.Request](dev.acceptEdits("capi-wc-name").expect(http.StatusCreated)))
	equal(t, "what accepting changes", c.pull(), "")
	contains(t, "the values", dev.cluster("capi-wc-name").Values, "r6i.8xlarge", "maxSize: 14")
	admin.deliver(dev.submit(dev.editing("capi-wc-name", "maxSize: 14", "maxSize: 15")))
	equal(t, "the commit", c.pull(), "-          maxSize: 14 # For the sale\n+          maxSize: 15 # For the sale")

	dev.post("/requests", starter("other", "tree", "")).expect(http.StatusNotFound)
	equal(t, "another back end is offered", strings.Contains(dev.send(http.MethodGet, "/orgs/acme/catalog", "").expect(http.StatusOK, "giantswarm-starter").body, "capi-starter"), false)
	admin.deliver(dev.submit(fields{"kind": "create", "cluster": "shop", "template": "giantswarm-starter"}))
	c.pull()
	equal(t, "the new cluster is registered", strings.Contains(c.build(home), "name: mc-name-clusters-shop"), true)

	deletion := dev.submit(dev.deletion("capi-wc-name"))
	dev.send(http.MethodGet, "/orgs/acme/requests/"+deletion.ID, "").expect(http.StatusOK, "prune: false")
	admin.deliver(deletion)
	c.pull()
	equal(t, "what is left of it", c.git("ls-files", home+"/WC_NAME", home+"/WC_NAME.yaml"), "")
	equal(t, "the base", c.git("diff", "--name-only", "HEAD~", "bases"), "")
	equal(t, "it is registered", strings.Contains(c.build(home), "capi-wc-name"), false)
}
