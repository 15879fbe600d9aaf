package localhub

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

func (s server) find() ([]int, error) {
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return nil, err
	}
	var pids []int
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && s.is(filepath.Join("/proc", entry.Name())) {
			pids = append(pids, pid)
		}
	}
	return pids, nil
}

func (s server) is(proc string) bool {
	commandLine, err := os.ReadFile(filepath.Join(proc, "cmdline"))
	if err != nil {
		return false
	}
	args := strings.Split(string(commandLine), "\x00")
	if filepath.Base(args[0]) != s.program || !slices.Contains(args, s.argument()) {
		return false
	}
	// A process in another container may use the same path for a different folder, so the mount namespaces must match.
	theirs, _ := os.Readlink(filepath.Join(proc, "ns", "mnt"))
	ours, _ := os.Readlink("/proc/self/ns/mnt")
	return theirs == ours
}
