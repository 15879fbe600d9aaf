package cli

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "slipway.dev/slipway/"

// goList returns the words that go list prints.
func goList(t *testing.T, args ...string) []string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...).Output()
	if err != nil {
		t.Fatalf("go list %v: %v", args, err)
	}
	return strings.Fields(string(out))
}

func TestTheClientImportsNothingOfTheServer(t *testing.T) {
	t.Parallel()
	server := []string{"web", "internal/request", "internal/fleet", "internal/identity", "internal/health", "internal/platform"}
	for _, path := range goList(t, "-deps", module+"internal/cli", module+"internal/client") {
		if slices.ContainsFunc(server, func(folder string) bool { return strings.HasPrefix(path+"/", module+folder+"/") }) {
			t.Errorf("the client depends on %s", path)
		}
	}
}

func TestAPITypesImportOnlyTheClusterPackage(t *testing.T) {
	t.Parallel()
	for _, path := range goList(t, "-f", `{{join .Imports " "}}`, module+"internal/apitypes") {
		root, _, _ := strings.Cut(path, "/")
		standard := !strings.Contains(root, ".")
		if !standard && path != module+"internal/cluster" {
			t.Errorf("apitypes imports %s", path)
		}
	}
}
