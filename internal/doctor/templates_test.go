package doctor

import (
	"slices"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/capi"
	"slipway.dev/slipway/internal/driver/giantswarm"
	"slipway.dev/slipway/internal/driver/hive"
	"slipway.dev/slipway/internal/driver/k0rdent"
	"slipway.dev/slipway/internal/driver/rosa"
)

func TestAMisspeltLockFailsOrWarns(t *testing.T) {
	t.Parallel()
	drivers := driver.NewSet(capi.Driver{}, giantswarm.Driver{}, hive.Driver{}, k0rdent.Driver{}, rosa.Driver{})
	for pattern, want := range map[string]Verdict{"rosa": Failure, "*": Warning} {
		preset := config.ValuesLayer{Templates: []string{pattern}, Locked: []cluster.Path{"regoin"}}
		cfg := &config.Config{
			Hubs:    []config.Hub{{Name: "prod"}},
			Targets: []config.Target{{Name: "hub", Hub: "prod"}},
			Orgs:    []config.Org{{Targets: []string{"hub"}, Templates: []string{"*"}, Presets: []config.ValuesLayer{preset}}},
		}
		report := newChecker(cfg, Wiring{Drivers: drivers}).templates(t.Context())
		isWanted := func(f Finding) bool { return f.Verdict == want && strings.Contains(f.Text, "did you mean region?") }
		if !slices.ContainsFunc(report, isWanted) {
			t.Errorf("%s: got %v", pattern, report)
		}
	}
}
