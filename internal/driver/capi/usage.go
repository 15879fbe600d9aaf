package capi

import (
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
)

// Usage counts a Cluster, with or without a class.
func (Driver) Usage(main *driver.Object, others []*driver.Object) driver.Usage {
	return clusterapi.Usage(append([]*driver.Object{main}, others...))
}
