package hive

import (
	"slipway.dev/slipway/internal/driver"
)

// Recognise takes pools, and deployments that come from none.
func (Driver) Recognise(object *driver.Object) driver.Recognition {
	kind := driver.KindOf(object)
	return driver.OwnClusterIf(kind == poolKind || kind == deploymentKind && poolRef(object, "poolName") == "")
}
