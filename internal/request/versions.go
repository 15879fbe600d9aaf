package request

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/store"
)

// Version is a request as it was before an edit.
type Version = store.RequestVersion

// Versions is how a request came to be what it is.
type Versions struct {
	// Earlier lists the request's own earlier versions, oldest first.
	Earlier []Version
	// Resubmitted is the rejected or withdrawn request that this one takes up again, or the zero Request.
	Resubmitted cluster.Request
	// ResubmissionID names the request that takes this one up again.
	ResubmissionID string
	// Compared is the version to show the request's differences from. Its Number is 0 if it is Resubmitted.
	// Its Digest is empty if there is none.
	Compared Version
	// ActedOn is set if Compared is the version that the caller last decided or commented on.
	ActedOn bool
}

// Versions returns a request's history of edits. It compares the request with the version of the given digest, or else with the one
// that the caller last acted on, or else with the one before it.
func (s *Service) Versions(ctx context.Context, caller identity.Caller, r cluster.Request, digest string) (v Versions, err error) {
	if _, err := caller.MembershipIn(r.Spec.Org); err != nil {
		return v, err
	}
	v.ResubmissionID, err = s.Store.ResubmissionOf(ctx, r)
	if err != nil {
		return v, err
	}
	v.Earlier, err = s.Store.RequestVersions(ctx, r.ID)
	if err != nil {
		return v, err
	}
	candidates := slices.Clone(v.Earlier)
	slices.Reverse(candidates)
	actedOn, err := s.Store.LastDigestActedOn(ctx, r.ID, caller.ID)
	if err != nil {
		return v, err
	}
	if r.Resubmits != "" {
		v.Resubmitted, err = s.Store.Request(ctx, r.Spec.Org, r.Resubmits)
		if err != nil {
			return v, err
		}
		before := v.Resubmitted
		candidates = append(candidates, Version{Digest: before.Digest, Spec: before.Spec, Plan: before.Plan, ReplacedAt: r.CreatedAt})
		actedOnBefore, err := s.Store.LastDigestActedOn(ctx, before.ID, caller.ID)
		if err != nil {
			return v, err
		}
		actedOn = cmp.Or(actedOn, actedOnBefore)
	}
	if len(candidates) == 0 {
		return v, nil
	}
	wanted := cmp.Or(digest, actedOn)
	v.Compared = candidates[max(slices.IndexFunc(candidates, func(version Version) bool { return version.Digest == wanted }), 0)]
	v.ActedOn = v.Compared.Digest == actedOn
	if v.Compared.Number > 0 {
		v.Compared, err = s.Store.RequestVersion(ctx, r.ID, v.Compared.Number)
	}
	return v, err
}

// resubmitted returns the id of the request that a new one takes up again: the one that the draft names, or else a rejected one that
// was the last for its cluster's name. Starting afresh thus hides no rejection from the approvers.
func resubmitted(ctx context.Context, q store.Queries, draft Draft) (string, error) {
	lastID, err := q.LastRequestForName(ctx, draft.Spec.Org, draft.Spec.Name)
	if err != nil {
		return "", err
	}
	for _, id := range []string{lastID, draft.Resubmits} {
		r, err := q.Request(ctx, draft.Spec.Org, id)
		switch {
		case cluster.CodeOf(err) == cluster.NotFound:
		case err != nil:
			return "", err
		case r.Plan.Operation == draft.Operation && (r.State == cluster.Rejected || r.State.Declined() && id == draft.Resubmits):
			return id, nil
		}
	}
	return "", nil
}

// RequestBehind returns the request that a draft edits or takes up again, or the zero Request.
func (s *Service) RequestBehind(ctx context.Context, caller identity.Caller, draft Draft) (cluster.Request, error) {
	id := cmp.Or(draft.RequestID, draft.Resubmits)
	if err := caller.MayRequest(draft.Spec.Org); err != nil {
		return cluster.Request{}, err
	}
	if id == "" {
		return cluster.Request{}, nil
	}
	return s.Store.Request(ctx, draft.Spec.Org, id)
}

// VersionDiff returns how a request differs from an earlier version in all that its approval covers, as a unified diff.
func VersionDiff(earlier Version, r cluster.Request) string {
	text := func(p cluster.Plan) string {
		lifetime := cmp.Or(p.Lifetime.String(), cluster.Never)
		return fmt.Sprintf("# Target: %s\n# Lifetime: %s\n%s", p.Target, lifetime, p.Manifests())
	}
	return udiff.Unified("earlier", "requested", text(earlier.Plan), text(r.Plan))
}
