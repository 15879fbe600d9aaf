package app

import (
	"context"

	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/doctor"
	"slipway.dev/slipway/web"
)

// Examine checks a config file, and all that it depends on.
func Examine(ctx context.Context, file string) doctor.Report {
	return doctor.Examine(ctx, file, doctor.Wiring{Drivers: Drivers(), Provider: provider, GitTarget: func(remote config.Git) (delivery.Target, error) { return gitTarget(remote) }, CallbackPath: web.CallbackPath})
}
