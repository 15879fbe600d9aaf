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

var sharedHub = rig.Shared(func(t testing.TB) *rig.RealHub { return rig.StartHub(t) })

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
	return started.sync(s.Context(), tip.Files)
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

func TestABadFolderKeepsItsObjectsAndHoldsUpNoOther(t *testing.T) {
	s := newSite(t, "bad")
	good := map[string]string{
		"acme/kustomization.yaml": "resources: [one.yaml]", "acme/one.yaml": s.manifest("acme", "a: x"),
		"globex/kustomization.yaml": "resources: [one.yaml]", "globex/one.yaml": s.manifest("globex", ""),
	}
	for i, bad := range [][2]string{
		{"acme/one.yaml", "data: [unclosed"},
		{"acme/one.yaml", s.manifest("acme", "a: [not, text]")},
		{"acme/one.yaml", s.manifest(`""`, "")},
		{"acme/kustomization.yaml", "resources: [one.yaml, missing.yaml, ../../..]"},
		{"acme/kustomization.yaml", "resources: [one.yaml, ../acme]"},
		{"acme/kustomization.yaml", "resources: [one.yaml]\nnamePrefix: other-"},
	} {
		s.push(good)
		if err := s.sync(); err != nil {
			t.Fatal(err)
		}
		s.push(map[string]string{bad[0]: bad[1], "globex/one.yaml": s.manifest("globex", fmt.Sprintf("try: '%d'", i))})
		if err := s.sync(); err == nil || !strings.Contains(err.Error(), "clusters/acme") {
			t.Errorf("%q gives %v, want an error that names the place", bad[1], err)
		}
		s.want(fmt.Sprintf("acme=[a:x] globex=[try:%d]", i))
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
	s.hub.Await(t, sim.ConfigMap.New(s.namespace, "one", nil), exists)
	s.hub.ApplyObject(t, sim.Namespace.New("", late.namespace, nil))
	s.hub.Await(t, sim.ConfigMap.New(late.namespace, "one", nil), exists)
}
