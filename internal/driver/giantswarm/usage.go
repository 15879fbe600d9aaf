package giantswarm

import (
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
)

// Usage counts the Cluster API objects that the App's chart has made. Its values are in a ConfigMap, which is not watched.
func (Driver) Usage(_ *driver.Object, others []*driver.Object) driver.Usage {
	return clusterapi.Usage(others)
}
