package app

import (
	"context"

	"slipway.dev/slipway/internal/doctor"
	"slipway.dev/slipway/web"
)

// Doctor checks a config file, and all that it depends on.
func Doctor(ctx context.Context, file string) doctor.Report {
	return doctor.Run(ctx, file, doctor.Wiring{Drivers: Drivers(), Provider: provider, GitTarget: gitTarget, CallbackPath: web.CallbackPath})
}
