package api

import (
	"cmp"
	"context"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/fleet"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/rollout"
)

// countOrShare describes apitypes.WaveSize in the OpenAPI document.
type countOrShare struct{}

func (countOrShare) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{OneOf: []*huma.Schema{{Type: huma.TypeInteger, Maximum: new(1e9)}, {Type: huma.TypeString}}}
}

func (h *handlers) registerRollouts(api huma.API) {
	api.OpenAPI().Components.Schemas.RegisterTypeAlias(reflect.TypeFor[apitypes.WaveSize](), reflect.TypeFor[countOrShare]())
	const path = apitypes.Prefix + "/rollouts"
	registerAt(h, api, "start-rollout", http.MethodPost, path, http.StatusCreated, h.startRollout)
	registerAt(h, api, "preview-rollout", http.MethodPost, path+"/preview", http.StatusOK, h.previewRollout)
	registerAt(h, api, "list-rollouts", http.MethodGet, path, http.StatusOK, h.listRollouts)
	registerAt(h, api, "get-rollout", http.MethodGet, path+"/{id}", http.StatusOK, h.getRollout)
	registerAt(h, api, "get-rollout-difference", http.MethodGet, path+"/{id}/clusters/{org}/{name}", http.StatusOK, h.getRolloutDifference)
	for _, verb := range apitypes.RolloutVerbs {
		registerAt(h, api, string(verb)+"-rollout", http.MethodPost, path+"/{id}/"+string(verb), http.StatusOK, h.decideRollout(verb))
	}
}

func orderOf(body apitypes.RolloutOrder) rollout.Order {
	f := body.Filter
	return rollout.Order{
		Orgs: body.Orgs, Clusters: body.Clusters, Change: body.Change, Reason: body.Reason,
		Waves:       convertAll(body.Waves, func(size apitypes.WaveSize) string { return size.String() }),
		MaxFailures: body.MaxFailures, Soak: body.Soak, Deadline: body.Deadline,
		Filter: fleet.Filter{
			Selector: body.Selector, Search: f.Search, Template: f.Template, Target: f.Target, Version: f.Version, Phase: f.Phase,
			Owner: f.Owner, Support: config.SupportState(f.Support), Stuck: f.Stuck, Behind: f.Behind,
		},
	}
}

func rolloutOf(r rollout.Summary) apitypes.Rollout {
	return apitypes.Rollout{
		ID: r.ID, State: r.State, Digest: r.Digest, Requester: r.Requester.Name, Reason: r.Reason, Outcome: r.Outcome, Change: r.Change,
		Wave: r.Wave, MaxFailures: r.Pace.MaxFailures, Soak: r.Pace.Soak.String(), Deadline: r.Pace.Deadline.String(),
		Counts: r.Counts, CreatedAt: r.CreatedAt,
	}
}

func differenceOf(d rollout.Difference) apitypes.RolloutDifference {
	_, warnings := findings(d.Warnings)
	return apitypes.RolloutDifference{Changes: d.Changes, Warnings: warnings, Diff: d.Diff}
}

func rolloutDetailOf(r rollout.Detail) *reply[apitypes.RolloutDetail] {
	keys := func(members []cluster.Member) []string { return convertAll(members, cluster.Member.Key) }
	return &reply[apitypes.RolloutDetail]{apitypes.RolloutDetail{
		Rollout: rolloutOf(r.Summary()), LapsesAt: r.Lapses, CostChange: costChangeOf(r.Cost),
		Waves:     convertAll(r.Waves(), keys),
		Approvers: convertAll(r.Approvals, func(a cluster.Approval) string { return a.Name }),
		Clusters: convertAll(r.Members, func(m cluster.Member) apitypes.RolloutCluster {
			return apitypes.RolloutCluster{
				Org: m.Org, Name: m.Name, Wave: m.Wave, State: m.State, Note: m.Note, Request: m.RequestID, Destructive: m.Destructive,
			}
		}),
		Groups: convertAll(r.Groups, func(g rollout.Group) apitypes.RolloutGroup {
			return apitypes.RolloutGroup{Clusters: keys(g.Members), RolloutDifference: differenceOf(g.Difference)}
		}),
		Missing: convertAll(r.Missing, func(m rollout.Missing) apitypes.MissingApprovals {
			return apitypes.MissingApprovals{Org: m.Org, Rule: m.Rule.Name, Approvals: m.Approvals, Clusters: m.Clusters, Text: m.String()}
		}),
	}}
}

type orderInput struct{ Body apitypes.RolloutOrder }

func (h *handlers) previewRollout(ctx context.Context, caller identity.Caller, in *orderInput) (*reply[apitypes.RolloutDetail], error) {
	preview, err := h.Rollouts.Preview(ctx, caller, orderOf(in.Body))
	return rolloutDetailOf(preview.Detail), err
}

func (h *handlers) startRollout(ctx context.Context, caller identity.Caller, in *orderInput) (*reply[apitypes.RolloutDetail], error) {
	started, err := h.Rollouts.Start(ctx, caller, orderOf(in.Body), in.Body.Digest)
	return rolloutDetailOf(started), err
}

type listRolloutsInput struct {
	State cluster.RolloutState `query:"state" enum:"pending,running,paused,completed,rejected,aborted"`
	apitypes.Paging
}

func (h *handlers) listRollouts(
	ctx context.Context, caller identity.Caller, in *listRolloutsInput,
) (*reply[apitypes.List[apitypes.Rollout]], error) {
	page, err := h.Rollouts.List(ctx, caller, rollout.Query{State: in.State, After: in.After, Limit: min(in.Limit, maxPageSize)})
	return listOf(page.Items, page.Next, rolloutOf), err
}

// RolloutPath holds the URL path parameter that names a rollout.
type RolloutPath struct {
	ID string `path:"id"`
}

func (h *handlers) getRollout(ctx context.Context, caller identity.Caller, in *RolloutPath) (*reply[apitypes.RolloutDetail], error) {
	detail, err := h.Rollouts.Rollout(ctx, caller, in.ID)
	return rolloutDetailOf(detail), err
}

type differenceInput struct {
	RolloutPath
	ClusterPath
}

func (h *handlers) getRolloutDifference(
	ctx context.Context, caller identity.Caller, in *differenceInput,
) (*reply[apitypes.RolloutDifference], error) {
	difference, err := h.Rollouts.Difference(ctx, caller, in.ID, in.Org+"/"+in.Name)
	return &reply[apitypes.RolloutDifference]{differenceOf(difference)}, err
}

type rolloutDecisionInput struct {
	RolloutPath
	Body *apitypes.RolloutDecision
}

func (h *handlers) decideRollout(verb apitypes.Verb) operation[rolloutDecisionInput, reply[apitypes.RolloutDetail]] {
	return func(ctx context.Context, caller identity.Caller, in *rolloutDecisionInput) (*reply[apitypes.RolloutDetail], error) {
		detail, err := h.DecideRollout(ctx, caller, in.ID, verb, *cmp.Or(in.Body, &apitypes.RolloutDecision{}))
		return rolloutDetailOf(detail), err
	}
}

// DecideRollout does one of the RolloutVerbs, for the pages and the API alike.
func (s Services) DecideRollout(
	ctx context.Context, caller identity.Caller, id string, verb apitypes.Verb, d apitypes.RolloutDecision,
) (rollout.Detail, error) {
	switch verb {
	case apitypes.Approve:
		return s.Rollouts.Approve(ctx, caller, id, d.Digest)
	case apitypes.Reject:
		return s.Rollouts.Reject(ctx, caller, id, d.Digest, d.Reason)
	case apitypes.Pause:
		return s.Rollouts.Pause(ctx, caller, id, d.Reason)
	case apitypes.Resume:
		return s.Rollouts.Resume(ctx, caller, id, d.Reason)
	case apitypes.Abort:
		return s.Rollouts.Abort(ctx, caller, id, d.Reason)
	case apitypes.Skip:
		return s.Rollouts.Skip(ctx, caller, id, d.Cluster)
	case apitypes.Retry:
		return s.Rollouts.Retry(ctx, caller, id)
	default:
		return s.Rollouts.OverrideWindows(ctx, caller, id, d.Reason)
	}
}
