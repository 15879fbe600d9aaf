package k0rdent

import (
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// Recognise passes over dry runs, which build nothing.
func (Driver) Recognise(object *driver.Object) driver.Recognition {
	return driver.OwnClusterIf(driver.KindOf(object) == deploymentKind && !driver.Field[bool](object.Object, "spec", "dryRun"))
}

// ConfigFields returns the values and the options. Of ipamClaim, the controller fills in the reference.
func (Driver) ConfigFields(live *driver.Object) []cluster.Path {
	if driver.KindOf(live) != deploymentKind {
		return nil
	}
	fields := driver.ChildPaths("spec", "config", "dryRun", "cleanupOnDeletion", "propagateCredentials",
		"clusterAuth", "auditPolicy", "dataSource")
	return append(fields, "spec.ipamClaim.spec", "spec.serviceSpec.services")
}
