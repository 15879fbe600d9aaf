package capi

import (
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
)

// Entrances implements driver.Porter.
func (Driver) Entrances(main *driver.Object, others []*driver.Object) []cluster.Entrance {
	return []cluster.Entrance{clusterapi.Entrance(main, others)}
}
