package policy

import (
	"fmt"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/policy/condition"
)

// Requirement is what a request needs before it is delivered.
type Requirement struct {
	// Rule is the zero value where the org's own number of approvals applies.
	Rule      config.Rule
	Approvals int
}

// Require returns what a request needs, given its cluster's lifetime so far. Its error is the reason for a refusal.
// An update that brings the cluster's end forward is held to the rules for a delete too, where those ask more.
func Require(org config.Org, facts condition.Facts, lifetime cluster.Span) (Requirement, error) {
	needs, err := firstRule(org, facts)
	if err != nil || facts.Plan.Operation != cluster.Update || !EndsSooner(facts.Plan.Lifetime, lifetime) {
		return needs, err
	}
	facts.Plan.Operation = cluster.Delete
	toDelete, err := firstRule(org, facts)
	if toDelete.Approvals > needs.Approvals {
		needs = toDelete
	}
	return needs, err
}

// EndsSooner reports a change of lifetime that amounts to a deletion which will ask nobody.
func EndsSooner(lifetime, was cluster.Span) bool { return lifetime > 0 && (was == 0 || lifetime < was) }

func firstRule(org config.Org, facts condition.Facts) (Requirement, error) {
	for _, rule := range org.Rules {
		switch holds, err := condition.Holds(rule.When, facts); {
		case err != nil:
			return Requirement{}, fmt.Errorf("rule %s could not be applied to this request (%w), and so refuses it: tell an operator", rule.Name, err)
		case holds && rule.Approvals == nil:
			return Requirement{}, fmt.Errorf("rule %s refuses this request: %s", rule.Name, rule.Refuse)
		case holds:
			return Requirement{Rule: rule, Approvals: *rule.Approvals}, nil
		}
	}
	return Requirement{Approvals: *org.Approvals}, nil
}

// RequirementOf returns what a request was found to need. Who may give it is as the org has it today.
func RequirementOf(org config.Org, r cluster.Request) Requirement {
	rule, _ := org.Rule(r.Rule)
	rule.Name = r.Rule
	return Requirement{Rule: rule, Approvals: r.ApprovalsNeeded}
}

// Approvers words who can meet the requirement.
func (r Requirement) Approvers() string {
	if len(r.Rule.Approvers) == 0 {
		return "the org's admins"
	}
	return "members of " + strings.Join(r.Rule.Approvers, " or ")
}

// Mandate says whether an actor may approve under one of the rules that name their approvers.
type Mandate struct {
	Org, Rule string
	Held      bool
}

// addMandates reports whether the actor holds any in the org.
func (a *Actor) addMandates(org config.Org) (holdsAny bool) {
	for _, rule := range org.Rules {
		if len(rule.Approvers) > 0 {
			held := a.PlatformAdmin || inAny(a.User, rule.Approvers)
			a.Mandates, holdsAny = append(a.Mandates, Mandate{org.Name, rule.Name, held}), holdsAny || held
		}
	}
	return holdsAny
}

// MayConsent returns nil if the actor's approval counts for the request.
func (a Actor) MayConsent(r cluster.Request) error {
	for _, mandate := range a.Mandates {
		switch {
		case mandate.Org != r.Spec.Org || mandate.Rule != r.Rule:
		case mandate.Held:
			return nil
		case a.MayApprove(r.Spec.Org) == nil:
			return cluster.Refuse(cluster.Forbidden, "Only the approvers that rule %s names can approve this request.", r.Rule)
		}
	}
	return a.MayApprove(r.Spec.Org)
}

// MayTurnDown returns nil if the actor may reject the request or ask for changes, as the org's admins always may.
func (a Actor) MayTurnDown(r cluster.Request) error {
	if a.MayApprove(r.Spec.Org) == nil {
		return nil
	}
	return a.MayConsent(r)
}

// HasInbox reports whether any request could wait for the actor's approval.
func (a Actor) HasInbox() bool {
	for _, mandate := range a.Mandates {
		if mandate.Held {
			return true
		}
	}
	return len(a.ApprovesIn()) > 0
}

// Slipway returns Slipway itself as an actor that may make requests in an org.
func Slipway(org string) Actor {
	return Actor{User: cluster.User{Person: cluster.Slipway}, Memberships: []Membership{{Org: org, CanRequest: true}}}
}
