package e2e

import (
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/client-go/discovery"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/app"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/e2e/rig"
)

const corpusNamespace = "org-test"

var k0rdentCredentials = []string{
	"aws-cluster-identity-cred", "azure-aks-credential", "azure-cluster-identity-cred", "docker-stub-credential",
	"gcp-credential", "openstack-cluster-identity-cred", "vsphere-cluster-identity-cred",
}

func TestConformance_AdoptionOnRealCRDs(t *testing.T) {
	t.Parallel()
	var dirs []string
	for _, dir := range []string{"capi", "giantswarm", "hive", "k0rdent", "rosa"} {
		dirs = append(dirs, corpus(t, "crds", dir))
	}
	hub := rig.StartHub(t, dirs...)
	credentials := strings.Replace(lifeCredentials, "[default]", "[default, cluster-identity, org-giantswarm]", 1)
	credentials = strings.Replace(credentials, "      - {name: cloud, driver: k0rdent}\n", "", 1)
	for _, name := range k0rdentCredentials {
		credentials += "      - {name: " + name + ", driver: k0rdent}\n"
		hub.Apply(t, fmt.Sprintf(`{apiVersion: k0rdent.mirantis.com/v1beta1, kind: Credential, metadata: {name: %s, namespace: %s},
  spec: {identityRef: {kind: Secret, name: cloud}}, status: {ready: true}}`, name, corpusNamespace))
	}
	addClusterTemplate(t, hub, "aws-standalone-cp-1-0-43")
	hub.Apply(t, `{apiVersion: hive.openshift.io/v1, kind: ClusterImageSet, metadata: {name: img4.20.24-multi-appsub, labels: {visible: "true"}}, spec: {releaseImage: example.com/release}}`)
	for _, release := range []string{"aws-34.4.0", "aws-25.0.0", "aws-29.0.0", "azure-25.0.0", "vsphere-27.0.0"} {
		hub.Apply(t, fmt.Sprintf(`{apiVersion: release.giantswarm.io/v1alpha1, kind: Release, metadata: {name: %s},
  spec: {state: active, date: "2026-01-01T00:00:00Z", apps: [], components: [{name: cluster-%s, version: 7.7.3}]}}`, release, strings.Split(release, "-")[0]))
	}
	manifests := corpusClusters(t, hub)
	s := startSite(t, hub, "approvals: 1\n", credentials+"    clusterSelector: vendor=OpenShift\n    drivers: {hive: {groups: [acm-provision-edge, acm-provision-on-deploy, region]}}\n", "namespace: NAMESPACE\n", "namespace: "+corpusNamespace+"\n",
		"platformAdmins:", "templates: ["+corpus(t, "templates")+"]\nplatformAdmins:",
		"KUBECONFIG}", "KUBECONFIG, values: [{templates: [giantswarm-*], values: {global: {managementCluster: hub, connectivity: {baseDomain: example.com}}}}]}")

	t.Run("each back end is discovered once, adopted, and its drift accepted", func(t *testing.T) { adoptEachBackEnd(t, s) })
	t.Run("the corpus is adopted unchanged, or the fields are named", func(t *testing.T) { adoptCorpus(t, s, manifests) })
}

func addClusterTemplate(t *testing.T, hub *rig.RealHub, name string) {
	hub.Apply(t, fmt.Sprintf(`{apiVersion: k0rdent.mirantis.com/v1beta1, kind: ClusterTemplate, metadata: {name: %s, namespace: %s},
  spec: {helm: {chartRef: {kind: HelmChart, name: chart}}}, status: {valid: true, providers: [infrastructure-docker]}}`, name, corpusNamespace))
}

func (s *site) users(t *testing.T) (admin, approver user) {
	admin, approver = s.as("admin"), s.as("admin2")
	admin.t, approver.t = t, t
	return admin, approver
}

func adoptEachBackEnd(t *testing.T, s *site) {
	admin, approver := s.users(t)
	const hiveValues = "openshiftVersion: 4.20.24\nbaseDomain: example.com\nplatform: {aws: {region: us-east-1}}\n"
	for _, c := range []struct{ name, found, template, values, kind, field, value, accepted string }{
		{"kord", "kord", "k0rdent-aws", "region: us-east-2\nworkersNumber: 4\ncontrolPlane: {instanceType: t3.medium}\nworker: {instanceType: t3.medium}\n",
			"ClusterDeployment", "/spec/config/workersNumber", "9", "workersNumber: 9"},
		{"swarm", "swarm", "giantswarm-starter", giantSwarmValues, "ConfigMap", "/data/values", "", "maxSize: 9"},
		{"bee", "bee-acme", "hive-deployment", hiveValues, "MachinePool", "/spec/replicas", "9", "count: 9"},
		{"pond", "pond-acme", "hive-pool", hiveValues + "clusters: [one]\n", "ClusterPool", "/spec/size", "9", "size: 9"},
		{"rose", "rose", "rosa", rosaValues, "MachinePool", "/spec/replicas", "9", "replicas: 9"},
	} {
		order := ordering(c.name, c.template, "git", c.values)
		switch c.name {
		case "rose":
			order["labels"] = fields{"vendor": "OpenShift"}
		case "kord":
			order["credential"] = k0rdentCredentials[0]
		}
		r := admin.submit(order)
		objects := rig.Objects(t, admin.request(r.ID).Manifests)
		admin.post("/requests/"+r.ID+"/withdraw", fields{}).expect(http.StatusOK)
		for _, object := range objects {
			isMark := func(key, _ string) bool { return strings.HasPrefix(key, cluster.MarkPrefix) }
			labels, annotations := object.GetLabels(), object.GetAnnotations()
			maps.DeleteFunc(labels, isMark)
			maps.DeleteFunc(annotations, isMark)
			object.SetLabels(labels)
			object.SetAnnotations(annotations)
			s.hub.ApplyObject(t, object)
		}
		if c.name == "swarm" || c.name == "kord" {
			// As the chart would.
			s.hub.Apply(t, handMade(corpusNamespace, c.name, map[string]string{"kord": "helm.toolkit.fluxcd.io/name: kord"}[c.name]))
		}
		admin.awaitDiscovery(c.found)
		if last := objects[len(objects)-1]; last.GetKind() == "ClusterClaim" {
			eventually(t, "no claim", func() bool { return strings.Contains(admin.get("/clusters/"+c.found+"/timeline").body, last.GetName()) })
		}
		approver.deliver(admin.adopt(c.found))
		equal(t, c.name+"'s drift once adopted", fmt.Sprint(admin.drift(c.name).Objects), "[]")

		changed := objects[slices.IndexFunc(objects, func(object *driver.Object) bool { return object.GetKind() == c.kind })]
		if c.value == "" {
			c.value = fmt.Sprintf("%q", strings.Replace(driver.Field[string](changed.Object, "data", "values"), "maxSize: 5", "maxSize: 9", 1))
		}
		s.patchAs("kubectl-edit", changed, fmt.Sprintf(`[{"op": "replace", "path": %q, "value": %s}]`, c.field, c.value))
		admin.get("/clusters/"+c.name+"/drift").expect(http.StatusOK, `"found":"9","manager":"kubectl-edit"`)
		approver.deliver(admin.endDrift(c.name, "accept"))
		admin.get("/clusters/"+c.name).expect(http.StatusOK, c.accepted)
		equal(t, c.name+"'s drift once accepted", fmt.Sprint(admin.drift(c.name).Objects), "[]")
	}
	equal(t, "fleet", admin.fleet(), "bee kord pond rose swarm")
}

var (
	corpusPlaceholder = regexp.MustCompile(`\$\{(\w+)(?::?[=-]([^{}]*)|:[\d:]+)?\}`)
	corpusCluster     = regexp.MustCompile(`(?m)^kind: (Cluster|ClusterDeployment|ClusterPool|App)$`)
)

// fillIn gives a file's placeholders their defaults, or else plausible values.
func fillIn(text, name string) string {
	for corpusPlaceholder.MatchString(text) {
		text = corpusPlaceholder.ReplaceAllStringFunc(text, func(match string) string {
			parts := corpusPlaceholder.FindStringSubmatch(match)
			if parts[2] != "" {
				return parts[2]
			}
			for suffix, value := range map[string]string{
				"CLUSTER_NAME": name, "NAMESPACE": corpusNamespace, "_COUNT": "3", "KUBERNETES_VERSION": "v1.33.5", "OPENSHIFT_VERSION": "4.19.0",
				"CIDRS": "10.128.0.0/12", "CIDR_BLOCK": "10.0.0.0/16", "REGION": "us-east-1", "ORGANIZATION": "test", "ACCOUNT_ID": "123456789012",
			} {
				if strings.HasSuffix(strings.ToUpper(parts[1]), suffix) {
					return value
				}
			}
			return strings.ToLower(strings.ReplaceAll(parts[1], "_", "-"))
		})
	}
	return text
}

// corpusClusters returns, by file, the objects that the hub accepts, in the org's namespace and under names of their own.
func corpusClusters(t *testing.T, hub *rig.RealHub) map[string][]*driver.Object {
	found, files := map[string][]*driver.Object{}, os.DirFS(corpus(t, "values"))
	_, lists, err := discovery.NewDiscoveryClientForConfigOrDie(hub.Config).ServerGroupsAndResources()
	must(t, err)
	namespaced := map[string]bool{}
	for _, list := range lists {
		for _, resource := range list.APIResources {
			namespaced[list.GroupVersion+resource.Kind] = resource.Namespaced
		}
	}
	must(t, fs.WalkDir(files, ".", func(file string, _ fs.DirEntry, err error) error {
		content, _ := fs.ReadFile(files, file) // A folder has none.
		if !corpusCluster.Match(content) {
			return err
		}
		name := fmt.Sprint("c", len(found))
		found[file] = nil
		for _, object := range rig.Objects(t, strings.NewReplacer("test1", name, "namespace: org-giantswarm", "namespace: "+corpusNamespace).Replace(fillIn(string(content), name))) {
			inNamespace, served := namespaced[object.GetAPIVersion()+object.GetKind()]
			if !served || object.GetName() == "" {
				continue
			}
			if inNamespace && (!strings.HasPrefix(file, "hive/") || object.GetNamespace() == "") {
				object.SetNamespace(corpusNamespace)
			}
			if template := driver.Field[string](object.Object, "spec", "template"); strings.HasPrefix(file, "k0rdent/") && template != "" {
				object.SetName(name)
				addClusterTemplate(t, hub, template)
			}
			if _, err := hub.DryRun(t, object); err == nil {
				found[file] = append(found[file], object)
			}
		}
		return nil
	}))
	return found
}

func isMain(object *driver.Object) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(app.Drivers())), func(d driver.Driver) bool {
		return d.Recognise(object) != driver.NoCluster
	})
}

// namesAField also takes the name of an object that is missing.
var namesAField = regexp.MustCompile(`"path":"\w|would change at \w|would be created|in the ConfigMap \w|add the ROSAControlPlane`)

func adoptCorpus(t *testing.T, s *site, manifests map[string][]*driver.Object) {
	admin, approver := s.users(t)
	var adopted, refused int
	for _, file := range slices.Sorted(maps.Keys(manifests)) {
		var mains []*driver.Object
		for _, object := range manifests[file] {
			if isMain(object) && object.GetLabels()["vendor"] == "" {
				object.SetNamespace(corpusNamespace)
			}
			if stored := s.hub.ApplyObject(t, object); isMain(stored) {
				mains = append(mains, stored)
			}
		}
		if len(mains) == 0 {
			t.Logf("%s: the CRDs accept no cluster", file)
		}
		for _, main := range mains {
			admin.awaitDiscovery(main.GetName())
			reply := admin.post("/clusters/"+main.GetName()+"/adopt", fields{})
			if reply.status == http.StatusCreated {
				adopted++
				approver.deliver(decode[apitypes.Request](reply))
				after := s.hub.Await(t, main, func(live *driver.Object) bool { return live.GetLabels()[cluster.ClusterLabel] != "" })
				marks := regexp.MustCompile(` ?slipway\.dev/\w+:[\w-]+`)
				equal(t, file+"'s spec", marks.ReplaceAllString(fmt.Sprint(after.Object["spec"]), ""), fmt.Sprint(main.Object["spec"]))
				t.Logf("%s: adopted", file)
				continue
			}
			refused++
			blockers, _, _ := strings.Cut(reply.body, `"warnings"`)
			t.Logf("%s: %s", file, blockers)
			if reply.status != http.StatusUnprocessableEntity || !namesAField.MatchString(blockers) {
				t.Errorf("%s is refused, and no field is named", file)
			}
		}
	}
	t.Logf("%d adopted, %d refused", adopted, refused)
	if adopted < 16 {
		t.Error("fewer clusters can be adopted than before")
	}
}
