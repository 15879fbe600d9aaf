package request_test

import (
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/internal/usecasetest"
)

const golden = usecasetest.GoldenPath

func choose(draft request.Draft, choice, option string) request.Draft {
	draft.Spec.Choices = cluster.WithChoices(draft.Spec.Choices, map[string]string{choice: option})
	return draft
}

func goldenDraft(p *Portal, name, target string, edits ...string) request.Draft {
	return withTemplate(p.Create(name, target, edits...), golden)
}

func configMap(name string) cluster.Ref {
	return cluster.Ref{Kind: "ConfigMap", Namespace: usecasetest.Namespace, Name: name}
}

func TestWhatIsNotExposedIsClosedByEveryRoute(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.WriteGoldenPath(golden)
		pool := func(more string) string { return workers("2") + more }
		for values, want := range map[string]string{
			"controlPlane: {replicas: 3}":         "controlPlane.replicas: is closed",
			"variables: {alwaysPullImages: true}": "variables.alwaysPullImages: is closed",
			"version: v1.32.9":                    "must be one of: v1.34.1, v1.33.5",
			workers("13"):                         "must be a number from 1 to 12",
			"workers: null":                       "is closed",
			pool("    - {name: more, class: general, replicas: 1}\n"):                       "is closed",
			pool("      variables: {overrides: [{name: alwaysPullImages, value: true}]}\n"): "is closed",
		} {
			expect.Refused(t, expect.Err(p.TrySubmit(withValues(goldenDraft(p, "c1", hub), values))), cluster.Invalid, want)
		}
		expect.Refused(t, expect.Err(p.TrySubmit(withLabel(goldenDraft(p, "c1", hub), "cni", "none"))), cluster.Invalid, "set by the template")
		expect.Refused(t, expect.Err(p.TrySubmit(choose(goldenDraft(p, "c1", hub), "size", "huge"))), cluster.Invalid, "small, large")

		p.Apply(goldenDraft(p, "c1", hub, "workers.machineDeployments[0].replicas=12", "controlPlane.replicas=1"))
		actions, err := p.Requests.ClusterActions(t.Context(), p.As(dev), acme, "c1")
		expect.NoError(t, err)
		expect.Refused(t, expect.Err(actions.Action("add-pool")), cluster.NotFound)
		scale, err := actions.Action("scale")
		expect.NoError(t, err)
		expect.Equal(t, "questions of Scale", len(scale.Questions), 1)

		p.EditOnHub(p.Ref("c1", "Cluster"), liveControlPlane, int64(3))
		expect.Refused(t, expect.Err(p.TrySubmit(driftDraft(t, p, "c1", request.AcceptDrift))), cluster.Invalid, "is closed")
	})
}

func TestAnOptionBringsAndTakesItsValuesLabelsLocksAndAddOns(t *testing.T) {
	onBothTargets(t, func(t *testing.T, p *Portal, target string) {
		p.WriteGoldenPath(golden)
		p.SetRules(production)
		p.Apply(goldenDraft(p, "c1", target))
		main := p.Ref("c1", "Cluster")
		expect.Equal(t, "the add-on's data", p.Live(configMap("c1-cni"), "data.in"), any(usecasetest.Namespace))
		expect.Contains(t, p.Live(main, "metadata"), "cni:cilium", "env:dev", "example.com/owner:platform")

		r := p.Apply(choose(p.Update("c1"), "stage", "prod"))
		expect.Equal(t, "rule", r.Rule, "production")
		expect.Contains(t, r.Plan.Changes, "stage: dev -> prod", "c1-backup: added")
		expect.Equal(t, "control plane", p.Live(main, liveControlPlane), any(int64(3)))
		expect.Refused(t, expect.Err(p.TrySubmit(p.Update("c1", "version=v1.34.1"))), cluster.Invalid, "locked")

		detail, err := p.Fleet.Cluster(t.Context(), p.As(viewer), acme, "c1")
		expect.NoError(t, err)
		drift, err := p.Fleet.Drift(t.Context(), p.As(viewer), acme, "c1")
		expect.NoError(t, err)
		addOns := p.Fleet.AddOns(t.Context(), detail, drift)
		expect.Equal(t, "the second add-on", addOns[1].Name+" "+addOns[1].State, "c1-backup On the hub")

		p.Apply(choose(p.Update("c1"), "stage", "dev"))
		expect.Equal(t, "the backup is there", p.Hub.Get(configMap("c1-backup")) != nil, false)
		p.Apply(p.Delete("c1"))
		expect.Equal(t, "the add-on is there", p.Hub.Get(configMap("c1-cni")) != nil, false)
	})
}

func TestADeprecatedTemplateTakesNoOrdersAndLeadsToItsSuccessor(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.WriteGoldenPath(golden)
		p.WriteGoldenPath("next", "cilium", "calico")
		p.Apply(goldenDraft(p, "c1", hub))
		pending := p.Submit(goldenDraft(p, "c2", hub))
		p.WriteGoldenPath(golden, "driver: capi", "driver: capi\ndeprecated: {message: Ends in June, successor: next}")

		expect.Refused(t, expect.Err(p.TrySubmit(goldenDraft(p, "c3", hub))), cluster.Conflict, "Ends in June", "successor is next")
		expect.Refused(t, expect.Err(p.TryApprove(pending, admin)), cluster.Conflict, "deprecated")
		p.Apply(p.Update("c1", "version=v1.34.1"))
		expect.Contains(t, p.Apply(withTemplate(p.Update("c1"), "next")).Plan.Changes, "template: golden -> next")
		expect.Contains(t, p.Live(p.Ref("c1", "Cluster"), "metadata.labels"), "cni:calico")
	})
}

func TestTheImpactOfATemplateIsWhatRefreshingThenDoes(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.WriteGoldenPath(golden)
		p.Apply(goldenDraft(p, "changes", git))
		p.Apply(choose(goldenDraft(p, "invalid", hub, "version=v1.34.1"), "size", "large"))
		p.Apply(choose(goldenDraft(p, "same", hub), "stage", "prod"))
		withdraw(t, p, p.Submit(p.Update("changes", "version=v1.34.1")))
		changes := []string{"labels: {env: dev}", "labels: {env: test}", "name: large", "name: big"}
		p.WriteGoldenPath("draft", changes...)
		unpublished, err := p.Requests.Template(t.Context(), p.As(admin), acme, "draft")
		expect.NoError(t, err)
		unpublished.Name, unpublished.Title = golden, golden

		expect.Refused(t, expect.Err(p.Requests.TemplateImpact(t.Context(), p.As(dev), unpublished.Template)), cluster.Forbidden)
		others, err := p.Requests.TemplateImpact(t.Context(), p.As(outsider), unpublished.Template)
		expect.NoError(t, err)
		expect.Equal(t, "clusters that another org's admin sees", len(others), 0)
		impacts, err := p.Requests.TemplateImpact(t.Context(), p.As(admin), unpublished.Template)
		expect.NoError(t, err)
		expect.Contains(t, impacts[0].Diff, "+    env: test")
		expect.Contains(t, impacts[1].Problems, "must be one of: small, big")
		expect.Equal(t, "the third's diff", impacts[2].Diff, "")

		p.WriteGoldenPath(golden, changes...)
		published, err := p.Requests.Template(t.Context(), p.As(viewer), acme, golden)
		expect.NoError(t, err)
		expect.Equal(t, "clusters that are behind", len(published.Behind), 3)
		for _, impact := range impacts[:2] {
			draft := p.Update(impact.Cluster)
			draft.RefreshTemplate = true
			preview := p.Review(draft)
			expect.Equal(t, "problems", preview.Problems.Where(cluster.Problem.Blocks), impact.Problems)
			if len(impact.Problems) == 0 {
				expect.Equal(t, "diff", request.Diff(preview.Previous, p.Apply(draft).Plan), impact.Diff)
			}
		}
	})
}

func TestABudgetCountsOpenRequestsAndRefusesWhatHasNoPrice(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.WriteGoldenPath(golden)
		p.Apply(p.Create("old", hub))
		p.Configure(func(_ *config.Config, org *config.Org) { org.Quota.Budget = new(400) })
		p.Apply(goldenDraft(p, "c1", hub))
		larger := p.Submit(choose(p.Update("c1"), "size", "large"))
		expect.Equal(t, "change", p.Detail(larger, admin).Cost.Difference(), "+260 EUR")

		expect.Refused(t, expect.Err(p.TrySubmit(goldenDraft(p, "c2", hub, "workers.machineDeployments[0].replicas=3"))),
			cluster.Conflict, "from 350 to 420 EUR a month")
		withdraw(t, p, larger)
		p.Submit(goldenDraft(p, "c2", hub, "workers.machineDeployments[0].replicas=3"))
		total, err := p.Requests.OrgCost(t.Context(), p.As(viewer), acme)
		expect.NoError(t, err)
		expect.Equal(t, "the org's cost", total.String(), "at least 90 EUR")

		expect.Refused(t, expect.Err(p.TrySubmit(p.Create("c3", hub))), cluster.Conflict, "no price for the control plane's machines")
		expect.Refused(t, expect.Err(p.TrySubmit(p.Update("old", "controlPlane.replicas=3"))), cluster.Conflict, "no price")
		p.Submit(withValues(p.Update("old"), workers("3")))
	})
}

func TestNoOrgLoosensATopLevelRule(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.WriteGoldenPath(golden)
		p.Configure(func(cfg *config.Config, org *config.Org) {
			cfg.Rules = []config.ApprovalRule{
				{Name: "costly", When: "cost - oldCost > 200.0", Approvals: new(1), Approvers: []string{"sre"}},
				{Name: "no-way-back", When: `oldChoices.?stage.orValue("") == "prod" && choices.stage != "prod"`, Refuse: "Production stays."},
				{Name: "night", When: `now.getHours("Asia/Tokyo") == 9 && !("sre" in requester.groups) && has(oldValues.version) && values.version != oldValues.version`, Refuse: "Not now."},
			}
			org.Rules = []config.ApprovalRule{{Name: "free", When: "true", Approvals: new(0)}}
		})
		p.Apply(choose(goldenDraft(p, "c1", hub), "stage", "prod"))
		p.Apply(goldenDraft(p, "c2", hub))
		expect.Refused(t, expect.Err(p.TrySubmit(choose(p.Update("c1"), "stage", "dev"))), cluster.Invalid, "Production stays")
		expect.Refused(t, expect.Err(p.TrySubmit(p.Update("c2", "version=v1.34.1"))), cluster.Invalid, "Not now")

		r := p.Submit(choose(p.Update("c2"), "size", "large"))
		expect.State(t, r, cluster.Pending)
		expect.Refused(t, expect.Err(p.TryApprove(r, admin)), cluster.Forbidden)
		expect.State(t, p.Approve(r, sre), cluster.Approved)
	})
}

func TestClustersOfAnEarlierReleaseGetTheirLabelsAndPrices(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.WriteGoldenPath(golden)
		p.Apply(goldenDraft(p, "c1", hub))
		p.Exec(`UPDATE clusters SET profile = '{}'; UPDATE requests SET plan = json_remove(plan, '$.labels'); INSERT INTO recounts SELECT id FROM clusters`)
		expect.NoError(t, p.Requests.RecountQuotaUsage(t.Context()))
		withdraw(t, p, p.Submit(choose(p.Update("c1"), "size", "large")))
		detail, err := p.Fleet.Cluster(t.Context(), p.As(viewer), acme, "c1")
		expect.NoError(t, err)
		expect.Equal(t, "labels", detail.Labels, map[string]string{"cni": "cilium", "env": "dev"})
		expect.Equal(t, "cost", detail.Cost.String(), "50 EUR")
	})
}

func TestPresetsOptionsAndBoundsDoNotUndoEachOther(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.WriteGoldenPath(golden, "expose:\n", "expose:\n  - {path: workers}\n")
		p.Apply(choose(goldenDraft(p, "c1", hub, "workers.machineDeployments[0].replicas=1"), "stage", "prod"))
		expect.Refused(t, expect.Err(p.TrySubmit(p.Update("c1", "workers.machineDeployments[0].replicas=500"))), cluster.Invalid, "from 1 to 12")
		larger := choose(p.Update("c1"), "size", "large")
		expect.Contains(t, p.Review(larger).Problems, "does not follow the option")
		larger.FollowsChoices = true
		expect.Contains(t, p.Review(larger).Plan.Changes, "1 -> 6 nodes")

		p.WriteGoldenPath(golden, "name: prod", "name: production")
		expect.Refused(t, expect.Err(p.TrySubmit(p.Update("c1", "controlPlane.replicas=1"))), cluster.Invalid, "is closed")

		p.Configure(func(_ *config.Config, org *config.Org) {
			presets := map[string]any{"variables": map[string]any{"alwaysPullImages": true}, "controlPlane": map[string]any{"replicas": 1}}
			org.Presets = []config.ValuesLayer{{Templates: []string{golden}, Values: presets}}
		})
		for _, undo := range []string{"variables.alwaysPullImages=false", "variables.alwaysPullImages=null"} {
			expect.Refused(t, expect.Err(p.TrySubmit(goldenDraft(p, "c2", hub, undo))), cluster.Invalid, "is closed")
		}
		expect.Refused(t, expect.Err(p.TrySubmit(choose(goldenDraft(p, "c2", hub), "stage", "production"))), cluster.Invalid, "presets")
		p.Submit(goldenDraft(p, "c2", hub))
	})
}

func TestAnOldSnapshotDoesNotPutASharedAddOnBack(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.WriteGoldenPath(golden, "${CLUSTER_NAME}-cni", "cni")
		p.Apply(goldenDraft(p, "c1", hub))
		p.WriteGoldenPath(golden, "${CLUSTER_NAME}-cni", "cni", "data: {in:", "data: {newer:")
		update := p.Update("c1", "version=v1.34.1")
		expect.Refused(t, expect.Err(p.TrySubmit(update)), cluster.Invalid, "newer ConfigMap/cni")
		update.RefreshTemplate = true
		p.Apply(update)
	})
}
