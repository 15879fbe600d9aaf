package e2e

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"slipway.dev/slipway/internal/app"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery/git"
	"slipway.dev/slipway/internal/demo/sim"
	"slipway.dev/slipway/internal/demo/sim/capi"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// bareHub serves Cluster API's kinds and runs no controller, so tests write the status themselves.
// Its CRDs are the demo's, which accept any content, or Cluster API's own under `make conformance`.
var bareHub = rig.Shared(func(t testing.TB) *rig.RealHub {
	if need.InConformanceRun() {
		return rig.StartHub(t, need.Corpus(t, "crds", "capi"))
	}
	return startHubWith(t, capi.Cluster, capi.ClusterClass, capi.MachineDeployment, capi.MachinePool, capi.Machine)
})

func startHubWith(t testing.TB, kinds ...sim.Kind) *rig.RealHub {
	t.Helper()
	hub := rig.StartHub(t)
	installKinds(t, hub, kinds...)
	return hub
}

// installKinds gives a hub the demo's CRDs for the kinds.
func installKinds(t testing.TB, hub *rig.RealHub, kinds ...sim.Kind) {
	t.Helper()
	_, err := sim.Install(t.Context(), hub.Config, slog.New(slog.DiscardHandler), sim.Backend{Kinds: kinds})
	must(t, err)
}

// corpus is need.Corpus for this package, where the Makefile picks the conformance tests by their names.
func corpus(t testing.TB, path ...string) string {
	t.Helper()
	if !strings.HasPrefix(t.Name(), "TestConformance_") {
		t.Fatal("the name of a test that reads the corpus must start with TestConformance_")
	}
	return need.Corpus(t, path...)
}

// site is a portal as `slipway serve` runs it, with namespaces of its own on a hub, and only the rights that the Helm chart gives it there.
type site struct {
	t         *testing.T
	hub       *rig.RealHub
	dir       string
	address   string
	namespace string
	app       *app.App
	stop      func()
	tokens    map[string]string
}

const siteConfig = `url: http://ADDRESS
listen: ADDRESS
oidc: {issuer: "http://ADDRESS/no-issuer", clientID: slipway}
platformAdmins: [platform]
hubs:
  - {name: hub, kubeconfig: KUBECONFIG}
targets:
  - {name: hub, hub: hub}
  - {name: git, hub: hub, git: {url: gitops.git}}
orgs:
  - name: acme
    namespace: NAMESPACE
    groups: {viewer: [acme-viewers], member: [acme-devs], admin: [acme-admins]}
    approvals: 1
    targets: [hub, git]
    templates: ["*"]
    templateNamespaces: [shared-classes]
  - name: globex
    namespace: NAMESPACE-globex
    groups: {member: [globex-devs]}
    targets: [hub, git]
    templates: ["*"]
`

var siteGroups = map[string]string{
	"viewer": "acme-viewers", "dev": "acme-devs", "dev2": "acme-devs", "admin": "acme-admins", "admin2": "acme-admins",
	"globex": "globex-devs", "platform": "platform", "outsider": "nobody",
}

var siteCount atomic.Int32

// startSite runs a portal on siteConfig, changed by pairs of old and new text.
func startSite(t *testing.T, hub *rig.RealHub, changes ...string) *site {
	t.Helper()
	s := &site{t: t, hub: hub, dir: t.TempDir(), namespace: fmt.Sprintf("site-%d", siteCount.Add(1)), tokens: map[string]string{}}
	hub.Apply(t, "{apiVersion: v1, kind: Namespace, metadata: {name: "+s.namespace+"}}")
	must(t, git.Init(t.Context(), s.repository(), "main", map[string]string{"README.md": "Clusters\n"}))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	s.address = listener.Addr().String()
	text := strings.NewReplacer(slices.Concat(changes, onChosenEngine(t))...).Replace(siteConfig)
	text = strings.NewReplacer("ADDRESS", s.address, "KUBECONFIG", hub.Account(t).Kubeconfig, "NAMESPACE", s.namespace).Replace(text)
	must(t, os.WriteFile(s.configFile(), []byte(text), 0o600))
	s.grant([]byte(text))
	s.serve(listener)
	for name, group := range siteGroups {
		account := cluster.User{Person: cluster.Person{ID: name, Name: name}, Groups: []string{group}}
		s.tokens[name], err = s.app.Services().Identity.IssueToken(t.Context(), account, "test", time.Hour)
		must(t, err)
	}
	return s
}

// grant gives the test's account on the site's hub what the Helm chart grants for a config. A hub that names no drivers gets all.
func (s *site) grant(configText []byte) {
	s.t.Helper()
	var cfg fields
	must(s.t, yaml.Unmarshal(configText, &cfg))
	hubs, _ := cfg["hubs"].([]any)
	if len(hubs) == 0 {
		return
	}
	for _, hub := range hubs {
		if hub := hub.(map[string]any); hub["drivers"] == nil {
			hub["drivers"] = slices.Sorted(maps.Keys(app.Drivers()))
		}
	}
	configText, err := yaml.Marshal(cfg)
	must(s.t, err)
	s.hub.Account(s.t).Grant(s.t, s.namespace, hubs[0].(map[string]any)["name"].(string), configText)
}

func (s *site) configFile() string { return filepath.Join(s.dir, "slipway.yaml") }
func (s *site) logFile() string    { return filepath.Join(s.dir, s.address+".log") }
func (s *site) repository() string { return filepath.Join(s.dir, "gitops.git") }

func (s *site) serve(listener net.Listener) {
	s.t.Helper()
	logFile, err := os.Create(s.logFile())
	must(s.t, err)
	s.t.Cleanup(func() { logFile.Close() })
	log := slog.New(slog.NewMultiHandler(
		slog.NewTextHandler(s.t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}),
		slog.NewTextHandler(logFile, &slog.HandlerOptions{Level: slog.LevelDebug})))
	portal, err := app.New(s.t.Context(), s.configFile(), log, app.Options{})
	must(s.t, err)
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- portal.Serve(ctx, listener) }()
	s.app, s.stop = portal, sync.OnceFunc(func() {
		noRedirects.CloseIdleConnections()
		cancel()
		must(s.t, <-done)
		must(s.t, portal.Close())
	})
	s.t.Cleanup(s.stop)
	s.awaitReady()
}

// restart starts a stopped site again on the same database.
func (s *site) restart() {
	s.t.Helper()
	listener, err := net.Listen("tcp", s.address)
	must(s.t, err)
	s.serve(listener)
}

func (s *site) awaitReady() {
	s.t.Helper()
	eventually(s.t, "/readyz failing", func() bool {
		reply, err := http.Get("http://" + s.address + "/readyz")
		return err == nil && reply.Body.Close() == nil && reply.StatusCode == http.StatusOK
	})
}

// as returns a user of the org acme. An unknown name gives a visitor.
func (s *site) as(name string) user {
	return user{t: s.t, url: "http://" + s.address, token: s.tokens[name], org: "acme"}
}

// clusterObject names a Cluster in acme's namespace.
func (s *site) clusterObject(name string) *unstructured.Unstructured {
	return rig.Objects(s.t, fmt.Sprintf("{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: %s, namespace: %s}}", name, s.namespace))[0]
}

// runGit asks the real Git about a repository.
func runGit(t *testing.T, repository string, args ...string) string {
	t.Helper()
	out, err := exec.Command(need.Program(t, "git"), append([]string{"-C", repository}, args...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// secretInFile returns the config's way to name a secret. Unlike a variable of the environment, it suits parallel tests.
func secretInFile(t *testing.T, secret string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "secret")
	must(t, os.WriteFile(file, []byte(secret), 0o600))
	return fmt.Sprintf("{file: %q}", file)
}
