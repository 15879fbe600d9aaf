package policy

import (
	"fmt"
	"maps"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/policy/condition"
)

// RequiredApprovals returns what a request needs, given its cluster's lifetime so far. Its error is the reason for a refusal.
// An update that brings the cluster's end forward must meet the rules for a delete too, as that will ask nobody.
func RequiredApprovals(org config.Org, request cluster.Request, effect cluster.Effect, lifetime cluster.Duration) (Requirements, error) {
	plan := request.Plan
	facts := condition.Facts{
		Kind: plan.Operation, Spec: request.Spec, Labels: effect.After.Labels,
		Clusters: effect.After.Shape.Clusters(), Nodes: effect.After.Shape.Nodes(),
		Lifetime: plan.Lifetime, Destructive: effect.Destructive(), Extension: effect.Extension,
	}
	if len(plan.Uncounted) > 0 {
		facts.Nodes = max(facts.Nodes, cluster.UnlimitedNodes)
	}
	needs, err := requireOfEachView(org, facts, effect, plan.Operation == cluster.Delete)
	if err != nil {
		return nil, err
	}
	if plan.Operation == cluster.Update && plan.Lifetime.EndsSoonerThan(lifetime) {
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
	for _, facts.Values = range views {
		for _, facts.OldLabels = range oldLabels {
			if deletes {
				facts.Labels = facts.OldLabels
			}
			need, err := firstRule(org, facts)
			if err != nil {
				return nil, err
			}
			needs = append(needs, need)
		}
	}
	// The org's own number is only for requests that no rule asks as much of.
	named := slices.DeleteFunc(slices.Clone(needs), func(need Requirement) bool { return need.Rule.Name == "" })
	if len(named) > 0 && named.Approvals() >= *org.Approvals {
		return named, nil
	}
	return needs, nil
}

func firstRule(org config.Org, facts condition.Facts) (Requirement, error) {
	for _, rule := range org.Rules {
		switch holds, err := condition.Evaluate(rule.When, facts); {
		case err != nil:
			return Requirement{}, fmt.Errorf("rule %s could not be applied to this request (%w), and so refuses it: tell an operator",
				rule.Name, err)
		case holds && rule.Approvals == nil:
			return Requirement{}, fmt.Errorf("rule %s refuses this request: %s", rule.Name, rule.Refuse)
		case holds:
			return Requirement{Rule: rule, Approvals: *rule.Approvals}, nil
		}
	}
	return Requirement{Approvals: *org.Approvals}, nil
}
