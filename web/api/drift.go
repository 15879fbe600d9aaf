package api

import (
	"cmp"
	"context"

	"slipway.dev/slipway/internal/portal"
)

// Drift is how a cluster's objects differ from what Slipway wrote.
type Drift struct {
	Objects   []portal.Drifted `json:"objects" nullable:"false"`
	Unchecked string           `json:"unchecked,omitempty" doc:"Why the objects could not be compared."`
}

func (h *handlers) getDrift(ctx context.Context, caller portal.Caller, in *ClusterPath) (*reply[Drift], error) {
	d, err := h.portal.Drift(ctx, caller, in.Org, in.Name)
	return &reply[Drift]{Drift{Objects: append([]portal.Drifted{}, d.Objects...), Unchecked: d.Unchecked}}, err
}

type endDriftInput struct {
	ClusterPath
	Way  string `path:"way" enum:"restore,accept"`
	Body *Reviewed
}

func (h *handlers) endDrift(ctx context.Context, caller portal.Caller, in *endDriftInput) (proposal, error) {
	draft, err := h.portal.DraftOfDrift(ctx, caller, in.Org, in.Name, in.Way)
	return proposal{draft, *cmp.Or(in.Body, &Reviewed{})}, err
}
