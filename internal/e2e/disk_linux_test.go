package e2e

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func TestADatabaseOutlivesAFullDiskAndIsBackedUpAndMoved(t *testing.T) {
	t.Parallel()
	useEngine(t, "sqlite")
	binary, s := install(t), startSite(t, bareHub(t))
	run := func(args ...string) []byte {
		t.Helper()
		var said strings.Builder
		command := exec.CommandContext(t.Context(), binary, append(args, "--config", s.configFile())...)
		command.Stderr = &said
		out, err := command.Output()
		if err != nil {
			t.Fatalf("slipway %v: %v\n%s", args, err, &said)
		}
		return out
	}
	s.stop()
	process, dev := s.serveBinary(binary), s.as("dev")
	s.as("admin").deliver(dev.submit(starter("before", "hub", "")))

	// The kernel refuses every write to a file beyond its first byte.
	limitFiles := func(bytes uint64) {
		must(t, unix.Prlimit(process.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil))
	}
	limitFiles(1)
	s.setAvailable("before", "True", "meanwhile")
	dev.post("/requests", starter("during", "hub", "")).expect(http.StatusServiceUnavailable, "is full", "nothing was saved")
	dev.send(http.MethodGet, "/clusters", "").expect(http.StatusOK, "before")
	limitFiles(unix.RLIM_INFINITY)
	dev.awaitPhase("before", "Ready")
	s.as("admin").deliver(dev.submit(starter("during", "hub", "")))
	var integrity string
	must(t, s.database().QueryRow(`PRAGMA integrity_check`).Scan(&integrity))
	equal(t, "integrity", integrity, "ok")

	backup := filepath.Join(t.TempDir(), "backup.db")
	must(t, os.WriteFile(backup, run("backup", "-"), 0o600))
	must(t, process.Process.Signal(syscall.SIGTERM))
	must(t, process.Wait())

	text, err := os.ReadFile(s.configFile())
	must(t, err)
	onPostgres := onDatabase(t, sharedPostgres(t).Database(t))
	listen := strings.NewReplacer("ADDRESS", s.address)
	must(t, os.WriteFile(s.configFile(), []byte(strings.Replace(string(text), listen.Replace(onPostgres[0]), listen.Replace(onPostgres[1]), 1)), 0o600))
	run("move-database", "--from", backup)
	s.restart()
	equal(t, "the database's path", s.app.Config().Database.Path, "")
	equal(t, "the changes", dev.messages("before", "Available"), "meanwhile")
	equal(t, "the revision", dev.cluster("during").Revision, 1)
}
