package rosa

import "slipway.dev/slipway/internal/driver"

// Protection finds deleteProtection. With it, the controller lets go of a deleted control plane and leaves the cluster running,
// and Slipway would go on to delete its VPC and its roles.
func (Driver) Protection(c driver.RunningCluster) string {
	if isProtected(c.Merged) {
		return "Its values set deleteProtection to Enabled. Change that to Disabled first."
	}
	for _, controlPlane := range driver.OfKind(c.Live, controlPlaneKind) {
		if isProtected(specOf(controlPlane)) {
			return driver.RefOf(controlPlane).String() + " on the hub has deleteProtection Enabled. That has to be Disabled first."
		}
	}
	return ""
}

func isProtected(controlPlane map[string]any) bool {
	return controlPlane["deleteProtection"] == "Enabled"
}
