package localhub

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	startTimeout = 2 * time.Minute
	stopTimeout  = 5 * time.Second
	pollInterval = 50 * time.Millisecond
)

// process is a server that runs as a child of the demo.
type process struct {
	command *exec.Cmd
	exited  chan struct{}
}

func startProcess(program string, log *os.File, args ...string) (*process, error) {
	command := exec.Command(program, args...)
	command.Stdout = log
	command.Stderr = log
	command.SysProcAttr = ownProcessGroup()
	if err := command.Start(); err != nil {
		return nil, fmt.Errorf("running %s: %w", program, err)
	}
	p := &process{command: command, exited: make(chan struct{})}
	go func() {
		_ = command.Wait() // The exit status stays in ProcessState.
		close(p.exited)
	}()
	return p, nil
}

// awaitHealthy waits until url answers 200. It gives up as soon as the process exits.
func (p *process) awaitHealthy(ctx context.Context, client *http.Client, url string) error {
	defer client.CloseIdleConnections()
	err := wait.PollUntilContextTimeout(ctx, pollInterval, startTimeout, true, func(ctx context.Context) (bool, error) {
		select {
		case <-p.exited:
			return false, fmt.Errorf("it ended with %s", p.command.ProcessState)
		default:
			return answersOK(ctx, client, url), nil
		}
	})
	if err != nil {
		return fmt.Errorf("waiting for %s: %w", filepath.Base(p.command.Path), err)
	}
	return nil
}

func answersOK(ctx context.Context, client *http.Client, url string) bool {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	_, err := get(ctx, client, url)
	return err == nil
}

// stop sends SIGTERM, and kills a process that has not exited after stopTimeout. A nil process was never started.
func (p *process) stop() {
	if p == nil {
		return
	}
	_ = p.command.Process.Signal(syscall.SIGTERM) // Signalling fails only if the process has already exited.
	select {
	case <-p.exited:
	case <-time.After(stopTimeout):
		_ = p.command.Process.Kill()
		<-p.exited
	}
}

// freePorts returns different loopback ports that nothing listens on at the moment.
func freePorts(count int) ([]string, error) {
	var ports []string
	for range count {
		listener, err := net.Listen("tcp", loopback+":0")
		if err != nil {
			return nil, fmt.Errorf("finding a free port: %w", err)
		}
		defer listener.Close()
		ports = append(ports, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports, nil
}
