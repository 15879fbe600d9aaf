package api

import (
	"cmp"
	"context"
	"encoding/json"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/portal"
	"slipway.dev/slipway/internal/values"
)

// Submission asks for a cluster to be created, updated or deleted.
// An update keeps whatever it leaves out.
type Submission struct {
	Kind    cluster.Operation `json:"kind" enum:"create,update,delete"`
	Cluster string            `json:"cluster"`
	Choices
	BaseRevision int `json:"baseRevision,omitempty" doc:"The revision that an update or delete starts from."`
}

// Choices is what a request may say of its cluster. An edit keeps whatever it leaves out.
type Choices struct {
	Template   string                     `json:"template,omitempty"`
	Target     string                     `json:"target,omitempty" doc:"The default is the org's first."`
	Values     *string                    `json:"values,omitempty" doc:"YAML text: values, or manifests to import."`
	Credential string                     `json:"credential,omitempty"`
	Options    map[string]json.RawMessage `json:"options,omitempty"`
	Labels     map[string]string          `json:"labels,omitempty"`
	Lifetime   string                     `json:"lifetime,omitempty"`
	Reason     string                     `json:"reason,omitempty"`
}

type submitInput struct {
	Org  string `path:"org"`
	Body Submission
}

type submitted struct {
	Location string `header:"Location"`
	Body     Request
}

func (h *handlers) submit(ctx context.Context, caller portal.Caller, in *submitInput) (*submitted, error) {
	draft, err := h.draftOf(ctx, caller, in.Org, in.Body)
	if err != nil {
		return nil, err
	}
	return h.submitDraft(ctx, caller, draft)
}

func (h *handlers) submitDraft(ctx context.Context, caller portal.Caller, draft portal.Draft) (*submitted, error) {
	request, err := h.portal.Submit(ctx, caller, draft, "")
	if err != nil {
		return nil, err
	}
	return &submitted{Location: Prefix + "/orgs/" + request.Spec.Org + "/requests/" + request.ID, Body: requestOf(request)}, nil
}

func (h *handlers) draftOf(ctx context.Context, caller portal.Caller, org string, body Submission) (draft portal.Draft, err error) {
	draft = portal.Draft{Operation: cluster.Create, Spec: cluster.Spec{Org: org, Name: body.Cluster}}
	if body.Kind == cluster.Create && body.Template == "" {
		problems := cluster.Problems{{In: cluster.InTemplate, Message: "is required"}}
		return draft, &cluster.Error{Code: cluster.Invalid, Message: "A create needs a template.", Problems: problems}
	}
	if body.Kind != cluster.Create {
		if draft, err = h.portal.DraftOfRevision(ctx, caller, org, body.Cluster, body.Kind, body.BaseRevision); err != nil {
			return draft, err
		}
	}
	draft.BaseRevision = body.BaseRevision
	return body.over(draft)
}

type editInput struct {
	RequestPath
	Body Choices
}

func (h *handlers) edit(ctx context.Context, caller portal.Caller, in *editInput) (*reply[Request], error) {
	draft, err := h.portal.DraftOfRequest(ctx, caller, in.Org, in.ID)
	if err != nil {
		return nil, err
	}
	// A request that has ended is refused, where a form would start a new one like it.
	draft.RequestID = in.ID
	if draft, err = in.Body.over(draft); err != nil {
		return nil, err
	}
	request, err := h.portal.Submit(ctx, caller, draft, "")
	return &reply[Request]{requestOf(request)}, err
}

func (body Choices) over(draft portal.Draft) (portal.Draft, error) {
	draft.Reason = cmp.Or(body.Reason, draft.Reason)
	spec := &draft.Spec
	spec.Template, spec.Target = cmp.Or(body.Template, spec.Template), cmp.Or(body.Target, spec.Target)
	spec.Credential, spec.Lifetime = cmp.Or(body.Credential, spec.Credential), cmp.Or(body.Lifetime, spec.Lifetime)
	if body.Labels != nil {
		spec.Labels = body.Labels
	}
	if body.Values != nil {
		spec.Values = *body.Values
	}
	if len(spec.Values) > values.MaxBytes {
		return draft, cluster.Refuse(cluster.TooLarge, "Values can be at most 1 MiB.")
	}
	if body.Options != nil {
		// JSON is YAML, and keeps every number as it was written.
		text, err := json.Marshal(body.Options)
		spec.Options = string(text)
		return draft, err
	}
	return draft, nil
}
