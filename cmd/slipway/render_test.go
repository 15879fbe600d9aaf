package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cli"
)

func runRender(stdin string, args ...string) (stdout, stderr string, err error) {
	var out, errOut strings.Builder
	root := rootCommand()
	root.SetArgs(append([]string{"render", "--template", "capi-starter", "--org", "acme"}, args...))
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&out)
	root.SetErr(&errOut)
	err = root.Execute()
	return out.String(), errOut.String(), err
}

func mustRender(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	stdout, stderr, err := runRender(stdin, args...)
	if err != nil {
		t.Fatalf("render %v: %v\n%s", args, err, stderr)
	}
	return stdout
}

func TestRenderPrintsTheMergedOverridesWithLaterSourcesWinning(t *testing.T) {
	file := filepath.Join(t.TempDir(), "base.yaml")
	if err := os.WriteFile(file, []byte("# ours\nversion: v1.32.9\ncontrolPlane:\n  replicas: 1 # odd\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	got := mustRender(t, "version: v1.33.5\ncontrolPlane: {replicas: 5}", "--name", "dev", "-f", file, "-f", "-", "--set", "controlPlane.replicas=3", "--output", "values")
	if want := "# ours\nversion: v1.33.5\ncontrolPlane:\n  replicas: 3 # odd\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRenderPrintsEveryProblemAndNothingElse(t *testing.T) {
	stdout, stderr, err := runRender("version: ${VERSION}\ncontrolPlane:\n  replicas: many\n", "--name", "Dev", "-f", "-")
	lines := strings.Split(strings.TrimSpace(stderr), "\n")
	want := []string{"stdin:1: version: still holds the placeholder ${VERSION}", "stdin:3: controlPlane.replicas: must be", "--name: cluster: must be"}
	if !errors.Is(err, cli.ErrReported) || stdout != "" || len(lines) != len(want) {
		t.Fatalf("got %v, %q and\n%s", err, stdout, stderr)
	}
	for i, line := range lines {
		if !strings.HasPrefix(line, want[i]) {
			t.Errorf("got %q, want it to start with %q", line, want[i])
		}
	}
}

func TestRenderGivesAllClustersOrTheNamedOne(t *testing.T) {
	one, two := mustRender(t, "", "--name", "one"), mustRender(t, "", "--name", "two")
	both := one + "---\n" + two
	if !strings.Contains(one, "namespace: org-acme") || one == two {
		t.Fatalf("got\n%s", both)
	}
	for name, want := range map[string]string{"two": two, "neither": both} {
		if got := mustRender(t, both, "--name", name, "-f", "-"); got != want {
			t.Errorf("--name %s gave\n%s\nwant\n%s", name, got, want)
		}
	}
	if _, stderr, _ := runRender(one+"---\n"+one, "-f", "-"); !strings.Contains(stderr, "would both own Cluster/one") {
		t.Errorf("one cluster given twice: %q", stderr)
	}
}

func TestRenderNamesTheFlagThatIsWrong(t *testing.T) {
	for want, args := range map[string][]string{
		"nor built in (capi-starter": {"--template", "nowhere"},
		"has no template.yaml":       {"--template", t.TempDir()},
		"--org must be":              {"--org", "Acme"},
		"--output is":                {"--output", "json"},
		"missing.yaml":               {"-f", "missing.yaml"},
	} {
		if _, _, err := runRender("", append(args, "--name", "dev")...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", args, err, want)
		}
	}
}
