package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"
)

// shell is a user at a prompt, with the built binary on their path and a home of their own.
type shell struct {
	t   *testing.T
	dir string
	env []string
}

func newShell(t *testing.T, binary string, env ...string) shell {
	dir := t.TempDir()
	return shell{t, dir, append([]string{"PATH=" + filepath.Dir(binary) + ":" + os.Getenv("PATH"), "HOME=" + dir}, env...)}
}

func (u user) shell(binary string) shell {
	return newShell(u.t, binary, "SLIPWAY_URL="+u.url, "SLIPWAY_TOKEN="+u.token)
}

// output is what a command has printed so far.
type output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *output) Write(text []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(text)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

type job struct {
	t              *testing.T
	process        *exec.Cmd
	stdout, stderr output
}

func (s shell) start(line string) *job {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), 3*time.Minute)
	j := &job{t: s.t, process: exec.CommandContext(ctx, "sh", "-c", line)}
	j.process.Dir, j.process.Env, j.process.Stdout, j.process.Stderr, j.process.WaitDelay = s.dir, s.env, &j.stdout, &j.stderr, time.Second
	must(s.t, j.process.Start())
	s.t.Cleanup(cancel)
	return j
}

func (s shell) run(line string, code int, texts ...string) *job {
	s.t.Helper()
	return s.start(line).ends(code, texts...)
}

func (j *job) String() string { return j.stdout.String() + j.stderr.String() }

// find waits until the command has printed a match.
func (j *job) find(pattern string) (match string) {
	j.t.Helper()
	eventually(j.t, j, func() bool { match = regexp.MustCompile(pattern).FindString(j.String()); return match != "" })
	return match
}

// ends fails the test unless the command exits with the code, and has printed each of the texts.
func (j *job) ends(code int, texts ...string) *job {
	j.t.Helper()
	_ = j.process.Wait() // The code tells.
	if got := j.process.ProcessState.ExitCode(); got != code {
		j.t.Fatalf("%s exited with %d, want %d:\n%s", j.process.Args[2], got, code, j)
	}
	for _, text := range texts {
		if !strings.Contains(j.String(), text) {
			j.t.Fatalf("%s did not print %q:\n%s", j.process.Args[2], text, j)
		}
	}
	return j
}

func (j *job) digest() string { return j.find(`sha256:\w{64}`) }
