package api

import (
	"cmp"
	"context"
	"strings"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/request"
)

// Adoption asks for a discovered cluster to be taken over.
type Adoption struct {
	Template   string            `json:"template,omitempty" doc:"The default is the one that fits the cluster's objects best."`
	Choices    map[string]string `json:"choices,omitempty" doc:"The options of a golden path. The default is those that fit."`
	Credential string            `json:"credential,omitempty"`
	Reason     string            `json:"reason,omitempty"`
	apitypes.Reviewed
}

type adoptInput struct {
	ClusterPath
	Body *Adoption
}

func (h *handlers) adopt(_ context.Context, _ identity.Caller, in *adoptInput) (proposal, error) {
	body := cmp.Or(in.Body, &Adoption{})
	spec := cluster.Spec{Org: in.Org, Name: in.Name, Template: body.Template, Choices: body.Choices, Credential: body.Credential}
	return proposal{request.DraftOfAdoption(spec, "", body.Reason), body.Reviewed}, nil
}

// GitAdoption asks for the cluster at a path of a repository to be taken over.
type GitAdoption struct {
	Path    string `json:"path" doc:"The cluster's folder or file, from the root of the repository."`
	Target  string `json:"target,omitempty" doc:"The default is the org's first Git target."`
	Cluster string `json:"cluster,omitempty" doc:"The cluster's name. It is needed only for a file that holds several."`
	Adoption
}

type gitAdoptInput struct {
	Org  string `path:"org"`
	Body GitAdoption
}

func (h *handlers) adoptFromGit(_ context.Context, _ identity.Caller, in *gitAdoptInput) (proposal, error) {
	body := in.Body
	spec := cluster.Spec{
		Org: in.Org, Target: body.Target, Name: body.Cluster, Template: body.Template, Choices: body.Choices, Credential: body.Credential,
	}
	path := cmp.Or(strings.TrimSpace(body.Path), ".")
	return proposal{request.DraftOfAdoption(spec, path, body.Reason), body.Reviewed}, nil
}

func (h *handlers) listRecoverable(
	ctx context.Context, caller identity.Caller, in *orgInput,
) (*reply[apitypes.List[apitypes.Recoverable]], error) {
	clusters, err := h.Requests.RecoverableClusters(ctx, caller, in.Org)
	return listOf(clusters, "", func(c request.Recoverable) apitypes.Recoverable { return apitypes.Recoverable(c) }), err
}
