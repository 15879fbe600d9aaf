package rosa

import (
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
)

// Recognise leaves a Cluster that is made from a class to Cluster API's driver.
func (Driver) Recognise(object *driver.Object) driver.Recognition {
	spec := specOf(object)
	return driver.OwnClusterIf(driver.KindOf(object) == clusterapi.Cluster && spec["topology"] == nil &&
		driver.Field[string](spec, "controlPlaneRef", "kind") == controlPlaneKind.Kind)
}
