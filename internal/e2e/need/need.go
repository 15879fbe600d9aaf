// Package need finds what tests depend on. When it is missing, a test skips
// with the reason on a user's machine, and fails when CI=true.
package need

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Missing ends a test that lacks something.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	reason := fmt.Sprintf(format, args...)
	if os.Getenv("CI") == "true" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// Root returns the top folder of the repository.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

// Corpus returns a path in the corpus of upstream CRDs, templates and values:
// $SLIPWAY_CORPUS, or shared/corpus beside the repository.
func Corpus(t testing.TB, path ...string) string {
	t.Helper()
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
