package observe_test

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/capi"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/observe"
	"slipway.dev/slipway/internal/usecasetest"
)

func TestAnObserverGoesOnAfterAPanic(t *testing.T) {
	usecasetest.Run(t, func(t *testing.T, p *usecasetest.Portal) {
		p.Apply(p.Create("web", usecasetest.HubTarget))
		var log strings.Builder
		client, drivers := p.Hub.Client(usecasetest.HubName), driver.NewSet(capi.Driver{})
		p.StopWatching()
		observer := observe.New(client, drivers, p.Store, time.Hour, slog.New(slog.NewTextHandler(&log, nil)))
		observer.OnLag = func(time.Duration) { panic("odd data") }
		ctx, stop := context.WithCancel(t.Context())
		var running sync.WaitGroup
		running.Go(func() { observer.Run(ctx) })
		p.Wait(5 * time.Second)

		p.MarkReady(p.Ref("web", "Cluster"))
		p.Wait(5 * time.Second)
		stop()
		running.Wait()
		expect.Contains(t, log.String(), "odd data")
		expect.Equal(t, "the phase", string(p.Cluster("web").Phase), "Ready")
	})
}
