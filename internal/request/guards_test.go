package request_test

import (
	"net/netip"
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/hub/hubtest"
)

func TestALockHoldsForOverridesToo(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		lock(p, "capi-starter", "variables.environment")
		override := func(value string) string {
			return "variables: {overrides: [{name: environment, value: " + value + "}]}"
		}
		pool := func(value string) string { return workers("2") + "      " + override(value) + "\n" }

		for _, values := range []string{pool("production"), "controlPlane:\n  " + override("production")} {
			_, err := p.TrySubmit(withValues(p.Create("c1", hub), values))
			expect.Refused(t, err, cluster.Invalid, "overrides variables.environment, which is locked")
		}
		p.Submit(withValues(p.Create("c1", hub), pool("development")))
	})
}

func TestRulesAndReservedLabelsSeeLabelsInTheValues(t *testing.T) {
	t.Parallel()
	for driver, path := range map[string]string{"giantswarm": "global.metadata.labels", "k0rdent": "clusterLabels"} {
		t.Run(driver, func(t *testing.T) {
			run(t, func(t *testing.T, p *Portal) {
				p.Configure(func(cfg *config.Config, org *config.Org) {
					cfg.ReservedLabels, org.Rules = []string{"billing"}, []config.ApprovalRule{production}
				})
				expect.Equal(t, "rule", p.Submit(p.Create("c1", hub, path+".env=prod")).Rule, "production")
				expect.Equal(t, "rule", p.Submit(p.Create("c2", hub, path+".env=test")).Rule, "")
				_, err := p.TrySubmit(p.Create("c3", hub, path+".billing=free"))
				expect.Refused(t, err, cluster.Invalid, "billing", "reserved")
			}, driver)
		})
	}
}

func TestAKarpenterPoolCountsTheMostThatItsLimitsAllow(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		copyTemplate(t, p, "giantswarm-starter", "open", map[string]string{
			"values.schema.json": `{"properties": {"global": {"properties": {"release": {"properties": {"version": {"type": "string"}}}}}}}`,
			"template.yaml":      "driver: giantswarm\nsettings: {chart: cluster-aws, version: 7.7.3, releases: [34.5.0]}\n",
		})
		limitNodes(p, 20)
		submit := func(limits string) (cluster.Request, error) {
			values := "global:\n  release: {version: 34.5.0}\n  nodePools:\n    elastic: {type: karpenter, limits: " + limits + "}\n"
			return p.TrySubmit(withValues(withTemplate(p.Create("c1", hub), "open"), values))
		}

		expect.Refused(t, expect.Err(submit("{cpu: 50000}")), cluster.Conflict, "Over quota", "to 12503 nodes")
		expect.Refused(t, expect.Err(submit("{pods: 5}")), cluster.Conflict, "Over quota", "pool elastic has no limit")
		r, err := submit("{cpu: 40}")
		expect.NoError(t, err)
		expect.Equal(t, "nodes", r.Plan.Shape.Nodes(), 13)
	}, "giantswarm")
}

func TestDiscoveredClustersCountAndKeepTheirRanges(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		poolPods(p, "10.0.0.0/14")
		p.Configure(func(_ *config.Config, org *config.Org) { org.Quota = config.Quota{Clusters: new(2), Nodes: new(8)} })
		p.Hub.Apply("kubectl", foreignCluster("old", "clusterNetwork: {pods: {cidrBlocks: [10.0.0.0/16]}}"))
		p.Tick()

		_, err := p.TrySubmit(withValues(p.Create("c1", hub), workers("4")))
		expect.Refused(t, err, cluster.Conflict, "from 4 to 9 nodes")
		_, err = p.TrySubmit(p.Create("c1", hub, "clusterNetwork.pods.cidrBlocks[0]=10.0.0.0/16"))
		expect.Refused(t, err, cluster.Invalid, "overlaps 10.0.0.0/16, which cluster old has")
		expect.Contains(t, p.Submit(p.Create("c1", hub)).Plan.Manifests(), "10.1.0.0/16")
		expect.Refused(t, expect.Err(p.TrySubmit(p.Create("c2", hub))), cluster.Conflict, "from 2 to 3 clusters")
	})
}

func TestAHandEditOutsideTheValuesIsJudgedToo(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(p.Create("c1", git))
		p.EditInGit("c1", "\nspec:\n", "\nspec:\n  infrastructureRef: {kind: DevCluster, name: large}\n")

		p.SetRules(destructive)
		review := p.Review(handEditDraft(t, p, "c1"))
		expect.Contains(t, destructiveChanges(review.Plan), "spec.infrastructureRef", "no place in the values")
		expect.Equal(t, "rule", review.Needs.RuleName(), "destructive")

		limitNodes(p, 100)
		_, err := p.TrySubmit(handEditDraft(t, p, "c1"))
		expect.Refused(t, err, cluster.Conflict, "Over quota", "no telling how many nodes")
	})
}

func TestAShorterLifetimeMeetsTheDeleteRuleToo(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.SetRules(
			config.ApprovalRule{Name: "deletes", When: `kind == "delete"`, Approvals: new(1), Approvers: []string{"sre"}},
			config.ApprovalRule{Name: "updates", When: `kind == "update"`, Approvals: new(1), Approvers: []string{"acme-admins"}},
		)
		p.Apply(p.Create("c1", hub))

		r := p.Approve(p.Submit(withLifetime(p.Update("c1"), "1h")), admin)
		expect.State(t, r, cluster.Pending)
		expect.Refused(t, expect.Err(p.TryApprove(r, admin2)), cluster.Forbidden, "rule deletes")
		expect.State(t, p.Finish(p.Approve(r, sre)), cluster.Delivered)
		expect.Equal(t, "lifetime", p.Cluster("c1").Expiry.Lifetime(), cluster.Duration(time.Hour))

		longer := p.Approve(p.Submit(withLifetime(p.Update("c1"), "2h")), admin)
		expect.State(t, longer, cluster.Approved)
	})
}

func TestAMisspeltPathNamesTheNearestRealOne(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		for _, preset := range []config.ValuesLayer{
			{Locked: []cluster.Path{"variables.enviroment"}},
			{Values: map[string]any{"variables": map[string]any{"enviroment": "staging"}}},
		} {
			preset.Templates = []string{"capi-starter"}
			err := p.TryConfigure(func(_ *config.Config, org *config.Org) { org.Presets = []config.ValuesLayer{preset} })
			expect.Contains(t, err, "variables.enviroment", "variables.environment")
		}

		copyTemplate(t, p, "capi-starter", "a", map[string]string{"template.yaml": "driver: capi\nlocked: [verison]\n"})
		copyTemplate(t, p, "capi-starter", "b", map[string]string{"template.yaml": "driver: capi\nform: {featured: [verison]}\n"})
		p.Configure(func(_ *config.Config, org *config.Org) { org.Presets = nil })
		broken := p.Requests.BrokenTemplates(p.As("platform-admin"))
		expect.Equal(t, "broken templates", len(broken), 2)
		for _, template := range broken {
			expect.Contains(t, template.Err, "verison", "version")
		}
	})
}

func TestAMisspeltLockOnAHubsTemplateRefusesRequests(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		lock(p, "main.*", "variables.enviroment")
		_, err := p.TrySubmit(withTemplate(p.Create("c1", hub, "version=v1.34.1"), sharedClass(t, p)))
		expect.Refused(t, err, cluster.Invalid, "variables.enviroment")
	})
}

func poolPods(p *Portal, prefix string) {
	p.Configure(func(cfg *config.Config, org *config.Org) {
		cfg.AddressPools = []config.AddressPool{{Name: "pods", Range: netip.MustParsePrefix(prefix), PrefixLength: 16}}
		org.Networks = []config.Network{{Name: "pods", Templates: []string{"*"}, Pools: []string{"pods"}}}
	})
}

func TestARangeThatIsTakenDuringTheSubmissionIsReplaced(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		poolPods(p, "10.0.0.0/15")
		p.Hub.Intercept(func(hubtest.Call) error {
			p.Hub.Intercept(nil)
			expect.Contains(t, p.Submit(p.Create("quick", hub)).Plan.Manifests(), "10.0.0.0/16")
			return nil
		})
		slow := p.Submit(p.Create("slow", hub))
		expect.Contains(t, slow.Plan.Manifests(), "10.1.0.0/16")
		expect.Refused(t, expect.Err(p.TrySubmit(p.Create("late", hub))), cluster.Conflict, "no free /16")

		edit, err := p.Requests.DraftOfRequest(t.Context(), p.As(dev), acme, slow.ID)
		expect.NoError(t, err)
		expect.Contains(t, p.Submit(prodLabel(edit)).Plan.Manifests(), "10.1.0.0/16")
	})
}

func TestNodesThatAnOlderSlipwayCountedAreCountedAgain(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		limitNodes(p, 100)
		p.Apply(withValues(p.Create("c1", hub), workers("4")))
		p.Submit(withValues(p.Create("c2", hub), workers("9")))
		p.Exec(`UPDATE clusters SET held_nodes = 0; INSERT INTO recounts SELECT id FROM clusters`)

		expect.NoError(t, p.Requests.RecountQuotaUsage(t.Context()))
		meters, err := p.Requests.Quota(t.Context(), p.As(dev), acme)
		expect.NoError(t, err)
		expect.Equal(t, "nodes", meters[0].Used, 15)
	})
}

func TestRulesSeeAClassesDefaults(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.SetRules(config.ApprovalRule{Name: "development", When: `values.variables.environment == "development"`, Approvals: new(2)})
		expect.Equal(t, "rule", p.Review(p.Create("c1", hub)).Needs.RuleName(), "development")
	})
}
