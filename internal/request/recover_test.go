package request_test

import (
	"fmt"
	"net/netip"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/internal/usecasetest"
)

func recoverable(t *testing.T, p *Portal) []request.Recoverable {
	t.Helper()
	clusters, err := p.Requests.RecoverableClusters(t.Context(), p.As(admin), acme)
	expect.NoError(t, err)
	return clusters
}

func recoveryOf(c request.Recoverable) request.Draft {
	return request.DraftOfAdoption(cluster.Spec{Org: acme, Name: c.Name, Target: c.Target}, c.Path, "")
}

func ownManifests(r cluster.Request) (text string) {
	for _, object := range r.Plan.Objects {
		if !object.Shared {
			text += object.Manifest
		}
	}
	return text
}

func TestAGoldenPathIsRecoveredWithItsOptionsAddOnsAndRange(t *testing.T) {
	onBothTargets(t, func(t *testing.T, p *Portal, target string) {
		p.WriteGoldenPath(golden)
		p.Configure(func(cfg *config.Config, org *config.Org) {
			cfg.AddressPools = []config.AddressPool{{Name: "v4", Range: netip.MustParsePrefix("10.64.0.0/16"), PrefixLength: 18}}
			org.Networks = []config.Network{{Name: "pods", Templates: []string{golden}, Pools: []string{"v4"}}}
		})
		empty := p.Backup()
		large := withValues(goldenDraft(p, "large", target), "workers: {machineDeployments: [{name: workers, class: batch, replicas: 2}]}")
		made := []cluster.Request{
			p.Apply(choose(choose(large, "size", "large"), "stage", "prod")),
			p.Apply(p.Create("plain", target)),
			p.Apply(goldenDraft(p, "small", target)),
		}
		p.Apply(p.Create("gone", target))
		p.Apply(p.Delete("gone"))
		expect.Equal(t, "before the loss", len(recoverable(t, p)), 0)
		tip := p.Tip()

		p.Restore(empty)
		lost := recoverable(t, p)
		expect.Equal(t, "after the loss", len(lost), len(made))
		for i, c := range lost {
			asked := p.Submit(recoveryOf(c))
			expect.Equal(t, "not yet asked for", len(recoverable(t, p)), len(made)-i-1)
			p.Approve(asked)
			p.Deliver()
			expect.Equal(t, "the template of "+c.Name, asked.Spec.Template, made[i].Spec.Template)
			expect.Equal(t, "the options of "+c.Name, fmt.Sprint(asked.Spec.Choices), fmt.Sprint(made[i].Spec.Choices))
			expect.Equal(t, "the add-ons of "+c.Name, len(asked.Plan.AddOns()), len(made[i].Plan.AddOns()))
		}
		expect.Equal(t, "the last commit", p.Tip(), tip)

		changed := p.Apply(choose(p.Update("small"), "stage", "prod"))
		expect.Equal(t, "the range", rangesOf(changed), rangesOf(made[2]))
		expect.Refused(t, expect.Err(p.TrySubmit(p.Update("small", "variables.alwaysPullImages=true"))), cluster.Invalid, "is closed")
		expect.Equal(t, "the next range", rangesOf(p.Submit(goldenDraft(p, "next", target))), "10.64.128.0/18")
		p.Apply(p.Delete("large"))
		expect.Equal(t, "a deleted cluster's add-on", p.Hub.Get(configMap("large-backup")), nil)
	})
}

func TestClustersAreRecoveredFromEveryLayoutWithOrWithoutAHub(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ driver, layout, path string }{
		{"capi", "plain", ""},
		{"hive", "patterns", ""},
		{"giantswarm", "giantswarm", "management-clusters/mc/organizations/{org}/workload-clusters"},
	} {
		for _, behind := range []string{usecasetest.HubName, ""} {
			t.Run(c.layout+"/"+behind, func(t *testing.T) {
				run(t, func(t *testing.T, p *Portal) {
					if c.layout == "patterns" {
						p.Commit(map[string]string{"values-hub.yaml": "clusterGroup:\n  name: hub\n"})
					}
					p.Configure(func(cfg *config.Config, _ *config.Org) {
						target := &cfg.Targets[1]
						target.Hub, target.Git.Layout, target.Git.Path = behind, c.layout, c.path
						if c.layout == "giantswarm" {
							target.Git.FluxSource = "repository"
						}
					})
					empty := p.Backup()
					made := p.Approve(p.Submit(p.Create("c1", git)))
					p.Deliver()
					if behind != "" {
						p.Sync()
					}
					tip := p.Tip()

					p.Restore(empty)
					lost := recoverable(t, p)
					expect.Equal(t, "after the loss", len(lost), 1)
					adopted := p.Approve(p.Submit(recoveryOf(lost[0])))
					p.Deliver()
					expect.Equal(t, "the manifests", ownManifests(adopted), ownManifests(made))
					expect.Equal(t, "the last commit", p.Tip(), tip)
					expect.Equal(t, "afterwards", len(recoverable(t, p)), 0)
					expect.Equal(t, "a deletion", p.Apply(p.Delete("c1")).State, cluster.Delivered)
				}, c.driver)
			})
		}
	}
}

func TestRecoveryNeedsAnAdminAndEveryRepository(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		expect.Refused(t, expect.Err(p.Requests.RecoverableClusters(t.Context(), p.As(dev), acme)), cluster.Forbidden)
		p.SetGitReachable(false)
		_, err := p.Requests.RecoverableClusters(t.Context(), p.As(admin), acme)
		expect.Contains(t, err, "git")
	})
}

func TestAClusterIsNotAdoptedWithAGoldenPathThatItLacksTheMarksOf(t *testing.T) {
	onBothTargets(t, func(t *testing.T, p *Portal, target string) {
		p.WriteGoldenPath(golden, "objects: [addons.yaml]\n", "")
		empty := p.Backup()
		p.Apply(withValues(p.Create("c1", target), "version: v1.33.5\ncontrolPlane: {replicas: 1}\n"+workers("2")))
		p.Restore(empty)
		want := map[string]string{hub: "would change at metadata.labels", git: "this one lacks in Git"}[target]
		expect.Refused(t, expect.Err(p.TrySubmit(withTemplate(recoveryOf(recoverable(t, p)[0]), golden))), cluster.Invalid, want)
	})
}
