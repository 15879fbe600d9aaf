package app

import (
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/capi"
)

// Drivers returns the back ends of this build.
func Drivers() driver.Set {
	return driver.NewSet(
		capi.Driver{},
	)
}
