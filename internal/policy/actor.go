// Package policy decides who may do what: roles, approval rules, quotas, lifetimes and address pools. It does no I/O.
package policy

import (
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
)

// Membership is what a user may do in one org. Any membership may see all of the org.
type Membership struct {
	Org   string
	Title string
	// Role is for display.
	Role       string
	CanRequest bool
	CanApprove bool
}

// Actor is a user with the rights that their groups give today.
type Actor struct {
	cluster.User
	PlatformAdmin bool
	// Memberships follow the order of the config file.
	Memberships   []Membership
	ApproverRules []ApproverRule
}

// ActorFor works out a user's rights. It is cheap, so that it can be done on every request.
func ActorFor(cfg *config.Config, user cluster.User) Actor {
	if user.IsPipeline() {
		return pipelineActor(cfg, user)
	}
	actor := Actor{User: user, PlatformAdmin: inAny(user, cfg.PlatformAdmins)}
	for _, org := range cfg.Orgs {
		membership := Membership{Org: org.Name, Title: org.Title, CanApprove: actor.PlatformAdmin}
		approver := actor.addApproverRules(org)
		switch {
		case inAny(user, org.Groups.Admin):
			membership.Role, membership.CanRequest, membership.CanApprove = "admin", true, true
		case inAny(user, org.Groups.Member):
			membership.Role, membership.CanRequest = "member", true
		case actor.PlatformAdmin:
			membership.Role = "platform admin"
		case approver:
			membership.Role = "reviewer"
		case inAny(user, org.Groups.Viewer):
			membership.Role = "viewer"
		default:
			continue
		}
		actor.Memberships = append(actor.Memberships, membership)
	}
	return actor
}

// inAny ignores one leading slash, which Keycloak puts on group paths. No group can pass for a named user,
// and a pipeline is in none.
func inAny(user cluster.User, groups []string) bool {
	return !user.IsPipeline() && slices.ContainsFunc(groups, func(group string) bool {
		if named, ok := strings.CutPrefix(group, config.SubjectPrefix); ok {
			_, subject := user.Identity()
			return subject != "" && subject == named
		}
		if named, ok := strings.CutPrefix(group, config.EmailPrefix); ok {
			// Comparing lengths keeps out look-alikes that fold to ASCII, such as the Kelvin sign.
			return user.EmailVerified && len(user.Email) == len(named) && strings.EqualFold(user.Email, named)
		}
		group = strings.TrimPrefix(group, "/")
		return group != "" && (slices.Contains(user.Groups, group) || slices.Contains(user.Groups, "/"+group))
	})
}

// MembershipIn returns the actor's membership of an org. An org that they are not in does not exist for them.
func (a Actor) MembershipIn(org string) (Membership, error) {
	for _, membership := range a.Memberships {
		if membership.Org == org {
			return membership, nil
		}
	}
	return Membership{}, cluster.Refuse(cluster.NotFound, "There is no such org.")
}

// MayRequest returns nil if the actor may ask for changes in the org.
func (a Actor) MayRequest(org string) error {
	membership, err := a.MembershipIn(org)
	if err == nil && !membership.CanRequest {
		return cluster.Refuse(cluster.Forbidden, "Only members of %s can make requests in it. You are a %s.", membership.Title, membership.Role)
	}
	return err
}

// ForRollout returns the actor as the requester of a rollout. A platform admin may start one in any org.
func (a Actor) ForRollout() Actor {
	a.Memberships = slices.Clone(a.Memberships)
	for i := range a.Memberships {
		a.Memberships[i].CanRequest = a.Memberships[i].CanRequest || a.PlatformAdmin
	}
	return a
}

// RequestsIn returns the names of the orgs in which the actor may ask for changes.
func (a Actor) RequestsIn() []string { return a.orgs(func(m Membership) bool { return m.CanRequest }) }

// MayApprove returns nil if the actor may decide on the org's requests.
func (a Actor) MayApprove(org string) error {
	membership, err := a.MembershipIn(org)
	if err == nil && !membership.CanApprove {
		return cluster.Refuse(cluster.Forbidden, "Only admins of %s can approve or reject its requests.", membership.Title)
	}
	return err
}

// Orgs returns the names of the orgs that the actor may see.
func (a Actor) Orgs() []string { return a.orgs(func(Membership) bool { return true }) }

// ApprovesIn returns the names of the orgs in which the actor may approve.
func (a Actor) ApprovesIn() []string { return a.orgs(func(m Membership) bool { return m.CanApprove }) }

func (a Actor) orgs(keep func(Membership) bool) (names []string) {
	for _, membership := range a.Memberships {
		if keep(membership) {
			names = append(names, membership.Org)
		}
	}
	return names
}

// MayAdopt returns nil if the actor may ask to adopt a cluster in the org.
func (a Actor) MayAdopt(org string) error {
	if err := a.MayRequest(org); err != nil {
		return err
	}
	if a.MayApprove(org) != nil {
		return cluster.Refuse(cluster.Forbidden, "Only the org's admins can ask to adopt a cluster.")
	}
	return nil
}

// MayTransfer returns nil if the actor may give a cluster another owner now.
func (a Actor) MayTransfer(c cluster.Cluster) error {
	isOwner := c.OwnerID == a.ID && a.MayRequest(c.Org) == nil
	if !isOwner && a.MayApprove(c.Org) != nil {
		return cluster.Refuse(cluster.Forbidden, "Only the cluster's owner or an admin can transfer it.")
	}
	return c.CheckChangeable()
}

// OrgsToList returns the orgs that a list may draw on: the one that is named, or else all of the actor's.
func (a Actor) OrgsToList(org string) ([]string, error) {
	if org == "" {
		return a.Orgs(), nil
	}
	_, err := a.MembershipIn(org)
	return []string{org}, err
}
