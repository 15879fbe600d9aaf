package request

import (
	"context"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/store"
	"slipway.dev/slipway/internal/values"
)

// Draft is a request that has not been submitted. It is the user's input, and nothing in it is trusted.
type Draft struct {
	Operation    cluster.Operation `json:"operation"`
	Spec         cluster.Spec      `json:"spec"`
	BaseRevision int               `json:"baseRevision,omitempty"`
	Reason       string            `json:"reason,omitempty"`
	// RequestID names the request that the draft replaces, if it is an edit.
	RequestID string `json:"requestID,omitempty"`
	// Resubmits names the rejected or withdrawn request that the draft takes up again.
	Resubmits string `json:"resubmits,omitempty"`
	// AcceptsEdits makes an update take its Spec from the cluster's files, as people have changed them in Git.
	AcceptsEdits bool `json:"acceptsEdits,omitempty"`
	// CatchesUp makes an update take its Spec from the hub or Git, which is ahead of the database.
	CatchesUp bool `json:"catchesUp,omitempty"`
	// RefreshTemplate makes an update take the catalog's template, in place of the cluster's snapshot of it.
	RefreshTemplate bool `json:"refreshTemplate,omitempty"`
	// AcceptLeftOut lets pasted manifests through although the cluster would lack some of their settings.
	AcceptLeftOut bool `json:"-"`
	// FollowsChoices drops the values that would keep a newly picked option from taking effect. The form does that as one picks.
	FollowsChoices bool `json:"-"`
	// Sources are pasted or uploaded files, to be layered over Spec.Values.
	Sources []values.Source `json:"-"`
	// LastReadable is explained at plan.Input.
	LastReadable string `json:"-"`
	// Set and SetOptions are edits in the syntax of Helm's --set, made after that.
	Set, SetOptions []string `json:"-"`
	// Pick, if not 0, selects one of several clusters in the input, as a preview's Found lists them.
	Pick int `json:"-"`

	// ahead is what CatchesUp is about, once a review has read it.
	ahead cluster.TargetAhead
	// hypothetical is set for a preview that ignores the cluster's open request.
	hypothetical bool
	// rolloutID is set for a preview that is part of a rollout.
	rolloutID string
	// discoveredName is the name that an adoption's cluster was discovered under.
	discoveredName string
	// accepts are the files that AcceptsEdits is about, once a review has fetched them.
	acceptedFiles []cluster.File
	// found takes their place for a cluster that was adopted with files of its own.
	found delivery.FoundCluster
	// path is set for an adoption from Git, whose cluster need not have been discovered.
	path string
}

// isNew reports whether the draft's cluster is not yet in the fleet.
func (d Draft) isNew() bool {
	return d.Operation == cluster.Create || d.Operation == cluster.Adopt && d.path != "" && d.discoveredName == ""
}

// replaceInput replaces the draft's input with the Spec that it has come to.
func (d *Draft) replaceInput(spec cluster.Spec) {
	d.FollowsChoices = false
	d.Spec, d.Sources, d.Set, d.SetOptions, d.Pick = spec, nil, nil, nil, 0
}

// DraftOfRequest starts from a request. If that can no longer be edited, the draft is a new request like it.
func (s *Service) DraftOfRequest(ctx context.Context, caller identity.Caller, org, id string) (Draft, error) {
	if err := caller.MayRequest(org); err != nil {
		return Draft{}, err
	}
	r, c, err := requestAndCluster(ctx, s.Store.Queries, org, id)
	if err != nil {
		return Draft{}, err
	}
	draft := Draft{Operation: r.Plan.Operation, Spec: r.Spec, BaseRevision: r.Plan.BaseRevision, Reason: r.Reason}
	draft.RefreshTemplate = r.Plan.RefreshesTemplate
	if r.State == cluster.Pending || r.State == cluster.DeliveryFailed && c.LastRequestID == r.ID {
		draft.RequestID = r.ID
		return draft, mayEdit(caller, r, c)
	}
	if r.State.Declined() {
		draft.Resubmits = r.ID
	}
	return draft, nil
}

// DraftOfCluster starts an update or a delete from a cluster's current revision.
func (s *Service) DraftOfCluster(ctx context.Context, caller identity.Caller, org, name string, kind cluster.Operation) (Draft, error) {
	c, current, err := s.currentRevision(ctx, caller, org, name)
	return Draft{Operation: kind, Spec: current.Spec, BaseRevision: c.Revision}, err
}

// currentRevision returns a cluster that the caller may change, and the request that last delivered it.
func (s *Service) currentRevision(ctx context.Context, caller identity.Caller, org, name string) (cluster.Cluster, cluster.Request, error) {
	if err := caller.MayRequest(org); err != nil {
		return cluster.Cluster{}, cluster.Request{}, err
	}
	c, err := s.Store.Cluster(ctx, org, name)
	if err != nil {
		return c, cluster.Request{}, err
	}
	if err := c.CheckChangeable(); err != nil {
		return c, cluster.Request{}, err
	}
	current, err := s.Store.Revision(ctx, c.ID, c.Revision)
	return c, current, err
}

// DraftOfRevision starts an update or a delete from the revision that the caller last saw.
func (s *Service) DraftOfRevision(
	ctx context.Context, caller identity.Caller, org, name string, kind cluster.Operation, revision int,
) (Draft, error) {
	c, base, err := s.currentRevision(ctx, caller, org, name)
	if err != nil {
		return Draft{}, err
	}
	if revision > 0 && revision < c.Revision && kind != cluster.Delete {
		base, err = s.Store.Revision(ctx, c.ID, revision)
	}
	return Draft{Operation: kind, Spec: base.Spec, BaseRevision: revision}, err
}

// SpecToCopy returns the Spec of a cluster or, with no cluster named, of a request, for a new cluster to start from.
func (s *Service) SpecToCopy(ctx context.Context, caller identity.Caller, org, name, requestID string) (cluster.Spec, error) {
	if err := caller.MayRequest(org); err != nil {
		return cluster.Spec{}, err
	}
	if name != "" {
		c, err := s.Store.Cluster(ctx, org, name)
		if err != nil {
			return cluster.Spec{}, err
		}
		if c.ReadOnly() {
			return cluster.Spec{}, c.CheckChangeable()
		}
		if c.Revision > 0 {
			current, err := s.Store.Revision(ctx, c.ID, c.Revision)
			return current.Spec, err
		}
		requestID = c.LastRequestID
	}
	r, err := s.Store.Request(ctx, org, requestID)
	return r.Spec, err
}

// mayEdit keeps edits to the requester. Otherwise an admin could write a request and then approve it.
func mayEdit(caller identity.Caller, r cluster.Request, c cluster.Cluster) error {
	if r.Requester.ID != caller.ID {
		return cluster.Refuse(cluster.Forbidden, "Only %s, who made this request, can edit it.", r.Requester.Name)
	}
	return checkNotSuperseded(r, c)
}

// checkNotSuperseded refuses to revive a failed request that another has followed.
func checkNotSuperseded(r cluster.Request, c cluster.Cluster) error {
	if r.State == cluster.DeliveryFailed && c.LastRequestID != r.ID {
		return cluster.Refuse(cluster.Conflict, "A newer request for %s has taken this one's place.", c.Name)
	}
	return nil
}

func requestAndCluster(ctx context.Context, q store.Queries, org, id string) (cluster.Request, cluster.Cluster, error) {
	r, err := q.Request(ctx, org, id)
	if err != nil {
		return r, cluster.Cluster{}, err
	}
	c, err := q.ClusterByID(ctx, org, r.ClusterID)
	return r, c, err
}
