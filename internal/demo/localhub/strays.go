package localhub

import (
	"errors"
	"fmt"
	"os"
	"time"
)

const pollInterval = 50 * time.Millisecond

// server tells one hub's process from every other on the machine: it is the program, run with --flag=folder.
type server struct{ program, flag, folder string }

func (s server) argument() string { return "--" + s.flag + "=" + s.folder }

// KillOrphans ends the servers that run from dir, as they still do after their parent was killed.
// dir must be spelt as it was for Start.
func KillOrphans(dir string) error {
	var faults []error
	for _, s := range servers(dir) {
		faults = append(faults, s.end())
	}
	return errors.Join(faults...)
}

func servers(dir string) []server {
	return []server{{apiServerProgram, "cert-dir", certDir(dir)}, {etcdProgram, "data-dir", etcdDir(dir)}}
}

// end kills outright: etcd has synced all that it acknowledged, and the API server holds nothing.
func (s server) end() error {
	for deadline := time.Now().Add(2 * stopTimeout); ; time.Sleep(pollInterval) {
		pids, err := s.find()
		if err != nil || len(pids) == 0 {
			return err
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
