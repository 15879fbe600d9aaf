package capi

import (
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
)

// Recognise takes any Cluster, with or without a class.
func (Driver) Recognise(object *driver.Object) driver.Recognition {
	if driver.KindOf(object) == clusterapi.Cluster {
		return driver.GenericCluster
	}
	return driver.NoCluster
}
