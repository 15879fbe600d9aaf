package api

import (
	"cmp"
	"context"
	"encoding/json"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/internal/values"
)

// readPaste returns the pasted text, and the uploaded files that are layered over it.
func readPaste(p apitypes.Paste) (text string, sources []values.Source, err error) {
	text = *cmp.Or(p.Values, new(""))
	size := len(text)
	for _, upload := range p.Uploads {
		sources = append(sources, values.Source{Name: upload.Name, Bytes: upload.Content})
		size += len(upload.Content)
	}
	if size > values.MaxBytes {
		err = cluster.Refuse(cluster.TooLarge, "Values can be at most 1 MiB.")
	}
	return text, sources, err
}

type submitInput struct {
	Org  string `path:"org"`
	Body apitypes.Submission
}

func (h *handlers) submit(ctx context.Context, caller identity.Caller, in *submitInput) (proposal, error) {
	var err error
	body := in.Body
	draft := request.Draft{Operation: cluster.Create, Spec: cluster.Spec{Org: in.Org, Name: in.Body.Cluster}}
	switch {
	case body.Kind == cluster.Create && body.Template == "":
		err = invalid(cluster.InTemplate, "is required")
	case body.Kind == cluster.Create:
	case body.BaseRevision == nil:
		draft, err = h.Requests.DraftOfCluster(ctx, caller, in.Org, body.Cluster, body.Kind)
	default:
		draft, err = h.Requests.DraftOfRevision(ctx, caller, in.Org, body.Cluster, body.Kind, *body.BaseRevision)
	}
	if err != nil {
		return proposal{}, err
	}
	if body.Kind == cluster.Delete && body.Template != "" && body.Template != draft.Spec.Template {
		return proposal{}, invalid(cluster.InTemplate, "is "+draft.Spec.Template)
	}
	return applyFields(body.RequestFields, draft)
}

func (h *handlers) findIdentical(ctx context.Context, caller identity.Caller, in *submitInput) (*reply[apitypes.Request], error) {
	p, err := h.submit(ctx, caller, in)
	if err != nil {
		return nil, err
	}
	open, err := h.Requests.Identical(ctx, caller, p.Draft)
	return &reply[apitypes.Request]{requestOf(open)}, err
}

type editInput struct {
	RequestPath
	Body apitypes.Edit
}

func (h *handlers) edit(ctx context.Context, caller identity.Caller, in *editInput) (proposal, error) {
	draft, err := h.Requests.DraftOfRequest(ctx, caller, in.Org, in.ID)
	if err != nil {
		return proposal{}, err
	}
	name := cmp.Or(in.Body.Cluster, draft.Spec.Name)
	if draft.Operation != cluster.Create && name != draft.Spec.Name {
		return proposal{}, invalid(cluster.InName, "cannot be changed from "+draft.Spec.Name)
	}
	// Setting the id makes an edit of a closed request fail. The form would start a copy of it instead.
	draft.RequestID = in.ID
	draft.Spec.Name = name
	return applyFields(in.Body.RequestFields, draft)
}

// applyFields copies the fields that a submission sets onto a draft. Fields that it leaves out keep the draft's values.
func applyFields(body apitypes.RequestFields, draft request.Draft) (_ proposal, err error) {
	draft.Reason = cmp.Or(body.Reason, draft.Reason)
	draft.Set = body.Set
	draft.AcceptLeftOut = body.AcceptLeftOut
	draft.SetOptions = body.SetOptions
	draft.RefreshTemplate = draft.RefreshTemplate || body.RefreshTemplate
	spec := &draft.Spec
	spec.Template = cmp.Or(body.Template, spec.Template)
	spec.Target = cmp.Or(body.Target, spec.Target)
	spec.Credential = cmp.Or(body.Credential, spec.Credential)
	spec.Lifetime = cmp.Or(body.Lifetime, spec.Lifetime)
	spec.Choices = cluster.WithChoices(spec.Choices, body.Choices)
	draft.FollowsChoices = len(body.Choices) > 0 && body.Values == nil && len(body.Uploads) == 0
	if body.Labels != nil {
		spec.Labels = body.Labels
	}
	if body.Values != nil || len(body.Uploads) > 0 {
		spec.Values, draft.Sources, err = readPaste(body.Paste)
		if err != nil {
			return proposal{}, err
		}
	}
	switch {
	case body.Options != nil && body.OptionsYAML != nil:
		err = invalid(cluster.InOptions, "cannot go together with optionsYAML")
	case body.OptionsYAML != nil:
		spec.Options = *body.OptionsYAML
	case body.Options != nil:
		// JSON is YAML, and keeps every number as it was written.
		var text []byte
		text, err = json.Marshal(body.Options)
		spec.Options = string(text)
	}
	return proposal{draft, body.Reviewed}, err
}

func invalid(in cluster.InputPart, message string) error {
	return &cluster.Error{
		Code:     cluster.Invalid,
		Message:  "The " + string(in) + " " + message + ".",
		Problems: cluster.Problems{{In: in, Message: message}},
	}
}
