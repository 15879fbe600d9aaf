package request

import (
	"context"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/store"
)

// subject is what a draft acts on.
type subject struct {
	// cluster is the zero value for a new create.
	cluster cluster.Cluster
	// current delivered the cluster's revision, and edited is the request being edited. Either may be the zero value.
	current, edited cluster.Request
}

// subjectOf is run for each preview, and again in the transaction that accepts the draft.
func subjectOf(ctx context.Context, q store.Queries, caller identity.Caller, draft Draft) (sub subject, err error) {
	switch {
	case draft.Operation == cluster.Adopt && draft.isNew():
		return sub, nil
	case draft.Operation == cluster.Adopt:
		sub.cluster, err = q.Cluster(ctx, draft.Spec.Org, draft.discoveredName)
		if err != nil {
			return sub, err
		}
		return sub, sub.cluster.CheckAdoptable()
	case draft.RequestID != "":
		sub.edited, sub.cluster, err = requestAndCluster(ctx, q, draft.Spec.Org, draft.RequestID)
		if err != nil {
			return sub, err
		}
		if err := mayEdit(caller, sub.edited, sub.cluster); err != nil {
			return sub, err
		}
		if draft.Operation != sub.edited.Plan.Operation {
			return sub, cluster.Refuse(cluster.Conflict, "An edit cannot change the kind of a request.")
		}
	case draft.Operation != cluster.Create:
		sub.cluster, err = q.Cluster(ctx, draft.Spec.Org, draft.Spec.Name)
		if err != nil {
			return sub, err
		}
	}
	if draft.Operation == cluster.Create {
		return sub, nil
	}
	if err := sub.cluster.CheckChangeable(); err != nil {
		return sub, err
	}
	sub.current, err = q.Revision(ctx, sub.cluster.ID, sub.cluster.Revision)
	return sub, err
}

// checkClear returns a Conflict if another cluster or request is in the draft's way.
func (sub subject) checkClear(ctx context.Context, q store.Queries, draft Draft) error {
	last, err := q.LastRequest(ctx, sub.cluster)
	if err != nil {
		return err
	}
	if last.Attempted && (last.State == cluster.DeliveryFailed || last.State == cluster.Pending) {
		return cluster.Refuse(cluster.Conflict,
			"The last request for %s may be partly on hub %s. Retry or withdraw it first, so that Slipway finds out.",
			sub.cluster.Name, sub.cluster.Hub)
	}
	if draft.isNew() {
		other, err := q.Cluster(ctx, draft.Spec.Org, draft.Spec.Name)
		switch {
		case cluster.CodeOf(err) == cluster.NotFound:
			return nil
		case err == nil && other.Phase != cluster.Deleted && other.ReadOnly():
			return cluster.Refuse(cluster.Conflict, "The name is taken: %s already exists on hub %s, and Slipway does not write over it.",
				other.Name, other.Hub)
		case err == nil && other.Phase != cluster.Deleted && other.ID != sub.cluster.ID:
			return cluster.Refuse(cluster.Conflict, "The name is taken: %s already has a cluster or a request named %s.", other.Org, other.Name)
		}
		return err
	}
	if draft.BaseRevision != sub.cluster.Revision {
		return cluster.Refuse(cluster.Conflict, "This change starts from revision %d, but %s is now at revision %d. Start again from that.",
			draft.BaseRevision, sub.cluster.Name, sub.cluster.Revision)
	}
	if last.State.Open() && last.ID != sub.edited.ID && !draft.hypothetical {
		return cluster.Refuse(cluster.Conflict, "%s already has an open request, by %s. That has to end first.",
			sub.cluster.Name, last.Requester.Name)
	}
	return nil
}

// clearSubjectOf is subjectOf that also refuses a draft with another cluster or request in its way.
func clearSubjectOf(ctx context.Context, q store.Queries, caller identity.Caller, draft Draft) (subject, error) {
	sub, err := subjectOf(ctx, q, caller, draft)
	if err != nil {
		return sub, err
	}
	return sub, sub.checkClear(ctx, q, draft)
}
