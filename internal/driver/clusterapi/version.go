package clusterapi

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/version"

	"slipway.dev/slipway/internal/driver"
)

func (s survey) wantedVersion() string {
	return cmp.Or(driver.Field[string](s.main.Object, "spec", "topology", "version"), s.controlPlaneVersion("spec"))
}

// runningVersion is the oldest version that the control plane reports, or "".
func (s survey) runningVersion() string {
	oldest := s.controlPlaneVersion("status")
	for _, entry := range driver.Items[map[string]any](s.main.Object, "status", "controlPlane", "versions") {
		if running := driver.Field[string](entry, "version"); oldest == "" || behind(running, oldest) {
			oldest = running
		}
	}
	return oldest
}

func (s survey) controlPlaneVersion(section string) string {
	if s.controlPlane == nil {
		return ""
	}
	return driver.Field[string](s.controlPlane.Object, section, "version")
}

// behind compares the numbers that both versions have: managed control planes report "v1.33", or add a suffix.
func behind(running, wanted string) bool {
	have, err := version.ParseGeneric(running)
	if err != nil {
		return false
	}
	want, err := version.ParseGeneric(wanted)
	if err != nil {
		return false
	}
	shared := min(len(have.Components()), len(want.Components()))
	return slices.Compare(have.Components()[:shared], want.Components()[:shared]) < 0
}
