// Package drivertest is the conformance suite that every driver runs.
package drivertest

import (
	"cmp"
	"io/fs"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/catalog"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/values"
	"slipway.dev/slipway/schemas"
)

// Suite holds the requests, hubs and status sequences with which a driver runs the conformance tests.
type Suite struct {
	Driver driver.Driver
	// Cases are requests that must render without a blocker.
	Cases []Case
	// Hubs are the real API servers that must accept every case.
	Hubs []Hub
	// Catalogs are hub snapshots that differ in everything that ResolveTemplate reads, for the org acme in org-acme.
	Catalogs []driver.HubSnapshot
	// ClusterScoped are the kinds outside namespaces that the driver may write, beside Namespace.
	ClusterScoped []driver.GroupKind

	// Success ends Ready. SlowStart meets setbacks that are not faults, and never shows one.
	// Failure ends Failed, with its cause. Deletion ends Deleting.
	Success, SlowStart, Failure, Deletion Story
}

// Case is one request. What it leaves out is filled in: the org acme, in org-acme, orders the cluster c1.
type Case struct {
	Name     string
	Template cluster.Template
	Env      driver.Env
	Spec     cluster.Spec
}

// Hub is an API server with folders of the corpus's crds installed.
type Hub struct{ CRDs []string }

// Run runs the conformance tests on a driver.
func Run(t *testing.T, s Suite) {
	if len(s.Cases) == 0 || len(s.Hubs) == 0 {
		t.Fatal("the suite needs a case and a hub")
	}
	for i, c := range s.Cases {
		t.Run(cmp.Or(c.Name, c.Template.Name), func(t *testing.T) {
			t.Run("rendering is deterministic", func(t *testing.T) { s.deterministic(t, c) })
			t.Run("import of a render gives the same spec", func(t *testing.T) { s.roundTrip(t, c) })
			t.Run("no object leaves the org's places", func(t *testing.T) { s.staysInPlace(t, c) })
			t.Run("labels reach an object", func(t *testing.T) { s.labelled(t, c) })
			t.Run("values of the wrong type are survived", func(t *testing.T) { s.survivesWrongTypes(t, c) })
			t.Run("the outline has the request's labels", func(t *testing.T) { s.outlinesLabels(t, c) })
			if !slices.ContainsFunc(s.Cases[:i], c.resolvesLike) {
				t.Run("resolving a template can be repeated", func(t *testing.T) { ResolveTwice(t, s.Driver, c, s.Catalogs...) })
			}
			t.Run("scaling and a new pool show in the shape", func(t *testing.T) { s.changes(t, c) })
			t.Run("every accepted edit is in the table", func(t *testing.T) { s.editsAreInTable(t, c) })
		})
	}
	for _, hub := range s.Hubs {
		t.Run("the real CRDs accept every object: "+strings.Join(hub.CRDs, ", "), func(t *testing.T) { s.accepted(t, hub) })
	}
	s.stories(t)
}

// Build plans a case as the portal does, with any sources layered over its values.
func Build(d driver.Driver, c Case, sources ...values.Source) plan.Result {
	c = c.filled()
	return plan.Build(plan.Input{
		Driver: d, Template: d.ResolveTemplate(c.Template, c.Env), Env: c.Env, Spec: c.Spec, Sources: sources, Operation: cluster.Create,
	})
}

// MustBuild is Build for a case that must have no blocker.
func MustBuild(t testing.TB, d driver.Driver, c Case, sources ...values.Source) plan.Result {
	t.Helper()
	result := Build(d, c, sources...)
	if result.Problems.HasBlocker() {
		t.Fatalf("refused: %v", result.Problems)
	}
	return result
}

func (c Case) filled() Case {
	c.Env.Org = cmp.Or(c.Env.Org, "acme")
	c.Env.Namespace = cmp.Or(c.Env.Namespace, "org-"+c.Env.Org)
	c.Spec.Org = c.Env.Org
	c.Spec.Template = c.Template.Name
	c.Spec.Name = cmp.Or(c.Spec.Name, "c1")
	c.Spec.Target = cmp.Or(c.Spec.Target, "hub")
	return c
}

// resolvesLike reports whether two cases share all that ResolveTemplate is given.
func (c Case) resolvesLike(other Case) bool {
	return reflect.DeepEqual(c.Template, other.Template) && reflect.DeepEqual(c.Env, other.Env)
}

// Load loads a template from a folder, and fails the test if it cannot.
func Load(t testing.TB, d driver.Driver, name string, folder fs.FS) cluster.Template {
	t.Helper()
	template, err := catalog.Load(name, folder, driver.NewSet(d))
	if err != nil {
		t.Fatal(err)
	}
	return template
}

// BuiltIn loads one of Slipway's own templates.
func BuiltIn(t testing.TB, d driver.Driver, name string) cluster.Template {
	t.Helper()
	folder, err := fs.Sub(schemas.FS, name)
	if err != nil {
		t.Fatal(err)
	}
	return Load(t, d, name, folder)
}

// FromCorpus loads one of the corpus's templates.
func FromCorpus(t testing.TB, d driver.Driver, name string) cluster.Template {
	t.Helper()
	return Load(t, d, name, os.DirFS(need.Corpus(t, "templates", name)))
}

var placeholder = regexp.MustCompile(`\$\{(\w+)(:?[=-]([^{}]*))?\}`)

// ClusterctlVariables fill in the placeholders of the corpus's Cluster API files.
var ClusterctlVariables = map[string]string{
	"CLUSTER_NAME": "c1", "NAMESPACE": "default", "TOPOLOGY_NAMESPACE": "default", "KUBERNETES_VERSION": "v1.34.1",
	"CONTROL_PLANE_MACHINE_COUNT": "3", "WORKER_MACHINE_COUNT": "2", "CNI_RESOURCES": "{}",
	"AWS_REGION": "eu-west-1", "AWS_SSH_KEY_NAME": "admin", "AWS_CONTROL_PLANE_MACHINE_TYPE": "t3.large", "AWS_NODE_MACHINE_TYPE": "t3.large",
	"DOCKER_SERVICE_CIDRS": "10.128.0.0/12", "DOCKER_POD_CIDRS": "192.168.0.0/16", "DOCKER_SERVICE_DOMAIN": "cluster.local",
	"AZURE_ASO_CREDENTIAL_SECRET_NAME": "aso", "AZURE_AKS_KUBERNETES_VERSION": "v1.34.1",
	"AZURE_SUBSCRIPTION_ID": "a", "AZURE_TENANT_ID": "b", "AZURE_CLIENT_ID": "c", "AZURE_CLIENT_SECRET": "hunter2",
}

// CorpusValues reads a file under the corpus's values, and fills in its placeholders as clusterctl would.
func CorpusValues(t testing.TB, path string, variables map[string]string) values.Source {
	t.Helper()
	content, err := os.ReadFile(need.Corpus(t, "values", path))
	if err != nil {
		t.Fatal(err)
	}
	// The inner of two nested placeholders goes first.
	for placeholder.Match(content) {
		content = placeholder.ReplaceAllFunc(content, func(match []byte) []byte {
			parts := placeholder.FindSubmatch(match)
			if value, given := variables[string(parts[1])]; given {
				return []byte(value)
			}
			if parts[2] == nil {
				t.Fatalf("%s needs a value for %s", path, match)
			}
			return parts[3]
		})
	}
	return values.Source{Name: path, Bytes: content}
}

// Snapshot returns a known hub that holds the objects, and serves their kinds.
func Snapshot(objects ...*driver.Object) driver.HubSnapshot {
	hub := driver.HubSnapshot{Known: true, Versions: map[driver.GroupKind][]string{}, Objects: map[driver.GroupKind][]*driver.Object{}}
	for _, object := range objects {
		kind := driver.KindOf(object)
		hub.Versions[kind] = []string{object.GroupVersionKind().Version}
		hub.Objects[kind] = append(hub.Objects[kind], object)
	}
	return hub
}
