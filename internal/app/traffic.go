package app

import (
	"cmp"
	"crypto/rand"

	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/metrics"
	"slipway.dev/slipway/web"
	"slipway.dev/slipway/web/limit"
)

// newTraffic makes the rate limiters and metrics, which are kept across reloads.
func (a *App) newTraffic() web.Traffic {
	streams := &limit.Streams{}
	measurements := metrics.New(metrics.StateCollector{
		Store: a.store, Config: a.Config, ConfigInForce: a.configInForce, HubsUp: a.hubsUp, OpenStreams: streams.Count,
	})
	a.store.OnReady = measurements.ObserveReady
	return web.Traffic{Key: rand.Text(), SignIns: &limit.Attempts{}, Streams: streams, LargeCalls: web.NewLargeCalls(), Metrics: measurements}
}

// trafficFor adds the config's limits and signing key. The key is one of the config's secrets if there is one, so that it is the same
// on all replicas and after a restart.
func (a *App) trafficFor(cfg *config.Config) web.Traffic {
	key, _ := cmp.Or(cfg.OIDC.SealingKey, cfg.OIDC.ClientSecret).Read() // The provider has reported one that cannot be read.
	traffic := a.traffic
	traffic.Limits = cfg.Limits
	traffic.TrustedProxies = cfg.TrustedProxies
	traffic.Key = cmp.Or(key, traffic.Key)
	return traffic
}

func (a *App) configInForce() bool {
	status := a.status.Load()
	return status.Fault == "" && len(status.NeedRestart) == 0
}

func (a *App) hubsUp() map[string]bool {
	up := map[string]bool{}
	for key, h := range a.current.Load().hubs {
		status := h.Observer.Status()
		up[key.name] = status.Initialized && status.Fault == ""
	}
	return up
}
