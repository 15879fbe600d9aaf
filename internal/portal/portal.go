// Package portal holds Slipway's use cases. It is the one door for pages and
// the API, and the one place that authorises.
package portal

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/auth"
	"slipway.dev/slipway/internal/catalog"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/delivery"
	hubtarget "slipway.dev/slipway/internal/delivery/hub"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/observe"
	"slipway.dev/slipway/internal/store"
)

// Parts is what a Portal is made of.
type Parts struct {
	Config   *config.Config
	Store    *store.Store
	Provider *auth.Provider
	Catalog  *catalog.Catalog
	Drivers  driver.Set
	Hubs     map[string]Hub
	Targets  map[string]delivery.Target
	// ConfigStatus tells how the last reload went.
	ConfigStatus func() ConfigStatus
	// AwaitHubsUntil is when the portal counts as ready, even with a hub still unread.
	AwaitHubsUntil time.Time
}

// Hub is a management cluster, to read and to try plans on.
type Hub struct {
	Observer *observe.Observer
	Target   *hubtarget.Target
}

// Portal is the use cases. Every method that takes a Caller checks their rights.
type Portal struct{ parts Parts }

// New returns a Portal.
func New(parts Parts) *Portal { return &Portal{parts} }

// Ready reports whether the portal can be used. A hub that is down does not count against it, nor for long one that is slow.
func (p *Portal) Ready(ctx context.Context) bool {
	for _, hub := range p.parts.Hubs {
		if !hub.Observer.Status().Settled && time.Now().Before(p.parts.AwaitHubsUntil) {
			return false
		}
	}
	return p.parts.Store.Ping(ctx) == nil
}

func (p *Portal) hubStatus(name string) observe.Status {
	if hub, ok := p.parts.Hubs[name]; ok {
		return hub.Observer.Status()
	}
	return observe.Status{}
}
