package policy

import (
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
)

// ApproverRule is an org's rule that names its own approvers, and whether an actor is among them.
type ApproverRule struct {
	Org, Rule  string
	IsApprover bool
}

// addApproverRules reports whether the actor holds any in the org.
func (a *Actor) addApproverRules(org config.Org) (holdsAny bool) {
	for _, rule := range org.Rules {
		if len(rule.Approvers) > 0 {
			held := a.PlatformAdmin || inAny(a.User, rule.Approvers)
			a.ApproverRules, holdsAny = append(a.ApproverRules, ApproverRule{org.Name, rule.Name, held}), holdsAny || held
		}
	}
	return holdsAny
}

// MayReject returns nil if the actor may reject the request or ask for changes: as an admin, or as an approver that its rule names.
func (a Actor) MayReject(r cluster.Request) error {
	if slices.Contains(a.ApproverRules, ApproverRule{Org: r.Spec.Org, Rule: r.Rule, IsApprover: true}) {
		return nil
	}
	return a.MayApprove(r.Spec.Org)
}

// HasInbox reports whether any request could wait for the actor's approval.
func (a Actor) HasInbox() bool {
	for _, rule := range a.ApproverRules {
		if rule.IsApprover {
			return true
		}
	}
	return len(a.ApprovesIn()) > 0
}

// SystemActor returns the actor for requests that Slipway makes by itself in an org, such as the deletion of an expired cluster.
func SystemActor(org string) Actor {
	return Actor{User: cluster.User{Person: cluster.Slipway}, Memberships: []Membership{{Org: org, CanRequest: true}}}
}
