package policy

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/policy/condition"
)

// AccessRules returns the org's rules that hold for the actor on a cluster. A selector has to match each of the sets of labels.
func (a Actor) AccessRules(org config.Org, c cluster.Cluster, labelSets ...map[string]string) []config.AccessRule {
	membership, _ := a.MembershipIn(org.Name)
	rank := slices.Index(config.Roles, membership.Role)
	// A viewer who is also an approver goes by that name.
	if rank < 0 && inAny(a.User, org.Groups.Viewer) {
		rank = 0
	}
	return slices.DeleteFunc(slices.Clone(org.Access), func(rule config.AccessRule) bool {
		hasRole := rank >= slices.Index(config.Roles, rule.Role)
		if rule.Role == config.Owner {
			hasRole = c.OwnerID == a.ID && membership.CanRequest
		}
		selector, err := labels.Parse(rule.Selector)
		if err != nil {
			return true
		}
		misses := func(set map[string]string) bool { return !selector.Matches(labels.Set(set)) }
		return !hasRole || slices.ContainsFunc(labelSets, misses)
	})
}

// AllowsRequest reports whether one of the rules lets someone ask for this.
func AllowsRequest(rules []config.AccessRule, r cluster.AccessRequest) bool {
	return slices.ContainsFunc(rules, func(rule config.AccessRule) bool {
		return rule.ClusterRole == r.ClusterRole && r.Duration <= rule.OnRequest
	})
}

// AccessFacts is a request for access, with the cluster as the approval rules see it.
type AccessFacts struct {
	Request   cluster.AccessRequest
	Requester cluster.User
	Spec      cluster.Spec
	Cluster   cluster.PolicyFacts
	LabelSets []map[string]string
	Now       time.Time
}

// AccessRequirements returns the approvals that a request for access needs. Its error is the reason for a refusal.
// A rule can ask for more than the org's own number, but one that waives approvals for small clusters must not hand out admin rights.
func AccessRequirements(org config.Org, f AccessFacts) (Requirements, error) {
	facts := condition.Facts{
		Kind: "access", ClusterRole: f.Request.ClusterRole, Lifetime: f.Request.Duration, Requester: f.Requester, Now: f.Now,
		Spec: f.Spec, OldChoices: f.Spec.Choices, OldValues: f.Cluster.Values,
		Clusters: f.Cluster.Shape.Clusters(), Nodes: f.Cluster.Shape.Nodes(),
	}
	var needs Requirements
	for _, f.Cluster.Labels = range f.LabelSets {
		facts.Labels = f.Cluster.Labels
		more, err := requireOfEachView(org, facts, cluster.Effect{Approved: f.Cluster, Before: f.Cluster, After: f.Cluster}, false)
		if err != nil {
			return nil, err
		}
		needs = append(needs, more...)
	}
	if least := max(*org.Approvals, 1); needs.Approvals() < least {
		needs = append(needs, Requirement{Approvals: least})
	}
	return needs.normalised(), nil
}
