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
}

type adoptInput struct {
	ClusterPath
	Body *Adoption
}

func (h *handlers) adopt(ctx context.Context, caller portal.Caller, in *adoptInput) (*reply[Request], error) {
	body := cmp.Or(in.Body, &Adoption{})
	r, err := h.portal.Submit(ctx, caller, portal.DraftOfAdoption(in.Org, in.Name, body.Template, body.Credential, body.Reason), "")
	return &reply[Request]{requestOf(r)}, err
}
