package fleet_test

import (
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/fleet"
	"slipway.dev/slipway/internal/usecasetest"
)

func TestTheListFiltersSortsAndPages(t *testing.T) {
	usecasetest.Run(t, func(t *testing.T, p *usecasetest.Portal) {
		p.WriteGoldenPath(usecasetest.GoldenPath)
		golden := p.Create("b", usecasetest.HubTarget)
		golden.Spec.Template, golden.Spec.Choices, golden.Spec.Lifetime = usecasetest.GoldenPath, map[string]string{"size": "large"}, "7d"
		p.Apply(golden)
		p.Apply(p.Create("a", usecasetest.GitTarget, "version=v1.34.1", "controlPlane.replicas=3"))
		p.Apply(p.Create("c", usecasetest.HubTarget, "version=v1.9.0"))
		expect.NoError(t, p.Requests.Transfer(t.Context(), p.As(usecasetest.Dev), acme, "c", usecasetest.Admin))
		p.Configure(func(cfg *config.Config, _ *config.Org) {
			cfg.Versions = []config.VersionSupport{{Version: "1.9", Deprecated: "1999-01-01"}}
		})
		p.WriteGoldenPath(usecasetest.GoldenPath, "cilium", "calico")

		names := func(query fleet.Query) (all string) {
			for query.Limit = 2; ; {
				page, err := p.Fleet.List(t.Context(), p.As(viewer), acme, query)
				expect.NoError(t, err)
				for _, c := range page.Items {
					all += c.Name
				}
				if page.Next == "" {
					return all
				}
				query.After = page.Next
			}
		}
		for sort, want := range map[string]string{
			"": "abc", "-name": "cba", "version": "cba", "-nodes": "bac", "cost": "acb", "expiry": "bac", "owner": "cab",
			"created": "bac", "template": "acb", "target": "abc", "org": "abc", "phase": "abc",
		} {
			expect.Equal(t, "by "+sort, names(fleet.Query{Sort: sort}), want)
		}
		for filter, want := range map[fleet.Filter]string{
			{Selector: "cni=cilium,env in (dev)"}: "b", {Selector: "!cni"}: "ac", {Behind: true}: "b", {Owner: "admin"}: "c", {Support: "deprecated"}: "c",
		} {
			expect.Equal(t, "with a filter", names(fleet.Query{Filter: filter}), want)
		}
		for _, query := range []fleet.Query{{Sort: "size"}, {Filter: fleet.Filter{Selector: "a in"}}, {Filter: fleet.Filter{Phase: "ready"}}} {
			expect.Refused(t, expect.Err(p.Fleet.List(t.Context(), p.As(viewer), acme, query)), cluster.Malformed)
		}
	})
}
