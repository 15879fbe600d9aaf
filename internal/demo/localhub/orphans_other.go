//go:build !linux

package localhub

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
)

func (s server) find() ([]int, error) {
	listing, err := exec.Command("ps", "-xww", "-o", "pid=,command=").Output()
	if err != nil {
		return nil, fmt.Errorf("listing processes: %w", err)
	}
	var pids []int
	for line := range strings.Lines(string(listing)) {
		number, command, _ := strings.Cut(strings.TrimSpace(line), " ")
		program, _, _ := strings.Cut(command, " --")
		pid, err := strconv.Atoi(number)
		if err == nil && strings.HasSuffix(program, "/"+s.program) && strings.Contains(command, " "+s.argument()+" --") {
			pids = append(pids, pid)
		}
	}
	return pids, nil
}
