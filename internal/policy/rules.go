package policy

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/policy/condition"
)

// requiredApprovals returns what the request needs. Its error is the reason for a refusal.
// An update that brings the cluster's end forward must meet the rules for a delete too, as that will ask nobody.
func (a admission) requiredApprovals() (Requirements, error) {
	org, plan, effect := a.org, a.plan, a.Effect
	facts := condition.Facts{
		Kind: plan.Operation, Spec: a.Request.Spec, Labels: effect.After.Labels,
		Clusters: effect.After.Shape.Clusters(), Nodes: effect.After.Shape.Nodes(),
		Lifetime: plan.Lifetime, Destructive: effect.Destructive(), Extension: effect.Extension,
		Now: a.Now, Requester: a.Requester.User, OldValues: effect.Approved.Values, OldChoices: a.OldChoices,
		Cost: a.Config.Prices.Of(effect.After.Shape, a.Request.Spec.Template, a.Template.Driver).Ceiling(),
	}
	if plan.BaseRevision > 0 {
		facts.OldCost = a.verdict.Cost.Before.Ceiling()
	}
	if len(plan.Uncounted) > 0 {
		facts.Nodes = max(facts.Nodes, cluster.UnlimitedNodes)
		facts.Cost = math.Inf(1)
	}
	needs, err := requireOfEachView(org, facts, effect, plan.Operation == cluster.Delete)
	if err != nil {
		return nil, err
	}
	if plan.Operation == cluster.Update && plan.Lifetime.EndsSoonerThan(a.Cluster.Expiry.Lifetime()) {
		facts.Kind = cluster.Delete
		toDelete, err := requireOfEachView(org, facts, effect, false)
		if err != nil {
			return nil, err
		}
		needs = append(needs, toDelete...)
	}
	return needs.normalised(), nil
}

// requireOfEachView applies the rules to the values as each group of machines has them,
// and to the old labels both as they were approved and as they are on the hub. A request that deletes has no others.
func requireOfEachView(org config.Org, facts condition.Facts, effect cluster.Effect, deletes bool) (needs Requirements, err error) {
	views := []map[string]any{effect.After.Values}
	for _, group := range effect.After.Groups {
		views = append(views, group.Values)
	}
	oldLabels := []map[string]string{effect.Approved.Labels}
	if !maps.Equal(effect.Approved.Labels, effect.Before.Labels) {
		oldLabels = append(oldLabels, effect.Before.Labels)
	}
	var everywhere Requirements
	for _, facts.Values = range views {
		for _, facts.OldLabels = range oldLabels {
			if deletes {
				facts.Labels = facts.OldLabels
			}
			ofOrg, ofAll, err := matchingRules(org, facts)
			if err != nil {
				return nil, err
			}
			needs, everywhere = append(needs, ofOrg), append(everywhere, ofAll...)
		}
	}
	// The org's own number is only for requests that no rule asks as much of.
	named := slices.DeleteFunc(slices.Clone(needs), func(need Requirement) bool { return need.Rule.Name == "" })
	if len(named) > 0 && named.Approvals() >= *org.Approvals {
		needs = named
	}
	return append(needs, everywhere...), nil
}

// matchingRules returns what the first of the org's own rules that matches asks, and what each matching top-level rule does.
func matchingRules(org config.Org, facts condition.Facts) (ofOrg Requirement, ofAll Requirements, err error) {
	// The top-level rules come first.
	for _, rule := range org.Rules {
		switch holds, err := condition.Evaluate(rule.When, facts); {
		case err != nil:
			return ofOrg, nil, fmt.Errorf("rule %s could not be applied to this request (%w), and so refuses it: tell an operator",
				rule.Name, err)
		case !holds:
		case rule.Approvals == nil:
			return ofOrg, nil, fmt.Errorf("rule %s refuses this request: %s", rule.Name, rule.Refuse)
		case rule.TopLevel:
			ofAll = append(ofAll, Requirement{Rule: rule, Approvals: *rule.Approvals})
		default:
			return Requirement{Rule: rule, Approvals: *rule.Approvals}, ofAll, nil
		}
	}
	return Requirement{Approvals: *org.Approvals}, ofAll, nil
}
