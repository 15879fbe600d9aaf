package app

import (
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/capi"
	"slipway.dev/slipway/internal/driver/giantswarm"
	"slipway.dev/slipway/internal/driver/hive"
	"slipway.dev/slipway/internal/driver/k0rdent"
	"slipway.dev/slipway/internal/driver/rosa"
)

// Drivers returns the drivers that are compiled in, one for each kind of cluster provisioner.
func Drivers() driver.Set {
	return driver.NewSet(
		capi.Driver{},
		k0rdent.Driver{},
		giantswarm.Driver{},
		rosa.Driver{},
		hive.Driver{},
	)
}
