package demo_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestThePortalImportsNothingOfTheDemo(t *testing.T) {
	const module = "slipway.dev/slipway/"
	output, err := exec.Command("go", "list", "-deps", module+"internal/app", module+"web/...").Output()
	packages := strings.Fields(string(output))
	if err != nil || !slices.Contains(packages, module+"internal/request") {
		t.Fatalf("listing the portal's packages gave %v and %q", err, output)
	}
	for _, name := range packages {
		if strings.HasPrefix(name, module+"internal/demo") {
			t.Errorf("the portal imports %s", name)
		}
	}
}

// Importing envtest makes a program panic at start when it cannot write to the user's cache folder.
func TestTheBinaryDoesNotImportControllerRuntime(t *testing.T) {
	output, err := exec.Command("go", "list", "-deps", "slipway.dev/slipway/cmd/slipway").Output()
	if err != nil {
		t.Fatal(err)
	}
	if strings.Contains(string(output), "sigs.k8s.io/controller-runtime") {
		t.Error("cmd/slipway imports controller-runtime")
	}
}
