package e2e

import (
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// A container with a read-only root has no home folder and no /tmp. Here their paths lie under a file, where not even root can write.
func TestServeWritesOnlyToItsDatabasesFolder(t *testing.T) {
	t.Parallel()
	useEngine(t, "sqlite")
	binary, s := install(t), startSite(t, bareHub(t))
	s.stop()
	workingDir := t.TempDir()
	must(t, os.Chmod(workingDir, 0o500))
	process := exec.CommandContext(t.Context(), binary, "serve", "--config", s.configFile())
	process.Dir = workingDir
	process.Env = []string{"TMPDIR=" + filepath.Join(s.configFile(), "tmp")}
	process.Stderr = t.Output()
	must(t, process.Start())
	t.Cleanup(func() { _ = process.Wait() })
	s.awaitReady()

	dev := s.as("dev")
	dev.send(http.MethodGet, "/orgs/acme/new/capi-starter", "").expect(http.StatusOK)
	s.as("admin").deliver(dev.submit(starter("confined", "hub", "")))
	must(t, process.Process.Signal(syscall.SIGTERM))
	must(t, process.Wait())
	left, err := fs.Glob(os.DirFS(workingDir), "*")
	must(t, err)
	equal(t, "files in the working folder", len(left), 0)
}
