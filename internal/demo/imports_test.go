package demo_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/e2e/need"
)

func TestThePortalImportsNothingOfTheDemo(t *testing.T) {
	const module = "slipway.dev/slipway/"
	output, err := exec.Command(need.Program(t, "go"), "list", "-deps", module+"internal/app", module+"web/...").Output()
	packages := strings.Fields(string(output))
	if err != nil || !slices.Contains(packages, module+"internal/request") {
		t.Fatalf("listing the portal's packages gave %v and %q", err, output)
	}
	for _, name := range packages {
		if strings.HasPrefix(name, module+"internal/demo") || strings.HasSuffix(name, "/envtest") {
			t.Errorf("the portal imports %s", name)
		}
	}
}
