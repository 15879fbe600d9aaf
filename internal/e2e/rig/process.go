package rig

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// process is a server that runs until its test ends.
type process struct {
	log    string
	exited chan struct{}
}

func startProcess(t testing.TB, command *exec.Cmd) process {
	t.Helper()
	p := launch(t, command, t.TempDir())
	t.Cleanup(func() {
		_ = command.Process.Kill()
		<-p.exited
	})
	return p
}

// launch leaves it to the caller to end the process.
func launch(t testing.TB, command *exec.Cmd, logDir string) process {
	t.Helper()
	log, err := os.Create(filepath.Join(logDir, "output.log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	command.Stdout, command.Stderr = log, log
	if err := command.Start(); err != nil {
		t.Fatalf("starting %s: %v", command.Path, err)
	}
	p := process{log: log.Name(), exited: make(chan struct{})}
	go func() {
		_ = command.Wait()
		close(p.exited)
	}()
	return p
}

// await fails the test, with the server's output, if the server exits or is never ready.
func (p process) await(t testing.TB, name string, ready func(context.Context) bool) {
	t.Helper()
	err := poll(t, func(ctx context.Context) (bool, error) {
		select {
		case <-p.exited:
			return false, errors.New("it exited")
		default:
			return ready(ctx), nil
		}
	})
	if err != nil {
		output, _ := os.ReadFile(p.log)
		t.Fatalf("waiting for %s: %v\n%s", name, err, output)
	}
}
