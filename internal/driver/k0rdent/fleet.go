package k0rdent

import (
	"slipway.dev/slipway/internal/driver"
)

// Recognise passes over dry runs, which build nothing.
func (Driver) Recognise(object *driver.Object) driver.Recognition {
	return driver.OwnClusterIf(driver.KindOf(object) == deploymentKind && !driver.Field[bool](object.Object, "spec", "dryRun"))
}
