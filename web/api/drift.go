package api

import (
	"cmp"
	"context"

	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/platform"
)

// Drift is how a cluster's objects differ from what Slipway wrote.
type Drift struct {
	Objects   []platform.Drifted `json:"objects" nullable:"false"`
	Unchecked string             `json:"unchecked,omitempty" doc:"Why the objects could not be compared."`
}

func (h *handlers) getDrift(ctx context.Context, caller identity.Caller, in *ClusterPath) (*reply[Drift], error) {
	d, err := h.Fleet.Drift(ctx, caller, in.Org, in.Name)
	return &reply[Drift]{Drift{Objects: append([]platform.Drifted{}, d.Objects...), Unchecked: d.Unchecked}}, err
}

type endDriftInput struct {
	ClusterPath
	Way  string `path:"way" enum:"restore,accept"`
	Body *Reviewed
}

func (h *handlers) endDrift(ctx context.Context, caller identity.Caller, in *endDriftInput) (proposal, error) {
	draft, err := h.Requests.DraftOfDrift(ctx, caller, in.Org, in.Name, in.Way)
	return proposal{draft, *cmp.Or(in.Body, &Reviewed{})}, err
}
