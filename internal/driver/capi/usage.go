package capi

import (
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// Usage counts the cluster itself.
func (Driver) Usage(*driver.Object, []*driver.Object) driver.Usage {
	return driver.Usage{Amount: cluster.Amount{Clusters: 1}}
}
