package api

import (
	"context"
	"encoding/json"
	"slices"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/internal/values"
)

func templateOf(t cluster.Template) apitypes.Template {
	return apitypes.Template{Name: t.Name, Title: t.Title, Description: t.Description, Driver: t.Driver, Deprecated: t.Deprecated}
}

func (h *handlers) listTemplates(
	_ context.Context, caller identity.Caller, in *orgInput,
) (*reply[apitypes.List[apitypes.Template]], error) {
	entries, err := h.Requests.CatalogEntries(caller, in.Org)
	return listOf(entries, "", func(entry request.CatalogEntry) apitypes.Template { return templateOf(entry.Template) }), err
}

type templateInput struct {
	Org      string `path:"org"`
	Template string `path:"template"`
	Target   string `query:"target" doc:"The default is the org's first."`
}

func (h *handlers) getTemplate(ctx context.Context, caller identity.Caller, in *templateInput) (*reply[apitypes.TemplateDetail], error) {
	spec := cluster.Spec{Org: in.Org, Template: in.Template, Target: in.Target}
	preview, err := h.Requests.Preview(ctx, caller, request.Draft{Operation: cluster.Create, Spec: spec})
	if err != nil {
		return nil, err
	}
	wrong := preview.Problems.Where(func(p cluster.Problem) bool { return p.In == cluster.InTarget && p.Blocks() })
	if len(wrong) > 0 {
		return nil, invalid(cluster.InTarget, wrong[0].Message)
	}
	t := preview.Template
	detail := apitypes.TemplateDetail{
		Template:      templateOf(t),
		Schema:        t.Schema,
		OptionsSchema: t.OptionsSchema,
		Defaults:      values.Marshal(preview.Baseline),
		Starter:       plan.Starter(t, nil),
		Exposure:      t.Exposure,
		Choices:       t.Choices,
		Cost:          costOf(preview.Cost.After),
		Locked:        preview.Locked,
	}
	for _, target := range preview.Targets {
		detail.Targets = append(detail.Targets, target.Name)
	}
	for _, credential := range preview.Credentials {
		detail.Credentials = append(detail.Credentials, credential.Name)
	}
	return &reply[apitypes.TemplateDetail]{detail}, nil
}

// Suggestion is a template that fits pasted values or manifests, with the reason why.
type Suggestion struct {
	apitypes.Template
	Reason string `json:"reason"`
}

type suggestInput struct {
	Org  string `path:"org"`
	Body apitypes.Paste
}

func (h *handlers) suggestTemplates(
	_ context.Context, caller identity.Caller, in *suggestInput,
) (*reply[apitypes.List[Suggestion]], error) {
	text, sources, err := readPaste(in.Body)
	if err != nil {
		return nil, err
	}
	if text != "" {
		sources = slices.Insert(sources, 0, values.Source{Name: plan.ValuesSource, Bytes: []byte(text)})
	}
	suggestions, problems, err := h.Requests.Suggest(caller, in.Org, sources)
	if problems.HasBlocker() {
		err = &cluster.Error{Code: cluster.Invalid, Message: "The input cannot be read.", Problems: problems}
	}
	return listOf(suggestions, "", func(s plan.Suggestion) Suggestion { return Suggestion{templateOf(s.Template), s.Reason} }), err
}

type impactInput struct{ Body apitypes.TemplateDraft }

func (h *handlers) templateImpact(
	ctx context.Context, caller identity.Caller, in *impactInput,
) (*reply[apitypes.List[apitypes.Impact]], error) {
	var template cluster.Template
	if err := json.Unmarshal(in.Body.Template, &template); err != nil {
		return nil, cluster.Refuse(cluster.Invalid, "The template cannot be read: %v.", err)
	}
	impacts, err := h.Requests.TemplateImpact(ctx, caller, template)
	return listOf(impacts, "", func(i request.Impact) apitypes.Impact {
		problems, _ := findings(i.Problems)
		return apitypes.Impact{
			Org: i.Org, Cluster: i.Cluster, Problems: problems, Changes: i.Changes, Diff: i.Diff, CostChange: costChangeOf(i.Cost),
		}
	}), err
}
