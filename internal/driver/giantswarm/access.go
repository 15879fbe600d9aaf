package giantswarm

import (
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
)

// Endpoints implements driver.Porter.
func (Driver) Endpoints(main *driver.Object, others []*driver.Object) []cluster.Endpoint {
	return []cluster.Endpoint{clusterapi.Endpoint(main, others)}
}
