// Package need finds what a test depends on, and so decides the test's tier.
//
//   - A fast test needs Go alone. Only these run under `go test -short`.
//   - An end-to-end test asks for a Program, such as kube-apiserver or Chromium.
//   - A conformance test asks for the Corpus or a real controller. Only `make conformance` runs it.
//
// If something that the tier needs is missing, the test is skipped with the reason, or fails when CI=true.
package need

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Missing ends a test because something that it needs is not installed: it skips the test, or fails it when CI=true.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	reason := fmt.Sprintf(format, args...)
	if os.Getenv("CI") == "true" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// Servers marks a test as one that runs other programs, and skips it under -short.
func Servers(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("-short runs only the tests that need Go alone")
	}
}

// InConformanceRun reports whether the tests were started by `make conformance`.
func InConformanceRun() bool { return os.Getenv("SLIPWAY_CONFORMANCE") != "" }

// Conformance marks a test as one that needs upstream's files or controllers, or minutes of a real server.
// It skips the test outside `make conformance`.
func Conformance(t testing.TB) {
	t.Helper()
	if !InConformanceRun() {
		t.Skip("this test belongs to `make conformance`")
	}
}

// Root returns the top folder of the repository.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

// Corpus returns a path in the corpus of upstream CRDs, templates and values:
// $SLIPWAY_CORPUS, or shared/corpus beside the repository. Calling it makes the test a conformance test.
func Corpus(t testing.TB, path ...string) string {
	t.Helper()
	Conformance(t)
	corpus := os.Getenv("SLIPWAY_CORPUS")
	if corpus == "" {
		corpus = filepath.Join(Root(), "..", "shared", "corpus")
	}
	if _, err := os.Stat(corpus); err != nil {
		Missing(t, "the corpus is missing (set SLIPWAY_CORPUS): %v", err)
	}
	return filepath.Join(append([]string{corpus}, path...)...)
}

// Program returns the path of a program that `make test` installed, or that is in $KUBEBUILDER_ASSETS or on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	Servers(t)
	var candidates []string
	if assets := os.Getenv("KUBEBUILDER_ASSETS"); assets != "" {
		candidates = append(candidates, filepath.Join(assets, name))
	}
	if cache, err := os.UserCacheDir(); err == nil {
		installed, _ := filepath.Glob(filepath.Join(cache, "slipway", "*", "bin", name))
		candidates = append(candidates, installed...)
	}
	for _, candidate := range append(candidates, name) {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	Missing(t, "%s is not installed; see docs/development.md", name)
	return ""
}
