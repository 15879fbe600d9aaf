package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"slipway.dev/slipway/internal/delivery/git"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/e2e/rig"
)

// install returns the binary, built once as a user would.
func install(t *testing.T) string {
	need.Servers(t)
	return *installed(t)
}

var installed = rig.Shared(func(t testing.TB) *string {
	bin := t.TempDir()
	build := exec.Command("go", "install", "-ldflags=-w", "./cmd/slipway")
	build.Dir, build.Env = need.Root(), append(os.Environ(), "GOBIN="+bin)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("go install: %v\n%s", err, out)
	}
	return new(filepath.Join(bin, "slipway"))
})

func (s *site) serveBinary(binary string) *exec.Cmd {
	s.t.Helper()
	process := exec.CommandContext(s.t.Context(), binary, "serve", "--config", s.configFile())
	must(s.t, process.Start())
	s.t.Cleanup(func() { _ = process.Wait() })
	s.awaitReady()
	return process
}

func TestAKillBetweenApprovalAndDeliveryEndsInOneDelivery(t *testing.T) {
	t.Parallel()
	binary := install(t)
	for _, target := range []string{"hub", "git"} {
		for _, moment := range []string{"before", "after"} {
			t.Run(moment+" the write to "+target, func(t *testing.T) {
				t.Parallel()
				repository := filepath.Join(t.TempDir(), "gitops.git")
				must(t, git.Init(t.Context(), repository, "main", map[string]string{"README.md": "Clusters\n"}))
				links := map[string]*link{"hub": proxyTo(t, bareHub(t)), "git": serveGit(t, filepath.Dir(repository))}
				s := startSite(t, bareHub(t), "KUBECONFIG", links["hub"].kubeconfig,
					"url: gitops.git", fmt.Sprintf("url: %q, caFile: %q", links["git"].server.URL+"/gitops.git", links["git"].caFile))
				s.stop()
				doomed, dev := s.serveBinary(binary), s.as("dev")
				r := dev.submit(starter("survivor", target, ""))

				approved, killed := make(chan struct{}), make(chan error)
				links[target].atWrite.Store(new(func(pass func(http.ResponseWriter), _ http.ResponseWriter) {
					if moment == "after" {
						pass(httptest.NewRecorder())
					}
					<-approved
					killed <- doomed.Process.Kill()
				}))
				s.as("admin").approve(r).expect(http.StatusOK)
				close(approved)
				must(t, <-killed)
				_ = doomed.Wait() // It reports the kill.
				var state, written string
				must(t, s.database().QueryRow(`SELECT state FROM requests`).Scan(&state))
				equal(t, "state at the kill", state, "approved")
				if moment == "after" && target == "hub" {
					written = s.live("survivor").GetResourceVersion()
				}

				next := s.serveBinary(binary)
				delivered := dev.awaitState(r, "delivered")
				equal(t, "deliveries", len(dev.timeline("survivor", "Delivered")), 1)
				equal(t, "revision", dev.cluster("survivor").Revision, 1)
				if target == "git" {
					equal(t, "the commits that touch the cluster", runGit(t, repository, "log", "--format=%H", "main", "--", "clusters"), delivered.Commit)
				} else if live := s.live("survivor"); live.GetGeneration() != 1 || written != "" && live.GetResourceVersion() != written {
					t.Errorf("the Cluster was written twice: %v", live.Object["metadata"])
				}

				stream := dev.open(http.MethodGet, dev.api("/clusters/survivor/events"), "")
				defer stream.Body.Close()
				must(t, next.Process.Signal(syscall.SIGTERM))
				must(t, next.Wait())
			})
		}
	}
}

func TestAnObjectThatAppearsBetweenTheCheckAndTheWriteIsNotTakenOver(t *testing.T) {
	t.Parallel()
	link := proxyTo(t, bareHub(t))
	s := startSite(t, bareHub(t), "KUBECONFIG", link.kubeconfig)
	r := s.as("dev").submit(starter("raced", "hub", ""))
	link.atWrite.Store(new(func(pass func(http.ResponseWriter), w http.ResponseWriter) {
		theirs := s.clusterObject("raced")
		theirs.Object["spec"] = map[string]any{"paused": true}
		s.hub.ApplyObject(t, theirs)
		pass(w)
	}))
	s.as("admin").approve(r).expect(http.StatusOK)
	if failed := s.as("dev").awaitState(r, "failed"); !strings.Contains(failed.Outcome, "already exists on hub") {
		t.Errorf("the cause reads %q", failed.Outcome)
	}
	equal(t, "their spec", fmt.Sprint(s.live("raced").Object["spec"]), "map[paused:true]")
}
