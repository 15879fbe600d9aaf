package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/request"
)

// Reviewed binds a submission to its preview.
type Reviewed struct {
	Digest string `json:"digest,omitempty" doc:"A preview's digest. If the request would have another, it is refused."`
}

// proposal is a draft, as one of the routes that submit has read it.
type proposal struct {
	request.Draft
	Reviewed
}

// registerProposal adds a route that submits a draft, and under it one that only previews it.
func registerProposal[In any](h *handlers, api huma.API, id, path string, status int, propose func(context.Context, identity.Caller, *In) (proposal, error)) {
	register(h, api, id, http.MethodPost, path, status, func(ctx context.Context, caller identity.Caller, in *In) (*submitted, error) {
		p, err := propose(ctx, caller, in)
		if err != nil {
			return nil, err
		}
		made, err := h.Requests.Submit(ctx, caller, p.Draft, p.Digest)
		return submittedOf(made), err
	})
	register(h, api, "preview-"+id, http.MethodPost, path+"/preview", http.StatusOK, func(ctx context.Context, caller identity.Caller, in *In) (*reply[Preview], error) {
		p, err := propose(ctx, caller, in)
		if err != nil {
			return nil, err
		}
		preview, err := h.Requests.DryRun(ctx, caller, p.Draft, p.Digest)
		if err != nil {
			return nil, err
		}
		return &reply[Preview]{previewOf(preview)}, nil
	})
}

type submitted struct {
	Location string `header:"Location"`
	Body     Request
}

func submittedOf(r cluster.Request) *submitted {
	return &submitted{Location: Prefix + "/orgs/" + r.Spec.Org + "/requests/" + r.ID, Body: requestOf(r)}
}

// Chosen is a cluster's values and what goes with them, as they are stored.
type Chosen struct {
	Values      string            `json:"values"`
	OptionsYAML string            `json:"optionsYAML,omitempty"`
	Labels      map[string]string `json:"labels,omitempty"`
	Credential  string            `json:"credential,omitempty"`
}

func chosenOf(spec cluster.Spec) Chosen {
	return Chosen{Values: spec.Values, OptionsYAML: spec.Options, Labels: spec.Labels, Credential: spec.Credential}
}

// Payload is what a plan writes.
type Payload struct {
	Manifests     string `json:"manifests" doc:"For a delete, what is removed."`
	Files         []File `json:"files,omitempty" doc:"What goes into Git."`
	Diff          string `json:"diff"`
	SameManifests bool   `json:"sameManifests,omitempty" doc:"True for an update whose diff has only the revision."`
	ValuesDiff    string `json:"valuesDiff,omitempty" doc:"What an update changes in the values and options."`
}

// File is a file of a Git repository.
type File struct {
	Path    string `json:"path"`
	Content string `json:"content"`
	Entry   bool   `json:"entry,omitempty" doc:"True if the content is only the cluster's part of a file that holds others too."`
}

func payloadOf(previousSpec, spec cluster.Spec, previous, next cluster.Plan) Payload {
	payload := Payload{Manifests: next.Manifests(), Diff: request.Diff(previous, next), SameManifests: plan.SameManifests(previous, next)}
	for _, file := range next.Files {
		payload.Files = append(payload.Files, File{file.Path, file.Content, file.Entry})
	}
	if next.Operation == cluster.Update {
		payload.ValuesDiff = request.ValuesDiff(previousSpec, spec)
	}
	return payload
}

// Preview is the request that a submission would make.
type Preview struct {
	Digest       string            `json:"digest"`
	Kind         cluster.Operation `json:"kind"`
	Org          string            `json:"org"`
	Cluster      string            `json:"cluster"`
	Template     string            `json:"template"`
	Target       string            `json:"target"`
	BaseRevision int               `json:"baseRevision"`
	Lifetime     string            `json:"lifetime,omitempty"`
	Chosen
	Payload
	Unchanged       bool                `json:"unchanged,omitempty" doc:"True for an update that would only write the current revision again."`
	Changes         []cluster.Change    `json:"changes,omitempty"`
	Warnings        []Finding           `json:"warnings,omitempty"`
	Unchecked       string              `json:"unchecked,omitempty" doc:"Why there was no full dry run on the hub."`
	Rule            string              `json:"rule,omitempty"`
	ApprovalsNeeded int                 `json:"approvalsNeeded"`
	Quotas          []Quota             `json:"quotas,omitempty"`
	Allocations     map[string][]string `json:"allocations,omitempty"`
	Command         string              `json:"command,omitempty" doc:"The shell command that submits the same."`
}

func previewOf(p request.Preview) Preview {
	spec, plan := p.Draft.Spec, p.Plan
	_, warnings := findings(p.Problems)
	return Preview{
		Digest: plan.Digest(), Kind: plan.Operation, Org: spec.Org, Cluster: spec.Name, Template: spec.Template, Target: spec.Target,
		BaseRevision: plan.BaseRevision, Lifetime: plan.Lifetime.String(), Chosen: chosenOf(spec), Payload: payloadOf(p.PreviousSpec, spec, p.Previous, plan),
		Unchanged: p.Unchanged(), Changes: plan.Changes, Warnings: warnings, Unchecked: p.Unchecked, Rule: p.Needs.RuleName(), ApprovalsNeeded: p.Needs.Approvals(),
		Quotas: listOf(p.Quota, "", quotaOf).Body.Items, Allocations: allocationsOf(spec), Command: p.Command(),
	}
}
