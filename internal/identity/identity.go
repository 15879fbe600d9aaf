// Package identity holds the use cases of signing in: sessions, API tokens and keeping users' groups up to date.
package identity

import (
	"slipway.dev/slipway/internal/auth"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/store"
)

// Service signs users in and out, manages their API tokens, and authenticates callers.
type Service struct {
	Config   *config.Config
	Store    *store.Store
	Provider *auth.Provider
	// Pipelines are in the order of the config file.
	Pipelines []Pipeline
}
