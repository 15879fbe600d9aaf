package request

import (
	"context"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/policy"
	"slipway.dev/slipway/internal/store"
)

// Transfer gives a cluster to another member of its org, who is named by email address, name or id. Its owner or an admin may do that.
func (s *Service) Transfer(ctx context.Context, caller identity.Caller, org, name, to string) error {
	if _, err := caller.MembershipIn(org); err != nil {
		return err
	}
	return s.Store.Write(ctx, func(tx *store.Tx) error {
		before, err := tx.Cluster(ctx, org, name)
		if err != nil {
			return err
		}
		if err := caller.MayTransfer(before); err != nil {
			return err
		}
		owner, err := s.memberKnownAs(ctx, tx.Queries, org, strings.TrimSpace(to))
		if err != nil {
			return err
		}
		after := before
		after.OwnerID, after.OwnerName = owner.ID, owner.Name
		if err := s.checkOwnersQuota(ctx, tx.Queries, after); err != nil {
			return err
		}
		if err := tx.UpdateCluster(ctx, before, after); err != nil {
			return err
		}
		message := "Its owner is now " + owner.Name + "."
		row := store.AuditRow{Actor: caller.Person, Action: string(cluster.Transfer), Org: org, Subject: name, Cluster: name, Detail: message}
		if err := tx.Audit(ctx, row); err != nil {
			return err
		}
		return tx.AppendEntries(ctx, after.ID, cluster.Entry{
			Kind: cluster.RequestEntry, Type: string(cluster.Transfer), Message: message, Tone: cluster.Neutral, Actor: caller.Name,
		})
	})
}

// memberKnownAs gives the same answer for someone in another org as for nobody, so that users cannot be probed for.
func (s *Service) memberKnownAs(ctx context.Context, q store.Queries, org, text string) (cluster.Person, error) {
	ids, err := q.UsersKnownAs(ctx, text)
	if err != nil {
		return cluster.Person{}, err
	}
	var members []cluster.Person
	for _, id := range ids {
		actor, err := s.ActorToday(ctx, q, cluster.Person{ID: id})
		if err != nil {
			return cluster.Person{}, err
		}
		if actor.MayRequest(org) == nil && text != "" {
			members = append(members, actor.Person)
		}
	}
	switch len(members) {
	case 0:
		return cluster.Person{}, cluster.Refuse(cluster.Invalid, "No member of the org who has signed in has that email address or name.")
	case 1:
		return members[0], nil
	}
	return cluster.Person{}, cluster.Refuse(cluster.Invalid, "Several members have that address or name. Give the id from their account page.")
}

func (s *Service) checkOwnersQuota(ctx context.Context, q store.Queries, c cluster.Cluster) error {
	org, _ := s.Config.Org(c.Org)
	org.Quota = config.Quota{}
	used, err := s.usage(ctx, org, c)
	if err != nil {
		return err
	}
	profile, err := q.Profile(ctx, c.ID)
	if err != nil {
		return err
	}
	amount := profile.Shape.QuotaAmount()
	amount.Nodes = max(amount.Nodes, profile.Requested.Nodes())
	amount.Cost = s.heldCost(c, profile)
	return policy.MeasureUsage(org, used, cluster.QuotaAmount{}, amount).Check()
}
