package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/app"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/e2e/rig"
	"slipway.dev/slipway/internal/rbac"
)

const chartValues = `image: {repository: registry.example.com/slipway, tag: "1"}
secrets: [slipway.example]
config:
  url: https://slipway.example.com:8443
  oidc: {issuer: "https://id.example.com", clientID: slipway, clientSecret: {env: CHART_SECRET}}
  timeline: {maxEntries: 2000000}
  hubs: [{name: here, drivers: [capi]}]
  targets: [{name: hub, hub: here}]
  orgs: [{name: acme, groups: {admin: [leads]}, targets: [hub], templates: ["*"]}]
`

const chartExtras = `  database: {url: {env: CHART_SECRET}}
replicas: 3
ingress: {enabled: true, className: nginx, tlsSecret: tls, annotations: {a: b}}
metrics: {enabled: true, serviceMonitor: {enabled: true, labels: {release: prometheus}}, alerts: {enabled: true}, dashboard: {enabled: true}}
serviceAccount: {annotations: {a: b}}
service: {annotations: {a: b}}
env: [{name: CHART_SECRET, valueFrom: {secretKeyRef: {name: slipway, key: url}}}]
volumes: [{name: templates, configMap: {name: templates}}]
volumeMounts: [{name: templates, mountPath: /templates}]
imagePullSecrets: [{name: pull}]
podAnnotations: {a: b}
podSecurityContext: {runAsUser: null, runAsGroup: null, fsGroup: null}
nodeSelector: {a: b}
tolerations: [{operator: Exists}]
`

// serviceMonitors stands in for the Prometheus operator's CRD, with only the fields that the chart uses.
const serviceMonitors = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: servicemonitors.monitoring.coreos.com}
spec:
  group: monitoring.coreos.com
  scope: Namespaced
  names: {kind: ServiceMonitor, plural: servicemonitors}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {
        selector: {type: object, properties: {matchLabels: {type: object, additionalProperties: {type: string}}}},
        endpoints: {type: array, items: {type: object, properties: {port: {type: string}}}}}}}}}}
`

const prometheusRules = `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: prometheusrules.monitoring.coreos.com}
spec:
  group: monitoring.coreos.com
  scope: Namespaced
  names: {kind: PrometheusRule, plural: prometheusrules}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, required: [groups],
        properties: {groups: {type: array, items: {type: object, required: [name, rules], x-kubernetes-preserve-unknown-fields: true}}}}}}}}
`

func TestTheAPIServerAcceptsTheChartAndSlipwayItsConfig(t *testing.T) {
	hub, crd := bareHub(t), filepath.Join(t.TempDir(), "crd.yaml")
	must(t, os.WriteFile(crd, []byte(serviceMonitors+prometheusRules), 0o600))
	hub.InstallCRDs(t, crd)
	hub.Apply(t, "{apiVersion: v1, kind: Namespace, metadata: {name: restricted, labels: {pod-security.kubernetes.io/enforce: restricted}}}")
	t.Setenv("CHART_SECRET", "postgres://slipway@db.example.com/slipway")
	for _, c := range []struct{ values, kinds, strategy, database string }{
		{chartValues, "ClusterRole ClusterRoleBinding ConfigMap Deployment PersistentVolumeClaim Role RoleBinding Service ServiceAccount", "Recreate", "/var/lib/slipway/slipway.db"},
		{chartValues + chartExtras, "ClusterRole ClusterRoleBinding ConfigMap Deployment Ingress PodDisruptionBudget PrometheusRule Role RoleBinding Service ServiceAccount ServiceMonitor", "RollingUpdate", ""},
	} {
		manifests, err := rig.HelmTemplate(t, "portal", c.values)
		must(t, err)
		byKind := map[string]*unstructured.Unstructured{}
		for _, object := range rig.Objects(t, manifests) {
			if !strings.HasSuffix(object.GetName(), "-dashboard") {
				byKind[object.GetKind()] = object
			}
			if _, err := hub.DryRun(t, object); err != nil {
				t.Errorf("%s: %v", object.GetKind(), err)
			}
		}
		equal(t, "kinds", strings.Join(slices.Sorted(maps.Keys(byKind)), " "), c.kinds)
		deployment := byKind["Deployment"].Object
		equal(t, "strategy", driver.Field[string](deployment, "spec", "strategy", "type"), c.strategy)

		// Pod Security refuses only pods, and no controller makes one here.
		pod := &unstructured.Unstructured{Object: driver.Field[map[string]any](deployment, "spec", "template")}
		pod.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Pod"))
		pod.SetName("portal")
		pod.SetNamespace("restricted")
		_, err = hub.DryRun(t, pod)
		must(t, err)
		unstructured.RemoveNestedField(pod.Object, "spec", "securityContext")
		if _, err := hub.DryRun(t, pod); err == nil {
			t.Error("the namespace does not enforce Pod Security")
		}

		file := filepath.Join(t.TempDir(), "slipway.yaml")
		must(t, os.WriteFile(file, []byte(driver.Field[string](byKind["ConfigMap"].Object, "data", "slipway.yaml")), 0o600))
		cfg, err := app.LoadConfig(file)
		must(t, err)
		equal(t, "database", cfg.Database.Path, c.database)
		equal(t, "metrics", cfg.Metrics.Listen != "", byKind["ServiceMonitor"] != nil)

		lint := exec.Command(need.Program(t, "helm"), "lint", "--strict", rig.Chart(), "--values", "-")
		lint.Stdin = strings.NewReader(c.values)
		if out, err := lint.CombinedOutput(); err != nil {
			t.Errorf("helm lint: %v\n%s", err, out)
		}
	}
}

func TestTheChartRefusesValuesThatCannotWork(t *testing.T) {
	t.Parallel()
	for setting, want := range map[string]string{
		"replicas=2":                          "SQLite allows only one",
		"replica=2":                           "'replica' not allowed",
		"image.repository=":                   "no image is published",
		"config.database.path=/tmp/lost.db":   "which the chart sets",
		"config.hubs[0].drivers=null":         "drivers",
		"config.hubs[0].drivers={rancher}":    "must be one of",
		"rbac.hub=there":                      "one of config.hubs",
		"metrics.serviceMonitor.enabled=true": "needs metrics.enabled",
	} {
		if _, err := rig.HelmTemplate(t, "portal", chartValues, "--set", setting); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", setting, err, want)
		}
	}
}

func TestTheChartGrantsExactlyWhatEachDriverNeeds(t *testing.T) {
	t.Parallel()
	const targets = `targets: [{name: hub, hub: edge}, {name: git, hub: edge, git: {url: u}}, {name: far, hub: here}, {name: nowhere, git: {url: u}}]`
	for name := range app.Drivers() {
		for _, orgs := range []string{
			`[{name: a, namespace: a, targets: [git, hub]}, {name: b, namespace: b, targets: [git], kubeconfigRoles: [admin]}, {name: c, namespace: c, targets: [far, nowhere]}]`,
			`[{name: a, namespace: a, targets: [git]}]`,
		} {
			text := fmt.Sprintf(`{hubs: [{name: here}, {name: edge, kubeconfig: k, drivers: [%s]}], %s, orgs: %s}`, name, targets, orgs)
			var cfg config.Config
			must(t, yaml.Unmarshal([]byte(text), &cfg))
			manifests, err := rig.HelmTemplate(t, "portal", "{rbac: {only: true, hub: edge}, config: "+text+"}")
			must(t, err)
			equal(t, "a Deployment among the RBAC", strings.Contains(manifests, "kind: Deployment"), false)
			var granted []rbac.Permission
			for _, role := range rig.Roles(t, rig.Objects(t, manifests)) {
				for _, rule := range role.Rules {
					for _, verb := range rule.Verbs {
						granted = append(granted, rbac.Permission{RBACRight: driver.RBACRight{Verb: verb, Group: rule.APIGroups[0], Resource: rule.Resources[0]}, Namespace: role.Namespace})
					}
				}
			}
			slices.SortFunc(granted, rbac.Compare)
			if needed := rbac.RequiredPermissions(&cfg, "edge", app.Drivers().Only([]string{name})); !slices.Equal(granted, needed) {
				t.Errorf("for %s, the chart grants\n%v\nand the driver needs\n%v", name, granted, needed)
			}
			for _, g := range granted {
				browsesSecrets := g.Resource == "secrets" && (g.Verb == "list" || g.Verb == "watch")
				writes := !slices.Contains([]string{"get", "list", "watch"}, g.Verb)
				if browsesSecrets || g.Namespace == "c" || writes && (g.Namespace == "b" || len(cfg.Orgs) == 1) {
					t.Errorf("%s is granted %v", name, g)
				}
			}
		}
	}
}

// revoke takes a resource's rule out of the site's role in a namespace or, with none, out of its ClusterRole.
func (s *site) revoke(verb, group, resource, namespace string) {
	s.t.Helper()
	kind := "Role"
	if namespace == "" {
		kind = "ClusterRole"
	}
	role := s.object("rbac.authorization.k8s.io/v1", kind, namespace, rig.ChartNamespace+":"+s.namespace+"-slipway").live()
	role.Object["rules"] = slices.DeleteFunc(role.Object["rules"].([]any), func(rule any) bool {
		return fmt.Sprint(rule.(fields)["apiGroups"], rule.(fields)["resources"]) == fmt.Sprint([]string{group}, []string{resource})
	})
	_, err := s.hub.Resource(s.t, role).Update(s.t.Context(), role, metav1.UpdateOptions{})
	must(s.t, err)
	s.hub.Account(s.t).Await(s.t, false, verb, group, resource, namespace)
}

// onlyCAPI is for startSite.
var onlyCAPI = []string{"KUBECONFIG}", "KUBECONFIG, drivers: [capi]}"}

func TestThePortalFailsWithoutOneOfTheChartsRules(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t), onlyCAPI...)
	dev, admin := s.as("dev"), s.as("admin")
	admin.deliver(dev.submit(starter("owned", "hub", "")))
	// Slipway sets no owner, so it needs no right to finalizers even where a controller has set one.
	s.object("cluster.x-k8s.io/v1beta2", "Cluster", s.namespace, "owned").
		patch("metadata: {ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: owner, uid: one, blockOwnerDeletion: true}]}")
	admin.deliver(dev.act("owned", "scale", fields{"workers.nodes": "3"}))

	s.revoke("create", "cluster.x-k8s.io", "clusters", s.namespace)
	r := dev.submit(starter("denied", "hub", ""))
	admin.approve(r).expect(http.StatusOK)
	var detail apitypes.RequestDetail
	eventually(t, &detail, func() bool { detail = dev.request(r.ID); return strings.Contains(detail.Outcome, "is forbidden") })

	s.revoke("list", "cluster.x-k8s.io", "machines", "")
	s.stop()
	s.restart()
	s.awaitFault("hub", `cannot list resource "machines"`)
}
