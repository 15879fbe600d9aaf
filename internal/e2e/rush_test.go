package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/delivery/git"
	"slipway.dev/slipway/internal/e2e/need"
)

// longForm is set by `make bench`, for the tests that have one.
func longForm() bool { return os.Getenv("SLIPWAY_LONG") != "" }

// colleague is a person who keeps adding manifests to acme's kustomization with the real Git.
type colleague struct {
	t      *testing.T
	clone  string
	mu     sync.Mutex
	pushed int
}

// push reports errors without stopping the test, as it runs beside it.
func (c *colleague) push() {
	c.mu.Lock()
	defer c.mu.Unlock()
	const script = `git fetch -q && git reset -q --hard origin/main && cd clusters/acme &&
		echo "{apiVersion: v1, kind: ConfigMap, metadata: {name: $0}}" >$0.yaml && echo "  - $0.yaml" >>kustomization.yaml &&
		git add . && git -c user.name=Colleague -c user.email=colleague@example.com -c commit.gpgSign=false commit -qm "Add $0" && git push -q`
	var out []byte
	for range 20 {
		command := exec.Command("sh", "-c", script, fmt.Sprint("theirs-", c.pushed))
		command.Dir = c.clone
		var err error
		out, err = command.CombinedOutput()
		if err == nil {
			c.pushed++
			return
		}
	}
	c.t.Errorf("the colleague cannot push: %s", out)
}

func TestStress_AHundredApprovalsAtOnceSurviveAnotherWriterAndAKill(t *testing.T) {
	t.Parallel()
	const count = 100
	binary, repository := install(t), filepath.Join(t.TempDir(), "gitops.git")
	must(t, git.Init(t.Context(), repository, "main", map[string]string{"clusters/acme/kustomization.yaml": "kind: Kustomization\nresources:\n"}))
	// The host would refuse a forced push, which fails the request.
	runGit(t, repository, "config", "receive.denyNonFastForwards", "true")
	other := &colleague{t: t, clone: t.TempDir()}
	runGit(t, other.clone, "clone", "-q", repository, ".")
	host := serveGit(t, filepath.Dir(repository))
	s := startSite(t, bareHub(t), "url: gitops.git", fmt.Sprintf("url: %q, caFile: %q", host.server.URL+"/gitops.git", host.caFile))
	dev, requests := s.as("dev"), make([]apitypes.Request, count)
	for i := range requests {
		requests[i] = dev.submit(starter(fmt.Sprint("rush-", i), "git", ""))
	}
	s.stop()
	doomed := s.serveBinary(binary)

	// The first push loses a race. Slipway dies when one has arrived, before it hears so.
	created := func() int {
		return strings.Count(runGit(t, repository, "log", "--format=%s", "main"), "Create cluster")
	}
	approved, killed := make(chan struct{}), make(chan error, 1)
	var pushes atomic.Int32
	var atPush func(pass func(http.ResponseWriter), w http.ResponseWriter)
	kill := sync.OnceFunc(func() { killed <- doomed.Process.Kill() })
	atPush = func(pass func(http.ResponseWriter), w http.ResponseWriter) {
		host.atWrite.Store(&atPush)
		if pushes.Add(1) == 1 {
			<-approved
			other.push()
		}
		reply := httptest.NewRecorder()
		pass(reply)
		if created() > 0 {
			kill()
		}
		w.WriteHeader(reply.Code)
		_, _ = reply.Body.WriteTo(w)
	}
	host.atWrite.Store(&atPush)

	var approvers, writer sync.WaitGroup
	finished := make(chan struct{})
	stopWriter := sync.OnceFunc(func() { close(finished); writer.Wait() })
	defer stopWriter()
	writer.Go(func() {
		for range 30 {
			select {
			case <-finished:
				return
			case <-time.After(time.Second):
				other.push()
			}
		}
	})
	for _, r := range requests {
		approvers.Go(func() {
			equal(t, "an approval's status", s.as("admin").approve(r).status, http.StatusOK)
		})
	}
	approvers.Wait()
	close(approved)
	must(t, <-killed)
	_ = doomed.Wait() // It reports the kill.
	var waiting int
	must(t, s.database().QueryRow(`SELECT count(*) FROM requests WHERE state = 'approved'`).Scan(&waiting))
	equal(t, "requests under way at the kill", waiting, count)

	s.serveBinary(binary)
	for _, r := range requests {
		commit := dev.awaitState(r, "delivered").Commit
		equal(t, "the commits of "+r.Cluster, runGit(t, repository, "log", "--format=%H", "--grep", "Slipway-Request: "+r.ID, "main"), commit)
		equal(t, "deliveries of "+r.Cluster, len(dev.timeline(r.Cluster, "Delivered")), 1)
	}
	stopWriter()
	equal(t, "commits that create a cluster", created(), count)
	if pushes.Load() > count/4 {
		t.Errorf("%d approvals took %d pushes", count, pushes.Load())
	}

	// Each commit, Slipway's or the colleague's, adds one object to what builds.
	runGit(t, other.clone, "fetch", "-q")
	folder := filepath.Join(other.clone, "clusters/acme")
	for i, commit := range strings.Fields(runGit(t, repository, "rev-list", "--reverse", "main"))[1:] {
		// Kustomize takes long over many folders.
		if i > 10 && !longForm() {
			break
		}
		runGit(t, other.clone, "checkout", "-q", commit)
		built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), folder)
		must(t, err)
		equal(t, "objects at "+commit, built.Size(), i+1)
	}
	runGit(t, other.clone, "checkout", "-q", "origin/main")
	build := exec.Command(need.Program(t, "kustomize"), "build", folder)
	build.Stderr = os.Stderr
	built, err := build.Output()
	must(t, err)
	equal(t, "clusters", strings.Count(string(built), "\nkind: Cluster\n"), count)
	equal(t, "the colleague's objects", strings.Count(string(built), "\nkind: ConfigMap\n"), other.pushed)
}
