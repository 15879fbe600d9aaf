package giantswarm

import (
	"slices"

	"slipway.dev/slipway/internal/driver"
)

// Recognise takes the Apps of cluster charts.
func (Driver) Recognise(object *driver.Object) driver.Recognition {
	return driver.OwnClusterIf(driver.KindOf(object) == appKind && slices.Contains(providers, providerOf(driver.Field[string](object.Object, "spec", "name"))))
}
