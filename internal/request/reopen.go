package request

import (
	"cmp"
	"context"
	"fmt"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/store"
)

// Reopen implements delivery.Gate. The request has freed its name, quota and address ranges, so it must pass as a new one would.
// One that is merged already is taken up whatever the rules say, since what has reached Git has to be recorded.
func (s *Service) Reopen(ctx context.Context, pull delivery.Reopened) error {
	seen, c, err := requestAndCluster(ctx, s.Store.Queries, pull.Org, pull.RequestID)
	if err != nil {
		return err
	}
	unfit := cmp.Or(seen.Reopen(pull.ClosedPullRequest, pull.Merged), checkUnchanged(seen, c))
	var a assessment
	if unfit == nil && !c.Removing {
		how := readNow()
		how.skip = pull.Merged // Git and the hub may hold this very request.
		a, err = s.assessStored(ctx, seen, how)
		if err != nil {
			return fmt.Errorf("checking the request again: %v", err) //nolint:errorlint // Its cause is no refusal.
		}
	}
	return s.Store.Write(ctx, func(tx *store.Tx) error {
		// This comes first, because a request that another replica has reopened looks unfit too.
		if err := tx.ForgetClosedPullRequest(ctx, pull.ClosedPullRequest); err != nil {
			return err
		}
		if unfit != nil {
			return unfit
		}
		return s.reopen(ctx, tx, pull, a)
	})
}

func (s *Service) reopen(ctx context.Context, tx *store.Tx, pull delivery.Reopened, a assessment) error {
	r, c, err := requestAndCluster(ctx, tx.Queries, pull.Org, pull.RequestID)
	if err != nil {
		return err
	}
	if err := cmp.Or(r.Reopen(pull.ClosedPullRequest, pull.Merged), checkUnchanged(r, c)); err != nil {
		return err
	}
	if err := checkNameStillFree(ctx, tx, c); err != nil {
		return err
	}
	message := fmt.Sprintf("Its %s was reopened on the Git host.", pull)
	// A deletion that has begun is not judged again.
	if !c.Removing {
		a.cluster = c
		objection, err := s.objectionTo(ctx, tx, r, a)
		switch {
		case err != nil:
			return err
		case objection != "" && !pull.Merged:
			return cluster.Refuse(cluster.Conflict, "%s", objection)
		case objection != "":
			message += " It was merged before Slipway could close it for this reason: " + objection
		}
	}
	current, err := tx.Revision(ctx, c.ID, c.Revision)
	if err != nil {
		return err
	}
	if err := tx.Reserve(ctx, c, r.Plan, current.Plan); err != nil {
		return err
	}
	if err := tx.RecordTransition(ctx, &r, cluster.ReopenPull, cluster.Person{}, message); err != nil {
		return err
	}
	return tx.SyncCluster(ctx, c, r)
}

// checkUnchanged refuses a request that has ended if its cluster has moved on since.
func checkUnchanged(r cluster.Request, c cluster.Cluster) error {
	switch {
	case c.LastRequestID != r.ID || c.Revision != r.Plan.BaseRevision:
		return cluster.Refuse(cluster.Conflict, "%s has had another request since.", c.Name)
	case c.Phase == cluster.Deleted && c.Existed():
		return cluster.Refuse(cluster.Conflict, "%s has been deleted since.", c.Name)
	}
	return nil
}

func checkNameStillFree(ctx context.Context, tx *store.Tx, c cluster.Cluster) error {
	if c.Phase != cluster.Deleted {
		return nil
	}
	taken, err := tx.NameTaken(ctx, c.Org, c.Name)
	if err != nil {
		return err
	}
	if !taken {
		return nil
	}
	return cluster.Refuse(cluster.Conflict, "The name is taken: %s now has another cluster or request named %s.", c.Org, c.Name)
}

// objectionTo says why a request's approvals no longer let it go on, or is empty.
func (s *Service) objectionTo(ctx context.Context, tx *store.Tx, r cluster.Request, a assessment) (string, error) {
	verdict, err := s.verdictOn(ctx, tx.Queries, r, a)
	if err != nil {
		return "", err
	}
	if verdict.SendBack != nil {
		return verdict.SendBack.Cause, nil
	}
	return verdict.Refusal(), nil
}
