package localhub

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"

	"slipway.dev/slipway/internal/demo/sim"
	"slipway.dev/slipway/internal/e2e/need"
)

func binaries(t *testing.T) string { return filepath.Dir(need.Program(t, apiServerProgram)) }

func running(t *testing.T, dir string) (pids []int) {
	t.Helper()
	for _, s := range servers(dir) {
		found, err := s.find()
		if err != nil {
			t.Fatal(err)
		}
		pids = append(pids, found...)
	}
	return pids
}

func start(t *testing.T, dir string) (*Hub, dynamic.ResourceInterface) {
	t.Helper()
	hub, err := Start(t.Context(), dir, binaries(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = hub.Stop() })
	return hub, dynamic.NewForConfigOrDie(hub.Config).Resource(sim.Namespace.Resource())
}

func TestAHubThatWasNeverStoppedIsReplacedWithItsState(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "with space")
	_, namespaces := start(t, dir)
	if _, err := namespaces.Create(t.Context(), sim.Namespace.New("", "kept", nil), metav1.CreateOptions{}); err != nil {
		t.Fatal(err)
	}

	hub, namespaces := start(t, dir)
	if _, err := namespaces.Get(t.Context(), "kept", metav1.GetOptions{}); err != nil {
		t.Error(err)
	}
	if pids := running(t, dir); len(pids) != 2 {
		t.Errorf("processes %v are running, want one etcd and one API server", pids)
	}

	if err := errors.Join(KillOrphans(strings.TrimSuffix(dir, " space")), KillOrphans(dir+"-2"), KillOrphans(filepath.Dir(dir))); err != nil {
		t.Fatal(err)
	}
	if pids := running(t, dir); len(pids) != 2 {
		t.Errorf("cleaning up after other folders left only %v", pids)
	}

	if err := hub.Stop(); err != nil || len(running(t, dir)) > 0 {
		t.Errorf("Stop gave %v and left %v", err, running(t, dir))
	}
}

func TestAnotherProgramThatNamesTheFolderIsSpared(t *testing.T) {
	dir := t.TempDir()
	bystander := exec.Command("sh", "-c", "read line", "etcd", "--data-dir="+etcdDir(dir), "--other")
	input, err := bystander.StdinPipe()
	err = errors.Join(err, bystander.Start(), KillOrphans(dir))
	if err != nil {
		t.Fatal(err)
	}
	_, err = input.Write([]byte("\n"))
	err = errors.Join(err, bystander.Wait())
	if err != nil {
		t.Errorf("the bystander did not end by itself: %v", err)
	}
}

func TestAStartThatIsCutShortLeavesNothingRunning(t *testing.T) {
	t.Parallel()
	dir, programs := t.TempDir(), binaries(t)
	for _, awaited := range []server{servers(dir)[1], servers(dir)[0]} {
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			defer cancel()
			for pids, _ := awaited.find(); len(pids) == 0 && ctx.Err() == nil; pids, _ = awaited.find() {
				time.Sleep(5 * time.Millisecond)
			}
		}()
		// What an etcd leaves when it is killed early in its first start.
		wal := filepath.Join(etcdDir(dir), "member", "wal")
		if err := errors.Join(os.MkdirAll(wal, 0o700), os.WriteFile(filepath.Join(wal, "0000000000000000-0000000000000000.wal"), []byte("torn"), 0o600)); err != nil {
			t.Fatal(err)
		}
		hub, err := Start(ctx, dir, programs)
		if err == nil {
			err = hub.Stop()
		}
		if !errors.Is(err, context.Canceled) || len(running(t, dir)) > 0 {
			t.Errorf("cut short at %s, Start gave %v and left %v", awaited.program, err, running(t, dir))
		}
	}
}

func TestAServerThatDoesNotStartNamesItsLog(t *testing.T) {
	dir, programs := t.TempDir(), t.TempDir()
	if err := os.WriteFile(filepath.Join(programs, etcdProgram), []byte("#!/bin/sh\necho no space left; exit 1\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	_, err := Start(t.Context(), dir, programs)
	log := filepath.Join(dir, "servers.log")
	if text, _ := os.ReadFile(log); err == nil || !strings.Contains(err.Error(), log) || !strings.Contains(string(text), "no space left") {
		t.Errorf("got %v, with the log %q", err, text)
	}
}
