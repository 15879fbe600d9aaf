package api

import (
	"cmp"
	"context"

	"slipway.dev/slipway/internal/portal"
)

// Adoption asks for a discovered cluster to be taken over.
type Adoption struct {
	Template   string `json:"template,omitempty" doc:"The default is the one that fits the cluster's objects best."`
	Credential string `json:"credential,omitempty"`
	Reason     string `json:"reason,omitempty"`
	Reviewed
}

type adoptInput struct {
	ClusterPath
	Body *Adoption
}

func (h *handlers) adopt(_ context.Context, _ portal.Caller, in *adoptInput) (proposal, error) {
	body := cmp.Or(in.Body, &Adoption{})
	return proposal{portal.DraftOfAdoption(in.Org, in.Name, body.Template, body.Credential, body.Reason), body.Reviewed}, nil
}
