package gitsync

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"slipway.dev/slipway/internal/delivery/git"
	"slipway.dev/slipway/internal/demo/sim"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

var sharedHub = rig.Shared(func(t testing.TB) *rig.RealHub {
	hub := rig.StartHub(t)
	if _, err := sim.Install(t.Context(), hub.Config, slog.New(slog.DiscardHandler), Backend("gitops.git")); err != nil {
		t.Fatal(err)
	}
	return hub
})

// site is a repository, a person's clone of it, and a namespace of the hub.
type site struct {
	*testing.T
	hub            *rig.RealHub
	dir, namespace string
}

func newSite(t *testing.T, namespace string) site {
	s := site{t, sharedHub(t), t.TempDir(), namespace}
	s.hub.ApplyObject(t, sim.Namespace.New("", namespace, nil))
	if err := Create(t.Context(), s.repository(), "clusters/acme", "clusters/globex"); err != nil {
		t.Fatal(err)
	}
	s.git("clone", s.repository(), "clone")
	return s
}

func (s site) repository() string { return filepath.Join(s.dir, "gitops.git") }

func (s site) git(args ...string) {
	s.Helper()
	command := exec.Command(need.Program(s, "git"), args...)
	command.Dir, command.Env = s.dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	if output, err := command.CombinedOutput(); err != nil {
		s.Fatalf("git %v: %v\n%s", args, err, output)
	}
}

func (s site) push(files map[string]string) {
	s.Helper()
	for name, content := range files {
		file := filepath.Join(s.dir, "clone", "clusters", name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			s.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(content), 0o644); err != nil {
			s.Fatal(err)
		}
	}
	s.git("-C", "clone", "add", ".")
	s.git("-C", "clone", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Change")
	s.git("-C", "clone", "push", "origin", "main")
}

func (s site) start() *Sync {
	s.Helper()
	started, err := New(s.repository(), filepath.Join(s.dir, "inventory.json"), s.hub.Config, slog.New(slog.DiscardHandler))
	if err != nil {
		s.Fatal(err)
	}
	return started
}

// sync starts afresh every time, so each test also shows that a restart loses nothing.
func (s site) sync() error {
	s.Helper()
	started := s.start()
	tip, err := started.repository.Read(s.Context(), git.Snapshot{})
	if err != nil {
		s.Fatal(err)
	}
	return started.reconcile(s.Context(), tip)
}

func (s site) manifest(name, data string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s, namespace: %s}\ndata: {%s}\n", name, s.namespace, data)
}

func (s site) want(state string) {
	s.Helper()
	list, err := s.hub.Client.Resource(sim.ConfigMap.Resource()).Namespace(s.namespace).List(s.Context(), metav1.ListOptions{})
	if err != nil {
		s.Fatal(err)
	}
	var got []string
	for _, item := range list.Items {
		got = append(got, fmt.Sprint(item.GetName(), "=", sim.Field[sim.Map](&item, "data")))
	}
	if got := strings.ReplaceAll(strings.Join(got, " "), "map", ""); got != state {
		s.Errorf("the hub has %s, want %s", got, state)
	}
}

func TestTheHubFollowsWhatTheKustomizationsList(t *testing.T) {
	s := newSite(t, "follows")
	s.hub.Apply(t, s.manifest("foreign", ""))
	s.push(map[string]string{
		"acme/kustomization.yaml":     "resources: [one]",
		"acme/one/kustomization.yaml": "resources: [all.yaml]",
		"acme/one/all.yaml":           s.manifest("one", "a: x, b: x") + "---\n# nothing\n---\n" + s.manifest("two", ""),
		"acme/unlisted.yaml":          s.manifest("unlisted", ""),
	})
	if err := s.sync(); err != nil {
		t.Fatal(err)
	}
	s.want("foreign=[] one=[a:x b:x] two=[]")

	s.push(map[string]string{"acme/one/all.yaml": s.manifest("one", "a: z")})
	if err := s.sync(); err != nil {
		t.Fatal(err)
	}
	s.want("foreign=[] one=[a:z]")
}

func TestOneBadFileOrObjectBlocksAll(t *testing.T) {
	s := newSite(t, "bad")
	good := map[string]string{
		"acme/kustomization.yaml": "resources: [one.yaml]", "acme/one.yaml": s.manifest("acme", "a: x"),
		"globex/kustomization.yaml": "resources: [one.yaml]", "globex/one.yaml": s.manifest("globex", ""),
	}
	for i, bad := range []struct{ file, text, reason, place string }{
		{"acme/one.yaml", "data: [unclosed", "BuildFailed", "clusters/acme"},
		{"acme/one.yaml", s.manifest("acme", "a: [not, text]"), "ReconciliationFailed", "ConfigMap/bad/acme dry-run failed"},
		{"acme/one.yaml", s.manifest(`""`, ""), "BuildFailed", "clusters/acme"},
		{"acme/kustomization.yaml", "resources: [one.yaml, missing.yaml, ../../..]", "BuildFailed", "clusters/acme"},
		{"acme/kustomization.yaml", "resources: [one.yaml, ../acme]", "BuildFailed", "clusters/acme"},
		{"acme/kustomization.yaml", "resources: [one.yaml]\nnamePrefix: other-", "BuildFailed", "clusters/acme"},
	} {
		s.push(good)
		if err := s.sync(); err != nil {
			t.Fatal(err)
		}
		s.push(map[string]string{bad.file: bad.text, "globex/one.yaml": s.manifest("globex", fmt.Sprintf("try: '%d'", i))})
		if err := s.sync(); err == nil || !strings.Contains(err.Error(), bad.place) {
			t.Errorf("%q gives %v, want an error that names the place", bad.text, err)
		}
		s.want("acme=[a:x] globex=[]")
		live := s.hub.Await(t, Kustomization.New(Namespace, Name, nil), func(*sim.Object) bool { return true })
		status := sim.Field[sim.Map](live, "status")
		ready := sim.Items(live, "status", "conditions")[0].Object
		if ready["reason"] != bad.reason || status["lastAppliedRevision"] == status["lastAttemptedRevision"] {
			t.Errorf("%q gives the status %v, want %s and an older applied revision", bad.text, status, bad.reason)
		}
	}
}

func TestAnObjectThatWasNeverAppliedIsNotPruned(t *testing.T) {
	s := newSite(t, "never")
	s.hub.Apply(t, s.manifest("foreign", "a: x"))
	s.push(map[string]string{"acme/kustomization.yaml": "resources: [one.yaml]", "acme/one.yaml": s.manifest("foreign", "a: [not, text]")})
	if s.sync() == nil {
		t.Fatal("the hub took a list for text")
	}
	s.push(map[string]string{"acme/kustomization.yaml": "resources: []"})
	if err := s.sync(); err != nil {
		t.Fatal(err)
	}
	s.want("foreign=[a:x]")
}

func TestWhatFailedIsTriedAgainWithoutANewCommit(t *testing.T) {
	s := newSite(t, "again")
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	started := s.start()
	running.Go(func() { started.Run(ctx, 10*time.Millisecond) })
	defer running.Wait()
	defer cancel()

	late := site{namespace: "late"}
	s.push(map[string]string{"acme/kustomization.yaml": "resources: [all.yaml]", "acme/all.yaml": late.manifest("one", "") + "---\n" + s.manifest("one", "")})
	exists := func(*sim.Object) bool { return true }
	s.hub.Await(t, Kustomization.New(Namespace, Name, nil), func(live *sim.Object) bool {
		return strings.Contains(fmt.Sprint(live.Object["status"]), "ConfigMap/late/one dry-run failed")
	})
	s.want("")
	s.hub.ApplyObject(t, sim.Namespace.New("", late.namespace, nil))
	s.hub.Await(t, sim.ConfigMap.New(late.namespace, "one", nil), exists)
}
