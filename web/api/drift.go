package api

import (
	"cmp"
	"context"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/platform"
	"slipway.dev/slipway/internal/request"
)

// Drift is how a cluster's objects differ from what Slipway wrote.
type Drift struct {
	Objects   []plan.DriftedObject `json:"objects" nullable:"false"`
	Unchecked string               `json:"unchecked,omitempty" doc:"Why the objects could not be compared."`
	Ahead     string               `json:"ahead,omitempty" doc:"What the hub or Git has that the database has missed. See catch-up."`
}

func (h *handlers) getDrift(ctx context.Context, caller identity.Caller, in *ClusterPath) (*reply[Drift], error) {
	d, err := h.Fleet.Drift(ctx, caller, in.Org, in.Name)
	return &reply[Drift]{Drift{Objects: append([]plan.DriftedObject{}, d.Objects...), Unchecked: d.Unchecked, Ahead: d.Ahead}}, err
}

type endDriftInput struct {
	ClusterPath
	Way  string `path:"way" enum:"restore,accept,catch-up"`
	Body *apitypes.Reviewed
}

func (h *handlers) endDrift(ctx context.Context, caller identity.Caller, in *endDriftInput) (proposal, error) {
	draft, err := h.Requests.DraftOfDrift(ctx, caller, in.Org, in.Name, request.DriftResolution(in.Way))
	return proposal{draft, *cmp.Or(in.Body, &apitypes.Reviewed{})}, err
}

func handEditOf(edit platform.HandEdit) apitypes.HandEdit { return apitypes.HandEdit(edit) }

func (h *handlers) getHandEdits(ctx context.Context, caller identity.Caller, in *ClusterPath) (*reply[apitypes.HandEdits], error) {
	edits, err := h.Fleet.HandEdits(ctx, caller, in.Org, in.Name)
	return &reply[apitypes.HandEdits]{apitypes.HandEdits{
		Files: listOf(edits.Files, "", handEditOf).Body.Items, Unchecked: edits.Unchecked,
	}}, err
}

type acceptHandEditsInput struct {
	ClusterPath
	Body *apitypes.Reviewed
}

func (h *handlers) acceptHandEdits(ctx context.Context, caller identity.Caller, in *acceptHandEditsInput) (proposal, error) {
	draft, err := h.Requests.DraftOfDrift(ctx, caller, in.Org, in.Name, request.AcceptHandEdits)
	return proposal{draft, *cmp.Or(in.Body, &apitypes.Reviewed{})}, err
}
