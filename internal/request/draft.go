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
	// AcceptsEdits makes an update take its Spec from the cluster's files, as people have changed them in Git.
	AcceptsEdits bool `json:"acceptsEdits,omitempty"`
	// Sources are pasted or uploaded files, to be layered over Spec.Values.
	Sources []values.Source `json:"-"`
	// Set and SetOptions are edits in the syntax of Helm's --set, made after that.
	Set, SetOptions []string `json:"-"`
	// Pick, if not 0, selects one of several clusters in the input, as a preview's Found lists them.
	Pick int `json:"-"`

	// adoptee is the name that an adoption's cluster was discovered under.
	adoptee string
	// accepts are the files that AcceptsEdits is about, once a review has fetched them.
	accepts []cluster.File
	// found takes their place for a cluster that was adopted with files of its own.
	found delivery.Found
	// path is set for an adoption from Git, whose cluster need not have been discovered.
	path string
}

// isNew reports whether the draft's cluster is not yet in the fleet.
func (d Draft) isNew() bool {
	return d.Operation == cluster.Create || d.Operation == cluster.Adopt && d.path != "" && d.adoptee == ""
}

// settle replaces the draft's input with the Spec that it has come to.
func (d *Draft) settle(spec cluster.Spec) {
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
	if r.State == cluster.Pending || r.State == cluster.DeliveryFailed && c.LastRequestID == r.ID {
		draft.RequestID = r.ID
		return draft, mayEdit(caller, r, c)
	}
	return draft, nil
}

// DraftOfCluster starts an update or a delete from a cluster's current revision.
func (s *Service) DraftOfCluster(ctx context.Context, caller identity.Caller, org, name string, operation cluster.Operation) (Draft, error) {
	if err := caller.MayRequest(org); err != nil {
		return Draft{}, err
	}
	c, err := s.Store.Cluster(ctx, org, name)
	if err != nil {
		return Draft{}, err
	}
	if err := c.Changeable(); err != nil {
		return Draft{}, err
	}
	current, err := s.Store.Revision(ctx, c.ID, c.Revision)
	return Draft{Operation: operation, Spec: current.Spec, BaseRevision: c.Revision}, err
}

// DraftOfRevision is DraftOfCluster for a caller who last saw a revision. If that is a former one, the draft starts from it.
func (s *Service) DraftOfRevision(ctx context.Context, caller identity.Caller, org, name string, operation cluster.Operation, revision int) (Draft, error) {
	draft, err := s.DraftOfCluster(ctx, caller, org, name, operation)
	former := revision > 0 && revision < draft.BaseRevision
	if draft.BaseRevision = revision; err != nil || !former || operation == cluster.Delete {
		return draft, err
	}
	c, err := s.Store.Cluster(ctx, org, name)
	if err != nil {
		return draft, err
	}
	base, err := s.Store.Revision(ctx, c.ID, revision)
	draft.Spec = base.Spec
	return draft, err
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
			return cluster.Spec{}, c.Changeable()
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
	return latest(r, c)
}

// latest refuses to revive a failed request that another has followed.
func latest(r cluster.Request, c cluster.Cluster) error {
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
		if sub.cluster, err = q.Cluster(ctx, draft.Spec.Org, draft.adoptee); err != nil {
			return sub, err
		}
		return sub, sub.cluster.Adoptable()
	case draft.RequestID != "":
		if sub.edited, sub.cluster, err = requestAndCluster(ctx, q, draft.Spec.Org, draft.RequestID); err != nil {
			return sub, err
		}
		if err := mayEdit(caller, sub.edited, sub.cluster); err != nil {
			return sub, err
		}
		if draft.Operation != sub.edited.Plan.Operation {
			return sub, cluster.Refuse(cluster.Conflict, "An edit cannot change the kind of a request.")
		}
	case draft.Operation != cluster.Create:
		if sub.cluster, err = q.Cluster(ctx, draft.Spec.Org, draft.Spec.Name); err != nil {
			return sub, err
		}
	}
	if draft.Operation == cluster.Create {
		return sub, nil
	}
	if err := sub.cluster.Changeable(); err != nil {
		return sub, err
	}
	sub.current, err = q.Revision(ctx, sub.cluster.ID, sub.cluster.Revision)
	return sub, err
}

// checkClear returns a Conflict if another cluster or request is in the draft's way.
func (sub subject) checkClear(ctx context.Context, q store.Queries, draft Draft) error {
	if draft.isNew() {
		other, err := q.Cluster(ctx, draft.Spec.Org, draft.Spec.Name)
		switch {
		case cluster.CodeOf(err) == cluster.NotFound:
			return nil
		case err == nil && other.Phase != cluster.Deleted && other.ReadOnly():
			return cluster.Refuse(cluster.Conflict, "The name is taken: %s already exists on hub %s, and Slipway does not write over it.", other.Name, other.Hub)
		case err == nil && other.Phase != cluster.Deleted && other.ID != sub.cluster.ID:
			return cluster.Refuse(cluster.Conflict, "The name is taken: %s already has a cluster or a request named %s.", other.Org, other.Name)
		}
		return err
	}
	if draft.BaseRevision != sub.cluster.Revision {
		return cluster.Refuse(cluster.Conflict, "This change starts from revision %d, but %s is now at revision %d. Start again from that.",
			draft.BaseRevision, sub.cluster.Name, sub.cluster.Revision)
	}
	last, err := q.LastRequest(ctx, sub.cluster)
	if err == nil && last.State.Open() && last.ID != sub.edited.ID {
		return cluster.Refuse(cluster.Conflict, "%s already has an open request, by %s. That has to end first.", sub.cluster.Name, last.Requester.Name)
	}
	return err
}
