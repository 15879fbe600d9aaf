package access

import (
	"context"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/store"
)

// Overview is who has access to a cluster, and what the caller can do about it.
type Overview struct {
	Cluster   cluster.Cluster
	Endpoints []cluster.Endpoint
	// Personal is false for an org with no access rules.
	Personal bool
	// ClusterRoles are the caller's. Obstacle says why they have none.
	ClusterRoles []string
	Obstacle     string
	Requestable  []config.AccessRule
	Accounts     []Account
	Revocations  []cluster.Revocation
	Requests     []Request
	CanRevoke    bool
}

// Account is a cluster.Account that says whether it still has more on the cluster than it should.
type Account struct {
	cluster.Account
	Ending bool
}

// Overview returns who has access to a cluster now.
func (s *Service) Overview(ctx context.Context, caller identity.Caller, org, name string) (Overview, error) {
	q := s.Store.Queries
	sub, err := s.subjectNamed(ctx, q, caller, org, name)
	if err != nil {
		return Overview{}, err
	}
	o := Overview{
		Cluster: sub.Cluster, Personal: len(sub.org.Access) > 0, ClusterRoles: sub.clusterRolesOf(caller.Actor),
		Revocations: sub.revocations, CanRevoke: caller.MayApprove(org) == nil,
	}
	if err := sub.mayEnter(caller.Actor); err != nil {
		o.Obstacle = err.Error()
	}
	o.Requestable = slices.DeleteFunc(sub.rulesFor(caller.Actor), func(rule config.AccessRule) bool {
		return slices.Contains(o.ClusterRoles, rule.ClusterRole)
	})
	for _, r := range sub.requests {
		judged, err := s.judge(ctx, q, caller, sub, r)
		if err != nil {
			return o, err
		}
		o.Requests = append(o.Requests, judged)
	}
	accounts, err := q.Accounts(ctx, sub.ID)
	if err != nil {
		return o, err
	}
	for _, account := range accounts {
		actor, err := s.Requests.ActorToday(ctx, q, account.User)
		if err != nil {
			return o, err
		}
		due := sub.clusterRolesOf(actor)
		if account.ExpiresAt.After(q.Now()) {
			o.Accounts = append(o.Accounts, Account{account, len(sortedSet(due, account.ClusterRoles)) > len(due)})
		}
	}
	o.Endpoints, err = q.Endpoints(ctx, sub.ID)
	return o, err
}

// SetRevoked keeps a user out of a cluster, whatever their role, or lets them in again. The user is an id, a name or an email address.
func (s *Service) SetRevoked(ctx context.Context, caller identity.Caller, org, name, user string, revoked bool) error {
	return s.Store.Write(ctx, func(tx *store.Tx) error {
		sub, err := s.subjectNamed(ctx, tx.Queries, caller, org, name)
		if err != nil {
			return err
		}
		if caller.MayApprove(org) != nil {
			return cluster.Refuse(cluster.Forbidden, "Only admins of %s can revoke or restore access.", sub.org.Title)
		}
		person, err := s.userKnownAs(ctx, tx.Queries, sub, user)
		switch {
		case err != nil:
			return err
		case revoked:
			if err := tx.AddRevocation(ctx, sub.Cluster, cluster.Revocation{User: person, By: caller.Name}); err != nil {
				return err
			}
			return sub.audit(ctx, tx, caller.Person, "AccessRevoked", person.Name)
		case person.ID == caller.ID:
			return cluster.Refuse(cluster.Forbidden, "Only another admin can restore your access.")
		}
		if err := tx.RemoveRevocation(ctx, sub.Cluster, person.ID); err != nil {
			return err
		}
		return sub.audit(ctx, tx, caller.Person, "AccessRestored", person.Name)
	})
}

// userKnownAs gives the same answer for someone in another org as for nobody, so that users cannot be probed for.
func (s *Service) userKnownAs(ctx context.Context, q store.Queries, sub subject, text string) (cluster.Person, error) {
	ids, err := q.UsersKnownAs(ctx, text)
	if err != nil {
		return cluster.Person{}, err
	}
	var found []cluster.Person
	for _, id := range ids {
		actor, err := s.Requests.ActorToday(ctx, q, cluster.Person{ID: id})
		if err != nil {
			return cluster.Person{}, err
		}
		if slices.Contains(actor.Orgs(), sub.Org) {
			found = append(found, actor.Person)
		}
	}
	if len(found) != 1 {
		return cluster.Person{}, cluster.Refuse(cluster.Invalid, "%d users of %s are known as %q. Give the id or the email address of one.",
			len(found), sub.org.Title, text)
	}
	return found[0], nil
}
