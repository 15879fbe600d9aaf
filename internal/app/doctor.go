package app

import (
	"context"

	"slipway.dev/slipway/internal/doctor"
	"slipway.dev/slipway/web"
)

// Examine checks a config file, and all that it depends on.
func Examine(ctx context.Context, file string) doctor.Report {
	return doctor.Examine(ctx, file, doctor.Wiring{Drivers: Drivers(), Provider: provider, GitTarget: gitTarget, CallbackPath: web.CallbackPath})
}
