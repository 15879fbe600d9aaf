package drivertest

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/e2e/rig"
	"slipway.dev/slipway/internal/values"
)

func (s Suite) accepted(t *testing.T, h Hub) {
	var dirs []string
	for _, dir := range h.CRDs {
		dirs = append(dirs, need.Corpus(t, "crds", dir))
	}
	hub := rig.StartHub(t, dirs...)
	versions := ServedVersions(t, hub)
	slipway := chartAccount(t, hub, s.Driver.Info().Name)
	for _, c := range s.Cases {
		t.Run(cmp.Or(c.Name, c.Template.Name), func(t *testing.T) {
			c.Env.Hub.Known = true
			c.Env.Hub.Versions = versions
			rendered := MustBuild(t, s.Driver, c).Plan.Manifests()
			for _, object := range rig.Objects(t, rendered) {
				if err := slipway.DryRun(t, object); err != nil {
					t.Errorf("%s: %v\n%s", driver.RefOf(object), err, values.Marshal(object.Object))
				}
			}
			if again := s.paste(c, rendered); again.Plan.Manifests() != rendered {
				t.Errorf("rendered:\n%s\nand after an import:\n%s%v", rendered, again.Plan.Manifests(), again.Problems)
			}
		})
	}
}

// chartAccount returns an account with what the Helm chart grants for one driver, and for the org of the cases.
func chartAccount(t *testing.T, hub *rig.RealHub, driverName string) *rig.Account {
	account := hub.Account(t)
	account.Grant(t, "conformance", "hub", fmt.Appendf(nil,
		"{hubs: [{name: hub, drivers: [%s]}], targets: [{name: hub, hub: hub}], orgs: [{name: acme, targets: [hub]}]}", driverName))
	return account
}

// ServedVersions asks a real API server which versions of each kind it serves, for Snapshot.Versions.
func ServedVersions(t testing.TB, hub *rig.RealHub) map[driver.GroupKind][]string {
	t.Helper()
	_, lists, err := discovery.NewDiscoveryClientForConfigOrDie(hub.Config).ServerGroupsAndResources()
	if err != nil {
		t.Fatal(err)
	}
	versions := map[driver.GroupKind][]string{}
	for _, list := range lists {
		for _, resource := range list.APIResources {
			if kind := schema.FromAPIVersionAndKind(list.GroupVersion, resource.Kind); !strings.Contains(resource.Name, "/") {
				versions[kind.GroupKind()] = append(versions[kind.GroupKind()], kind.Version)
			}
		}
	}
	return versions
}
