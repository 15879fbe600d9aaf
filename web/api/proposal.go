package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/request"
)

// proposal is a draft with the digest, if any, that the caller expects its plan to have.
type proposal struct {
	request.Draft
	apitypes.Reviewed
}

// registerProposal adds two routes: path submits the draft that propose builds, and path/preview only checks it.
func registerProposal[In any](
	h *handlers, api huma.API, id, path string, status int, propose func(context.Context, identity.Caller, *In) (proposal, error),
) {
	submit := func(ctx context.Context, caller identity.Caller, in *In) (*submitted, error) {
		p, err := propose(ctx, caller, in)
		if err != nil {
			return nil, err
		}
		made, err := h.Requests.Submit(ctx, caller, p.Draft, p.Digest)
		return submittedOf(made), err
	}
	dryRun := func(ctx context.Context, caller identity.Caller, in *In) (*reply[apitypes.Preview], error) {
		p, err := propose(ctx, caller, in)
		if err != nil {
			return nil, err
		}
		preview, err := h.Requests.DryRun(ctx, caller, p.Draft, p.Digest)
		if err != nil {
			return nil, err
		}
		return &reply[apitypes.Preview]{previewOf(preview)}, nil
	}
	register(h, api, id, http.MethodPost, path, status, submit)
	register(h, api, "preview-"+id, http.MethodPost, path+"/preview", http.StatusOK, dryRun)
}

type submitted struct {
	Location string `header:"Location"`
	Body     apitypes.Request
}

func submittedOf(r cluster.Request) *submitted {
	return &submitted{Location: apitypes.Prefix + "/orgs/" + r.Spec.Org + "/requests/" + r.ID, Body: requestOf(r)}
}

func chosenOf(spec cluster.Spec) apitypes.Chosen {
	return apitypes.Chosen{
		Values: spec.Values, OptionsYAML: spec.Options, Labels: spec.Labels, Choices: spec.Choices, Credential: spec.Credential,
	}
}

func payloadOf(previousSpec, spec cluster.Spec, previous, next cluster.Plan) apitypes.Payload {
	payload := apitypes.Payload{
		Manifests:     next.Manifests(),
		Diff:          request.Diff(previous, next),
		SameManifests: plan.SameManifests(previous, next),
	}
	for _, file := range next.Files {
		payload.Files = append(payload.Files, apitypes.File{Path: file.Path, Content: file.Content, Entry: file.Entry})
	}
	if first := next.Build.FirstKustomization; first.Path != "" {
		payload.Files = append(payload.Files, apitypes.File{Path: first.Path, Content: first.Content})
	}
	if next.Operation == cluster.Update {
		payload.ValuesDiff = request.ValuesDiff(previousSpec, spec)
	}
	return payload
}

func previewOf(p request.Preview) apitypes.Preview {
	spec, plan := p.Draft.Spec, p.Plan
	_, warnings := findings(p.Problems)
	return apitypes.Preview{
		Digest:          plan.Digest(),
		Kind:            plan.Operation,
		Org:             spec.Org,
		Cluster:         spec.Name,
		Template:        spec.Template,
		Target:          spec.Target,
		BaseRevision:    plan.BaseRevision,
		Lifetime:        plan.Lifetime.String(),
		Chosen:          chosenOf(spec),
		Payload:         payloadOf(p.PreviousSpec, spec, p.Previous, plan),
		CostChange:      costChangeOf(p.Cost),
		Unchanged:       p.Unchanged(),
		Changes:         plan.Changes,
		Warnings:        warnings,
		Unchecked:       p.Unchecked,
		Rule:            p.Needs.RuleName(),
		ApprovalsNeeded: p.Needs.Approvals(),
		Quotas:          convertAll(p.Quota, quotaOf),
		Allocations:     allocationsOf(spec),
		Command:         p.Command(),
	}
}
