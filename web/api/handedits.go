package api

import (
	"cmp"
	"context"

	"slipway.dev/slipway/internal/portal"
)

// HandEdits is how a cluster's files in Git differ from what Slipway wrote.
type HandEdits struct {
	Files     []portal.HandEdit `json:"files" nullable:"false"`
	Unchecked string            `json:"unchecked,omitempty" doc:"Why the files could not be compared."`
}

func (h *handlers) getHandEdits(ctx context.Context, caller portal.Caller, in *ClusterPath) (*reply[HandEdits], error) {
	edits, err := h.portal.HandEdits(ctx, caller, in.Org, in.Name)
	return &reply[HandEdits]{HandEdits{Files: append([]portal.HandEdit{}, edits.Files...), Unchecked: edits.Unchecked}}, err
}

type acceptHandEditsInput struct {
	ClusterPath
	Body *Reviewed
}

func (h *handlers) acceptHandEdits(ctx context.Context, caller portal.Caller, in *acceptHandEditsInput) (proposal, error) {
	draft, err := h.portal.DraftOfHandEdits(ctx, caller, in.Org, in.Name)
	return proposal{draft, *cmp.Or(in.Body, &Reviewed{})}, err
}
