package localhub

import (
	"errors"
	"fmt"
	"os"
	"time"
)

// server identifies one of a hub's processes by its command line: the program, run with --flag=folder.
type server struct{ program, flag, folder string }

func (s server) argument() string { return "--" + s.flag + "=" + s.folder }

// KillOrphans kills any etcd and kube-apiserver that keep their state in dir, such as those of a demo that was killed.
// It compares command lines, so dir must be the same string that Start was given.
func KillOrphans(dir string) error {
	var faults []error
	for _, s := range servers(dir) {
		faults = append(faults, s.end())
	}
	return errors.Join(faults...)
}

func servers(dir string) []server {
	return []server{
		{apiServerProgram, "cert-dir", certDir(dir)},
		{etcdProgram, "data-dir", etcdDir(dir)},
		{apiServerProgram, "cert-dir", certDir(workloadDir(dir))},
	}
}

// end uses SIGKILL, which is safe: etcd has synced every write that it acknowledged, and kube-apiserver has no state.
func (s server) end() error {
	for deadline := time.Now().Add(2 * stopTimeout); ; time.Sleep(pollInterval) {
		pids, err := s.find()
		if err != nil {
			return err
		}
		if len(pids) == 0 {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("%s (process %d) still uses %s", s.program, pids[0], s.folder)
		}
		for _, pid := range pids {
			if err := kill(pid); err != nil && !errors.Is(err, os.ErrProcessDone) {
				return fmt.Errorf("ending %s (process %d): %w", s.program, pid, err)
			}
		}
	}
}

func kill(pid int) error {
	process, err := os.FindProcess(pid)
	if err != nil {
		return err
	}
	return errors.Join(process.Kill(), process.Release())
}
