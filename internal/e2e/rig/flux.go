package rig

import (
	"context"
	"net"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"slipway.dev/slipway/internal/e2e/need"
)

// StartFlux starts a hub with the CRDs in the given folders, and with Flux's real source-controller and kustomize-controller.
func StartFlux(t testing.TB, crdDirs ...string) *RealHub {
	t.Helper()
	need.Conformance(t)
	source, kustomize := need.Program(t, "source-controller"), need.Program(t, "kustomize-controller")
	// .ci/flux/build.sh puts the CRDs beside the programs' folder.
	hub := StartHub(t, append(crdDirs, filepath.Join(filepath.Dir(source), "..", "crds"))...)
	ports := freePorts(t, 3)
	storage := loopback(ports[0])
	startController(t, hub, source, loopback(ports[1]),
		"--storage-addr="+storage, "--storage-adv-addr="+storage, "--storage-path="+t.TempDir())
	startController(t, hub, kustomize, loopback(ports[2]), "--no-remote-bases", "--requeue-dependency=1s")
	return hub
}

func loopback(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }

func startController(t testing.TB, hub *RealHub, program, health string, flags ...string) {
	t.Helper()
	// A failure is retried within a second, where Flux would back off for up to 15 minutes.
	command := exec.Command(program, append(flags, "--metrics-addr=0", "--health-addr="+health, "--max-retry-delay=1s")...)
	command.Env = append(os.Environ(), "KUBECONFIG="+hub.Kubeconfig, "TMPDIR="+t.TempDir())
	startProcess(t, command).await(t, filepath.Base(program), func(ctx context.Context) bool {
		connection, err := (&net.Dialer{}).DialContext(ctx, "tcp", health)
		return err == nil && connection.Close() == nil
	})
}

// ServeGit lets anyone on loopback fetch a bare repository over HTTP, and returns its URL.
func ServeGit(t testing.TB, repository string) string {
	t.Helper()
	backend := &cgi.Handler{
		Path: need.Program(t, "git"), Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + filepath.Dir(repository), "GIT_HTTP_EXPORT_ALL=1"},
	}
	server := httptest.NewServer(backend)
	t.Cleanup(server.Close)
	return server.URL + "/" + filepath.Base(repository)
}
