package api

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/policy"
)

// Quota is one limit, and how much of it is used.
type Quota struct {
	Scope string `json:"scope" enum:"org,user"`
	Unit  string `json:"unit" enum:"clusters,nodes"`
	Limit int    `json:"limit"`
	Used  int    `json:"used" doc:"Open requests count. On a request, this is the usage once it is delivered."`
}

func quotaOf(m policy.QuotaStatus) Quota {
	quota := Quota{Scope: "org", Unit: m.Unit, Limit: m.Limit, Used: m.After}
	if m.Personal {
		quota.Scope = "user"
	}
	return quota
}

type orgInput struct {
	Org string `path:"org"`
}

func (h *handlers) listQuotas(ctx context.Context, caller identity.Caller, in *orgInput) (*reply[List[Quota]], error) {
	meters, err := h.Requests.Quota(ctx, caller, in.Org)
	return listOf(meters, "", quotaOf), err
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

// Comment is one message in a request's thread.
type Comment struct {
	Author string    `json:"author"`
	Time   time.Time `json:"time"`
	Text   string    `json:"text"`
}

func commentsIn(history []cluster.Entry) (comments []Comment) {
	for _, entry := range history {
		if cluster.Action(entry.Type) == cluster.Comment {
			comments = append(comments, Comment{Author: entry.Actor, Time: entry.Time, Text: entry.Message})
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
