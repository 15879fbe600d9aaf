package fleet_test

import (
	"context"
	"log/slog"
	"sync"
	"testing"
	"time"

	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/usecasetest"
)

func TestDriftIsFoundAndClearedWithNobodyLooking(t *testing.T) {
	usecasetest.Run(t, func(t *testing.T, p *usecasetest.Portal) {
		ctx, stop := context.WithCancel(t.Context())
		var running sync.WaitGroup
		defer running.Wait()
		defer stop()
		running.Go(func() { p.Fleet.WatchDrift(ctx, usecasetest.HubName, slog.New(slog.DiscardHandler)) })
		driftedSoon := func() bool {
			p.Wait(6 * time.Second)
			return p.Cluster("web").Drifted
		}
		p.Apply(p.Create("web", usecasetest.HubTarget))
		p.Apply(p.Update("web", "controlPlane.replicas=3"))
		expect.Equal(t, "after Slipway's own change", driftedSoon(), false)
		p.EditOnHub(p.Ref("web", "Cluster"), "spec.topology.controlPlane.replicas", int64(5))
		expect.Equal(t, "after an edit", driftedSoon(), true)
		news, err := p.Requests.Notifications(t.Context(), p.As(usecasetest.Dev), "", 10)
		expect.NoError(t, err)
		expect.Contains(t, news.Items, "web was changed on its hub")
		p.EditOnHub(p.Ref("web", "Cluster"), "spec.topology.controlPlane.replicas", int64(3))
		expect.Equal(t, "once it is undone", driftedSoon(), false)
	})
}

func TestAPageThatRefreshesItselfReadsTheHubOnlyNowAndThen(t *testing.T) {
	usecasetest.Run(t, func(t *testing.T, p *usecasetest.Portal) {
		p.Apply(p.Create("web", usecasetest.HubTarget))
		shown := func(isRefresh bool) bool {
			detail, err := p.Fleet.Cluster(t.Context(), p.As(usecasetest.Dev), usecasetest.Org, "web")
			expect.NoError(t, err)
			found, err := p.Fleet.DriftForPage(t.Context(), detail, isRefresh)
			expect.NoError(t, err)
			return len(found.Objects) > 0
		}
		edit := func(replicas int64) {
			p.EditOnHub(p.Ref("web", "Cluster"), "spec.topology.controlPlane.replicas", replicas)
		}

		expect.Equal(t, "at first", shown(false), false)
		edit(5)
		expect.Equal(t, "in a refresh, with no check in the background", shown(true), false)
		expect.Equal(t, "in a visit", shown(false), true)
		expect.Equal(t, "in a refresh after that", shown(true), true)
		edit(1)
		expect.Equal(t, "once it is undone", shown(true), false)
		edit(5)
		p.Wait(time.Minute)
		expect.Equal(t, "a minute later", shown(true), true)
	})
}

func TestDriftFromBeforeARestartIsFoundWithinMinutes(t *testing.T) {
	usecasetest.Run(t, func(t *testing.T, p *usecasetest.Portal) {
		p.Apply(p.Create("web", usecasetest.HubTarget))
		p.MarkReady(p.Ref("web", "Cluster"))
		p.EditOnHub(p.Ref("web", "Cluster"), "spec.topology.controlPlane.replicas", int64(5))
		p.Restart(time.Second)
		ctx, stop := context.WithCancel(t.Context())
		var running sync.WaitGroup
		defer running.Wait()
		defer stop()
		running.Go(func() { p.Fleet.WatchDrift(ctx, usecasetest.HubName, slog.New(slog.DiscardHandler)) })
		p.Wait(2 * time.Minute)
		expect.Equal(t, "drifted", p.Cluster("web").Drifted, true)
	})
}
