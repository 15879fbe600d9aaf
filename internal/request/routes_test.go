package request_test

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/internal/values"
)

// A change is one way to type an effect into a draft.
type change func(request.Draft) request.Draft

func set(edits ...string) change {
	return func(draft request.Draft) request.Draft {
		draft.Set = edits
		return draft
	}
}

func setOption(edit string) change {
	return func(draft request.Draft) request.Draft {
		draft.SetOptions = []string{edit}
		return draft
	}
}

func prodLabel(draft request.Draft) request.Draft { return withLabel(draft, "env", "prod") }

// A route leads to a draft with the effect of a change, for a cluster of the given name.
type route func(t *testing.T, p *Portal, name string, typed change) request.Draft

var routes = map[string]route{
	"create": func(_ *testing.T, p *Portal, name string, typed change) request.Draft {
		return typed(p.Create(name, hub))
	},
	"update": func(_ *testing.T, p *Portal, name string, typed change) request.Draft {
		p.Apply(p.Create(name, hub))
		return typed(p.Update(name))
	},
	"pasted manifests": func(_ *testing.T, p *Portal, name string, typed change) request.Draft {
		draft := withValues(p.Create(name, hub), "")
		draft.Sources = []values.Source{{Name: "pasted", Bytes: []byte(unmarked(p, typed(p.Create(name, hub))))}}
		return draft
	},
	"drift": func(t *testing.T, p *Portal, name string, typed change) request.Draft {
		changed := p.Review(typed(p.Create(name, hub))).Plan
		p.Apply(p.Create(name, hub))
		p.Hub.Apply("kubectl", changed.Manifests())
		p.Tick()
		draft, err := p.Requests.DraftOfDrift(t.Context(), p.As(dev), acme, name, request.AcceptDrift)
		if cluster.CodeOf(err) == cluster.Conflict {
			// What cannot be accepted stays on the hub through any other change, and counts for that.
			return withLifetime(p.Update(name), "30d")
		}
		expect.NoError(t, err)
		return draft
	},
	"hand edit": func(t *testing.T, p *Portal, name string, typed change) request.Draft {
		files := map[string]string{}
		for _, file := range p.Review(typed(p.Create(name, git))).Plan.Files {
			files[file.Path] = file.Content
		}
		p.Apply(p.Create(name, git))
		p.Commit(files)
		return handEditDraft(t, p, name)
	},
	"adoption": func(t *testing.T, p *Portal, name string, typed change) request.Draft {
		return adoptionOf(discover(t, p, typed(p.Create(name, hub))))
	},
	"adoption from Git": func(t *testing.T, p *Portal, name string, typed change) request.Draft {
		draft := typed(p.Create(name, hub))
		file := path.Join("clusters", acme, name+".yaml")
		p.Commit(map[string]string{file: unmarked(p, draft)})
		discover(t, p, draft)
		return request.DraftOfAdoption(cluster.Spec{Org: acme, Target: git}, file, "")
	},
}

func TestOneEffectGetsOneVerdictByEveryRoute(t *testing.T) {
	t.Parallel()
	large := config.ApprovalRule{Name: "large", When: "nodes > 15", Approvals: new(2)}
	staging := config.ApprovalRule{Name: "staging", When: `values.variables.environment == "staging"`, Approvals: new(2)}
	grouped := config.ApprovalRule{Name: "grouped", When: `labels.?clusterGroup.orValue("") == "region-one"`, Approvals: new(2)}
	const override = "{overrides: [{name: environment, value: staging}]}"
	cases := []struct {
		driver, input string
		rule          config.ApprovalRule
		typed         change
		// fixed is set if the back end cannot change this in a cluster that exists.
		fixed bool
	}{
		{driver: "capi", input: "labels", rule: production, typed: prodLabel},
		{driver: "capi", input: "values", rule: large, typed: func(d request.Draft) request.Draft { return withValues(d, workers("20")) }},
		{driver: "capi", input: "variables", rule: staging, typed: set("variables.environment=staging")},
		{driver: "capi", input: "overrides", rule: staging, typed: func(d request.Draft) request.Draft {
			return withValues(d, workers("2")+"      variables: "+override+"\n")
		}},
		{driver: "giantswarm", input: "labels", rule: production, typed: prodLabel},
		{driver: "giantswarm", input: "labels in the values", rule: production, typed: set("global.metadata.labels.env=prod")},
		{driver: "giantswarm", input: "values", rule: large, typed: set("global.nodePools.general.maxSize=20")},
		{driver: "k0rdent", input: "labels", rule: production, typed: prodLabel},
		{driver: "k0rdent", input: "labels in the values", rule: production, typed: set("clusterLabels.env=prod")},
		{driver: "k0rdent", input: "values", rule: large, typed: set("workersNumber=20")},
		{driver: "rosa", input: "labels", rule: production, typed: prodLabel},
		{driver: "rosa", input: "values", rule: large, typed: set("machinePools.general.replicas=20")},
		{driver: "hive", input: "labels", rule: production, typed: prodLabel},
		{driver: "hive", input: "values", rule: large, typed: set("workers.count=20")},
		{driver: "hive", input: "options", rule: grouped, typed: setOption("group=region-one"), fixed: true},
	}
	for _, c := range cases {
		t.Run(c.driver+" "+c.input, func(t *testing.T) {
			run(t, func(t *testing.T, p *Portal) {
				p.SetRules(c.rule)
				expect.Equal(t, "the rule without the change", p.Review(p.Create("plain", hub)).Needs.RuleName(), "")
				for i, title := range slices.Sorted(maps.Keys(routes)) {
					changes := title == "update" || title == "drift" || title == "hand edit"
					// Hive's files hold a Secret, which an adoption from Git takes only encrypted.
					if c.fixed && changes || c.driver == "hive" && title == "adoption from Git" {
						continue
					}
					r, err := p.TrySubmit(routes[title](t, p, fmt.Sprint("c", i), c.typed))
					if err != nil || r.Rule != c.rule.Name || r.ApprovalsNeeded != 2 {
						t.Errorf("%s: rule %q with %d approvals: %s", title, r.Rule, r.ApprovalsNeeded, expect.Explain(err))
					}
				}
			}, c.driver)
		})
	}
}

func TestValuesThatNoGuardCanSeeAreRefusedWhereThereIsAGuard(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		draft := p.Create("c1", hub)
		draft.Spec.Options = "extraConfigs: [{kind: configMap, name: more-nodes}]"
		expect.Equal(t, "blocked with no guard", p.Review(draft).Problems.HasBlocker(), false)
		p.SetRules(production)
		expect.Refused(t, expect.Err(p.TrySubmit(draft)), cluster.Invalid, "extraConfigs", "sharedConfigs")
	}, "giantswarm")
}
