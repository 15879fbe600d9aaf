package request

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/policy"
	"slipway.dev/slipway/internal/store"
)

// recheck refuses to send on its way a request that could not be made today.
func (s *Service) recheck(ctx context.Context, tx *store.Tx, r cluster.Request) error {
	requester, err := s.requesterToday(ctx, tx, r)
	if err != nil {
		return err
	}
	org, _ := s.Config.Org(r.Spec.Org)
	switch {
	case requester.MayRequest(org.Name) != nil:
		return cluster.Refuse(cluster.Conflict, "%s may no longer make requests in %s, so this one cannot go ahead.", r.Requester.Name, org.Title)
	case r.Plan.Operation == cluster.Adopt && requester.MayApprove(org.Name) != nil:
		return cluster.Refuse(cluster.Conflict, "%s is no longer an admin of %s, so this adoption cannot go ahead.", r.Requester.Name, org.Title)
	case !slices.Contains(org.Targets, r.Spec.Target):
		return cluster.Refuse(cluster.Conflict, "%s may no longer use target %s, so this request cannot go ahead.", org.Title, r.Spec.Target)
	case r.Plan.Operation == cluster.Create && !config.Matches(org.Templates, r.Spec.Template):
		return cluster.Refuse(cluster.Conflict, "%s may no longer use template %s, so this request cannot go ahead.", org.Title, r.Spec.Template)
	}
	c, err := tx.ClusterByID(ctx, org.Name, r.ClusterID)
	if err != nil {
		return err
	}
	if r.Plan.Operation == cluster.Adopt && c.Discovered {
		if err := c.Adoptable(); err != nil {
			return err
		}
	}
	if target, _ := s.Config.Target(r.Spec.Target); target.Hub != c.Hub {
		return cluster.Refuse(cluster.Conflict, "Target %s leads to another hub than when this request was made, so it cannot go ahead.", r.Spec.Target)
	}
	return checkQuota(ctx, tx, org, c, r.Plan)
}

// dropLostApprovals removes the approvals of those who could not give them today, and says whose they were.
func (s *Service) dropLostApprovals(ctx context.Context, tx *store.Tx, r *cluster.Request) (note string, err error) {
	var kept []cluster.Approval
	var lost []string
	for _, approval := range r.Approvals {
		approver, err := s.actorToday(ctx, tx, approval.Person)
		switch {
		case err != nil:
			return "", err
		case approver.MayConsent(*r) == nil:
			kept = append(kept, approval)
		default:
			lost = append(lost, approval.Name)
		}
	}
	if r.Approvals = kept; len(lost) > 0 {
		note = fmt.Sprintf("The approval of %s no longer counts, as they have lost the right to give it.", strings.Join(lost, " and "))
	}
	return note, nil
}

func (s *Service) requesterToday(ctx context.Context, tx *store.Tx, r cluster.Request) (policy.Actor, error) {
	if r.Requester == cluster.Slipway {
		return policy.Slipway(r.Spec.Org), nil
	}
	return s.actorToday(ctx, tx, r.Requester)
}

// actorToday gives a person the rights of their stored groups. Someone whom the provider has refused has none, even if named in the config.
func (s *Service) actorToday(ctx context.Context, tx *store.Tx, person cluster.Person) (policy.Actor, error) {
	if disowned, err := tx.Disowned(ctx, person.ID); err != nil || disowned {
		return policy.Actor{}, err
	}
	user, err := tx.User(ctx, person.ID)
	return policy.ActorFor(s.Config, user), err
}
