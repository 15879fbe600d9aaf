package fleet

import (
	"context"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/store"
)

// DeletionProgress is what is left to do of a delete. It is empty unless something is.
type DeletionProgress struct {
	cluster.DeletionProgress
	CanFinish bool
}

// DeletionProgress returns what the hub still has of a cluster that is being deleted.
func (s *Service) DeletionProgress(ctx context.Context, caller identity.Caller, org, name string) (DeletionProgress, error) {
	c, err := s.cluster(ctx, caller, org, name)
	if err != nil {
		return DeletionProgress{}, err
	}
	if c.Phase != cluster.Deleting {
		return DeletionProgress{}, nil
	}
	removal, err := s.Store.DeletionProgress(ctx, c.ID)
	if err != nil {
		return DeletionProgress{DeletionProgress: removal}, err
	}
	if !removal.Stalled() {
		return DeletionProgress{DeletionProgress: removal}, nil
	}
	if refusal := s.checkStillUnprotected(ctx, org, name); cluster.CodeOf(refusal) == cluster.Conflict {
		removal.Trouble = refusal.Error()
		return DeletionProgress{DeletionProgress: removal}, nil
	}
	return DeletionProgress{removal, caller.MayApprove(org) == nil}, nil
}

// FinishDeletion has Slipway delete on the hub what an approved delete has left there.
func (s *Service) FinishDeletion(ctx context.Context, caller identity.Caller, org, name string) error {
	if _, err := caller.MembershipIn(org); err != nil {
		return err
	}
	if caller.MayApprove(org) != nil {
		return cluster.Refuse(cluster.Forbidden, "Only an admin can finish a deletion on the hub.")
	}
	if err := s.checkStillUnprotected(ctx, org, name); err != nil {
		return err
	}
	return s.Store.Write(ctx, func(tx *store.Tx) error {
		c, err := tx.Cluster(ctx, org, name)
		if err != nil {
			return err
		}
		request, err := tx.LastRequest(ctx, c)
		if err != nil {
			return err
		}
		if !c.AwaitsRemoval(request) {
			return cluster.Refuse(cluster.Conflict, "%s has no deletion to finish.", c.Name)
		}
		removal, err := tx.DeletionProgress(ctx, c.ID)
		if err != nil {
			return err
		}
		if removal.FinishedBy != "" {
			return nil
		}
		removal.FinishedBy, removal.Trouble = caller.Name, ""
		if err := tx.SaveDeletionProgress(ctx, c, removal); err != nil {
			return err
		}
		return tx.RecordTransition(ctx, &request, cluster.Finish, caller.Person, "Slipway deletes what is left on hub "+c.Hub+".")
	})
}

// checkStillUnprotected looks again, since a cluster can run on for weeks after its files have left Git.
func (s *Service) checkStillUnprotected(ctx context.Context, org, name string) error {
	c, err := s.Store.Cluster(ctx, org, name)
	if err != nil {
		return err
	}
	if !c.Removing {
		return nil
	}
	delivered, err := s.Store.Revision(ctx, c.ID, c.Revision)
	if err != nil {
		return err
	}
	if state := s.WatchFault(c.Hub); state.HubUnread {
		return cluster.Refuse(cluster.Conflict, "%s Until it can be read, there is no telling whether %s is protected.", state.Unknown, c.Name)
	}
	protection, err := s.DeletionProtection(ctx, c, delivered, plan.LiveObjects{})
	if protection != "" {
		return cluster.Refuse(cluster.Conflict, "%s", protection)
	}
	return err
}
