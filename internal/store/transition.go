package store

import (
	"context"

	"slipway.dev/slipway/internal/cluster"
)

// RecordTransition saves a request's new state together with its approvals, an audit row and a timeline entry. It also queues the
// request for delivery if it is now approved, awaits a merge, or is being stopped.
func (tx *Tx) RecordTransition(ctx context.Context, r *cluster.Request, action cluster.Action, by cluster.Person, message string) error {
	r.ChangedAt = tx.Now
	if err := tx.SaveState(ctx, *r); err != nil {
		return err
	}
	if err := tx.saveApprovals(ctx, r); err != nil {
		return err
	}
	if r.State.InDeliveryQueue() {
		if err := tx.enqueue(ctx, r); err != nil {
			return err
		}
	}
	return tx.RecordEvent(ctx, *r, action, by, message)
}

// SaveState saves a request's state and delivery details, without an audit row or a timeline entry.
func (tx *Tx) SaveState(ctx context.Context, r cluster.Request) error {
	tx.notify(OrgTopic(r.Spec.Org), ClusterTopic(r.ClusterID))
	return tx.exec(ctx, `UPDATE requests SET state = $2, outcome = $3, commit_hash = $4, changed_at = $5, changes_requested = $6,
		commit_url = $7, pull_request = $8, stop = $9, attempted = $10, rule_name = $11, approvals_needed = $12,
		held_up = (held_up AND outcome = $3) WHERE id = $1`,
		r.ID, r.State, r.Outcome, r.Commit, millis{&r.ChangedAt}, r.ChangesRequested, r.CommitURL, asJSON{&r.PullRequest},
		asJSON{&r.Stop}, r.Attempted, r.Rule, r.ApprovalsNeeded)
}

// RecordEvent writes the audit row and the timeline entry for an action on a request. It does not save the request.
func (tx *Tx) RecordEvent(ctx context.Context, r cluster.Request, action cluster.Action, by cluster.Person, message string) error {
	row := AuditRow{
		Actor: by, Action: string(action), Org: r.Spec.Org, Subject: r.Spec.Name, RequestID: r.ID, Digest: r.Digest,
		Cluster: r.Spec.Name, Operation: r.Plan.Operation,
	}
	if action.HasReason() {
		row.Detail = message
	}
	if err := tx.Audit(ctx, row); err != nil {
		return err
	}
	return tx.appendEntriesBy(ctx, by, r.ClusterID, cluster.Entry{
		Kind: cluster.RequestEntry, Type: string(action), Status: string(r.State), Reason: string(r.Plan.Operation),
		Message: message, Tone: actionTone(action), Actor: by.Name, RequestID: r.ID, Link: r.Link(action),
	})
}

func actionTone(action cluster.Action) cluster.Tone {
	switch action {
	case cluster.Approve, cluster.Merge, cluster.Deliver:
		return cluster.Good
	case cluster.Reject, cluster.Fail, cluster.ClosePull, cluster.MergeEdited, cluster.SendBack, cluster.ClosePullAgain,
		cluster.MergeUnfollowed:
		return cluster.Bad
	default:
		return cluster.Neutral
	}
}

func (tx *Tx) saveApprovals(ctx context.Context, r *cluster.Request) error {
	if err := tx.exec(ctx, `DELETE FROM approvals WHERE request_id = $1`, r.ID); err != nil {
		return err
	}
	for _, approval := range r.Approvals {
		if err := tx.exec(ctx, `INSERT INTO approvals (user_id, name, email, digest, approved_at, request_id) VALUES ($1, $2, $3, $4, $5, $6)`,
			append(approvalFields(&approval), r.ID)...); err != nil {
			return err
		}
	}
	return nil
}

// AddRevision makes a delivered request a revision of its cluster.
func (tx *Tx) AddRevision(ctx context.Context, r cluster.Request) error {
	tx.notify(Delivered)
	return tx.exec(ctx, `INSERT INTO revisions (cluster_id, number, request_id) VALUES ($1, $2, $3)`, r.ClusterID, r.Plan.Revision(), r.ID)
}

// SyncCluster updates a cluster and its reservations after its last request has changed state in any way but by being delivered. A
// failed request keeps its reservations, so that it can be retried or edited.
func (tx *Tx) SyncCluster(ctx context.Context, c cluster.Cluster, r cluster.Request) error {
	if !r.State.Open() && r.State != cluster.DeliveryFailed {
		if err := tx.release(ctx, c); err != nil {
			return err
		}
	}
	return tx.UpdateCluster(ctx, c, c.AfterRequestChanged(r, tx.Now))
}

// release frees what a closed, undelivered request had reserved, and keeps what the cluster itself needs.
func (tx *Tx) release(ctx context.Context, c cluster.Cluster) error {
	if c.ReadOnly() {
		reserved, err := tx.ReservedObjects(ctx, c.ID)
		if err != nil {
			return err
		}
		if len(reserved) == 0 {
			return nil
		}
		return tx.ReserveDiscovered(ctx, c, reserved[0])
	}
	if c.Revision == 0 {
		return tx.Reserve(ctx, c)
	}
	current, err := tx.Revision(ctx, c.ID, c.Revision)
	if err != nil {
		return err
	}
	// An older Slipway may have counted this revision's nodes differently, so they are counted again.
	if err := tx.exec(ctx, `INSERT INTO recounts (cluster_id) VALUES ($1) ON CONFLICT DO NOTHING`, c.ID); err != nil {
		return err
	}
	return tx.Reserve(ctx, c, current.Plan)
}
