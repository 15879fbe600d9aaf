package api

import (
	"context"
	"encoding/json"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/internal/values"
)

// Template is something that an org may order.
type Template struct {
	Name        string `json:"name"`
	Title       string `json:"title"`
	Description string `json:"description,omitempty"`
	Driver      string `json:"driver"`
}

func templateOf(t cluster.Template) Template {
	return Template{Name: t.Name, Title: t.Title, Description: t.Description, Driver: t.Driver}
}

func (h *handlers) listTemplates(_ context.Context, caller identity.Caller, in *orgInput) (*reply[List[Template]], error) {
	offers, err := h.Requests.CatalogEntries(caller, in.Org)
	return listOf(offers, "", func(offer request.CatalogEntry) Template { return templateOf(offer.Template) }), err
}

// TemplateDetail is a Template with all that its form is made from.
type TemplateDetail struct {
	Template
	Schema        json.RawMessage `json:"schema" doc:"The JSON Schema of the values."`
	OptionsSchema json.RawMessage `json:"optionsSchema,omitempty"`
	Defaults      string          `json:"defaults" doc:"YAML: the template's defaults, with the hub's values and the org's presets."`
	Starter       string          `json:"starter" doc:"YAML: the values that a new form opens with."`
	Locked        []cluster.Path  `json:"locked,omitempty"`
	Targets       []string        `json:"targets"`
	Credentials   []string        `json:"credentials,omitempty"`
}

type templateInput struct {
	Org      string `path:"org"`
	Template string `path:"template"`
	Target   string `query:"target" doc:"The default is the org's first."`
}

func (h *handlers) getTemplate(ctx context.Context, caller identity.Caller, in *templateInput) (*reply[TemplateDetail], error) {
	frame, err := h.Requests.Preview(ctx, caller, request.Draft{Operation: cluster.Create, Spec: cluster.Spec{Org: in.Org, Template: in.Template, Target: in.Target}})
	if err != nil {
		return nil, err
	}
	if wrong := frame.Problems.Where(func(p cluster.Problem) bool { return p.In == cluster.InTarget && p.Blocks() }); len(wrong) > 0 {
		return nil, invalid(cluster.InTarget, wrong[0].Message)
	}
	t := frame.Template
	detail := TemplateDetail{
		Template: templateOf(t), Schema: t.Schema, OptionsSchema: t.OptionsSchema, Defaults: values.Marshal(frame.Baseline), Starter: t.Starter, Locked: frame.Locked,
	}
	for _, target := range frame.Targets {
		detail.Targets = append(detail.Targets, target.Name)
	}
	for _, credential := range frame.Credentials {
		detail.Credentials = append(detail.Credentials, credential.Name)
	}
	return &reply[TemplateDetail]{detail}, nil
}

// Suggestion is a template that fits a paste.
type Suggestion struct {
	Template
	Reason string `json:"reason"`
}

type suggestInput struct {
	Org  string `path:"org"`
	Body Paste
}

func (h *handlers) suggestTemplates(_ context.Context, caller identity.Caller, in *suggestInput) (*reply[List[Suggestion]], error) {
	text, sources, err := in.Body.input()
	if err != nil {
		return nil, err
	}
	if text != "" {
		sources = slices.Insert(sources, 0, values.Source{Name: plan.ValuesSource, Bytes: []byte(text)})
	}
	suggestions, problems, err := h.Requests.Suggest(caller, in.Org, sources)
	if problems.Block() {
		err = &cluster.Error{Code: cluster.Invalid, Message: "The input cannot be read.", Problems: problems}
	}
	return listOf(suggestions, "", func(s plan.Suggestion) Suggestion { return Suggestion{templateOf(s.Template), s.Reason} }), err
}
