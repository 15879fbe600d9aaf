package request_test

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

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
			expect.Equal(t, "the manifests of "+c.Name, asked.Plan.Manifests(), made[i].Plan.Manifests())
			expect.Equal(t, "the ranges of "+c.Name, fmt.Sprint(asked.Spec.Allocations), fmt.Sprint(made[i].Spec.Allocations))
			expect.Equal(t, "a range in the values", strings.Contains(asked.Spec.Values, "10.64."), false)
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
					expect.Equal(t, "the files", fmt.Sprint(adopted.Plan.Files), fmt.Sprint(made.Plan.Files))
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

func TestAClusterFromGitKeepsItsRevisionItsSharedObjectsAndItsStagedDeletion(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		empty := p.Backup()
		p.Apply(p.Create("old", git))
		made := p.Apply(withLabel(p.Update("old"), "ring", "a"))
		stages := len(p.Review(p.Delete("old")).Plan.LaterStages)
		expect.Equal(t, "it is deleted in stages", stages > 0, true)
		p.EditInGit("old", "\nkind: ClusterDeployment\n", "\n# Ask before you change this.\nkind: ClusterDeployment\n")

		p.Restore(empty)
		adopted := p.Apply(recoveryOf(recoverable(t, p)[0]))
		expect.Equal(t, "the manifests", adopted.Plan.Manifests(), made.Plan.Manifests())
		expect.Equal(t, "the revision", p.Cluster("old").Revision, 2)
		files := fmt.Sprint(p.Files())
		p.Apply(p.Create("new", git))
		p.Apply(p.Delete("new"))
		for range 5 {
			p.Wait(time.Minute)
			p.Deliver()
			p.Sync()
		}
		expect.Equal(t, "the repository after another cluster has come and gone", fmt.Sprint(p.Files()), files)

		expect.Equal(t, "an update", p.Apply(withLabel(p.Update("old"), "ring", "b")).Plan.Revision(), 3)
		expect.Contains(t, p.Files(), "# Ask before you change this.")
		expect.Equal(t, "the stages", len(p.Review(p.Delete("old")).Plan.LaterStages), stages)
	}, "hive")
}

func TestOptionsThatDifferOnlyInTheirLocksAreNotGuessed(t *testing.T) {
	onBothTargets(t, func(t *testing.T, p *Portal, target string) {
		p.WriteGoldenPath(golden, ", labels: {env: dev}", "", "labels: {env: prod}, values: {controlPlane: {replicas: 3}}, ", "", ", objects: [backup.yaml]", "")
		empty := p.Backup()
		p.Apply(choose(goldenDraft(p, "c1", target), "stage", "prod"))
		p.Restore(empty)
		draft := recoveryOf(recoverable(t, p)[0])
		expect.Refused(t, expect.Err(p.TrySubmit(draft)), cluster.Invalid, "stage=dev or golden size=small stage=prod")
		expect.Equal(t, "the named option", p.Apply(choose(draft, "stage", "prod")).Spec.Choices["stage"], "prod")
	})
}

func TestAnOptionIsNotInferredWithoutItsSharedAddOn(t *testing.T) {
	onBothTargets(t, func(t *testing.T, p *Portal, target string) {
		p.WriteGoldenPath(golden, "objects: [addons.yaml]\n", "", "${CLUSTER_NAME}-cni", "cni", ", labels: {env: dev}", "",
			"labels: {env: prod}, values: {controlPlane: {replicas: 3}}, locked: [version], objects: [backup.yaml]", "objects: [addons.yaml]")
		empty := p.Backup()
		for _, stage := range []string{"dev", "prod"} {
			p.Apply(choose(goldenDraft(p, stage, target), "stage", stage))
			p.Restore(empty)
			named := recoveryOf(recoverable(t, p)[len(recoverable(t, p))-1])
			expect.Equal(t, "the option", p.Review(named).Spec.Choices["stage"], stage)
		}
	})
}

func TestAnAdoptedRangeFromOutsideThePoolsStaysLocked(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		found := discover(t, p, withPods(p.Create("old", hub), "172.16.0.0/18"))
		addPools(p, 0, "v4")
		p.Configure(func(_ *config.Config, org *config.Org) {
			org.Presets = []config.ValuesLayer{{Templates: []string{"capi-starter"}, Locked: []cluster.Path{"clusterNetwork"}}}
		})
		expect.Refused(t, expect.Err(p.TrySubmit(adoptionOf(found))), cluster.Invalid, "locked")
	})
}
