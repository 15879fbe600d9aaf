package api

import (
	"context"
	"math"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/cost"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/policy"
)

func quotaOf(m policy.QuotaStatus) apitypes.Quota {
	quota := apitypes.Quota{Scope: "org", Unit: m.Unit, Currency: m.Currency, Limit: m.Limit, Used: m.After}
	if m.Personal {
		quota.Scope = "user"
	}
	return quota
}

type orgInput struct {
	Org string `path:"org"`
}

func (h *handlers) listQuotas(ctx context.Context, caller identity.Caller, in *orgInput) (*reply[apitypes.List[apitypes.Quota]], error) {
	quotas, err := h.Requests.Quota(ctx, caller, in.Org)
	return listOf(quotas, "", quotaOf), err
}

func allocationsOf(spec cluster.Spec) map[string][]string {
	texts := map[string][]string{}
	for network, prefixes := range spec.Allocations {
		for _, prefix := range prefixes {
			texts[network] = append(texts[network], prefix.String())
		}
	}
	return texts
}

func commentsIn(history []cluster.Entry) (comments []apitypes.Comment) {
	for _, entry := range history {
		if cluster.Action(entry.Type) == cluster.Comment {
			comments = append(comments, apitypes.Comment{Author: entry.Actor, Time: entry.Time, Text: entry.Message})
		}
	}
	return comments
}

type commentInput struct {
	RequestPath
	Body struct {
		Comment string `json:"comment"`
	}
}

func (h *handlers) comment(ctx context.Context, caller identity.Caller, in *commentInput) (*struct{}, error) {
	return nil, h.Requests.Comment(ctx, caller, in.Org, in.ID, in.Body.Comment)
}

func costOf(e cost.Estimate) apitypes.Cost {
	cents := func(amount float64) float64 { return math.Round(amount*100) / 100 }
	return apitypes.Cost{
		Currency: e.Currency, Least: cents(e.Least), Most: cents(e.Most), Unlimited: e.Unlimited, Unpriced: e.Unpriced, Text: e.String(),
	}
}

func costChangeOf(c cost.Change) apitypes.CostChange {
	return apitypes.CostChange{Cost: costOf(c.After), OldCost: costOf(c.Before)}
}

func (h *handlers) getOrgCost(ctx context.Context, caller identity.Caller, in *orgInput) (*reply[apitypes.Cost], error) {
	total, err := h.Requests.OrgCost(ctx, caller, in.Org)
	if err == nil && total.IsZero() {
		err = cluster.Refuse(cluster.NotFound, "The operator has given no prices.")
	}
	return &reply[apitypes.Cost]{costOf(total)}, err
}
