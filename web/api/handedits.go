package api

import (
	"cmp"
	"context"

	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/platform"
)

// HandEdits is how a cluster's files in Git differ from what Slipway wrote.
type HandEdits struct {
	Files     []platform.HandEdit `json:"files" nullable:"false"`
	Unchecked string              `json:"unchecked,omitempty" doc:"Why the files could not be compared."`
}

func (h *handlers) getHandEdits(ctx context.Context, caller identity.Caller, in *ClusterPath) (*reply[HandEdits], error) {
	edits, err := h.Fleet.HandEdits(ctx, caller, in.Org, in.Name)
	return &reply[HandEdits]{HandEdits{Files: append([]platform.HandEdit{}, edits.Files...), Unchecked: edits.Unchecked}}, err
}

type acceptHandEditsInput struct {
	ClusterPath
	Body *Reviewed
}

func (h *handlers) acceptHandEdits(ctx context.Context, caller identity.Caller, in *acceptHandEditsInput) (proposal, error) {
	draft, err := h.Requests.DraftOfHandEdits(ctx, caller, in.Org, in.Name)
	return proposal{draft, *cmp.Or(in.Body, &Reviewed{})}, err
}
