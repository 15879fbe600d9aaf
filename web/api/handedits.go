package api

import (
	"cmp"
	"context"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/platform"
)

// HandEdits is how a cluster's files in Git differ from what Slipway wrote.
type HandEdits struct {
	Files     []apitypes.HandEdit `json:"files" nullable:"false"`
	Unchecked string              `json:"unchecked,omitempty" doc:"Why the files could not be compared."`
}

func handEditOf(edit platform.HandEdit) apitypes.HandEdit { return apitypes.HandEdit(edit) }

func (h *handlers) getHandEdits(ctx context.Context, caller identity.Caller, in *ClusterPath) (*reply[HandEdits], error) {
	edits, err := h.Fleet.HandEdits(ctx, caller, in.Org, in.Name)
	return &reply[HandEdits]{HandEdits{Files: listOf(edits.Files, "", handEditOf).Body.Items, Unchecked: edits.Unchecked}}, err
}

type acceptHandEditsInput struct {
	ClusterPath
	Body *apitypes.Reviewed
}

func (h *handlers) acceptHandEdits(ctx context.Context, caller identity.Caller, in *acceptHandEditsInput) (proposal, error) {
	draft, err := h.Requests.DraftOfHandEdits(ctx, caller, in.Org, in.Name)
	return proposal{draft, *cmp.Or(in.Body, &apitypes.Reviewed{})}, err
}
