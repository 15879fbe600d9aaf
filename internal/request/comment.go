package request

import (
	"context"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/store"
)

// Comment adds to a request's thread, in whatever state the request is.
func (s *Service) Comment(ctx context.Context, caller identity.Caller, org, id, text string) error {
	if _, err := caller.MembershipIn(org); err != nil {
		return err
	}
	return s.Store.Write(ctx, func(tx *store.Tx) error {
		r, err := tx.Request(ctx, org, id)
		if err != nil {
			return err
		}
		if !mayComment(caller, r) {
			return cluster.Refuse(cluster.Forbidden, "Only the org's members and the request's approvers can comment on it.")
		}
		text, err := cleanText(cluster.InComment, text, true)
		if err != nil {
			return err
		}
		return tx.RecordEvent(ctx, r, cluster.Comment, caller.Person, text)
	})
}

func mayComment(caller identity.Caller, r cluster.Request) bool {
	return caller.MayRequest(r.Spec.Org) == nil || caller.MayReject(r) == nil
}

// cleanText tidies what someone has to say about a request.
func cleanText(in cluster.InputPart, text string, required bool) (string, error) {
	text, problem := cluster.CleanText(text, cluster.MaxReason)
	if text == "" && required {
		problem = "must not be empty"
	}
	if problem != "" {
		return "", &cluster.Error{
			Code: cluster.Invalid, Message: "The " + string(in) + " " + problem + ".", Problems: cluster.Problems{{In: in, Message: problem}},
		}
	}
	return text, nil
}
