package api

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/fleet"
	"slipway.dev/slipway/internal/identity"
)

// AuditRow is one record of the audit log: who did what, and when.
type AuditRow struct {
	ID        string    `json:"id"`
	Time      time.Time `json:"time"`
	Actor     string    `json:"actor" doc:"Slipway, for its own steps."`
	ActorID   string    `json:"actorID"`
	Action    string    `json:"action"`
	Org       string    `json:"org"`
	Subject   string    `json:"subject" doc:"The name of a cluster or token."`
	Request   string    `json:"request"`
	Digest    string    `json:"digest"`
	Cluster   string    `json:"cluster"`
	Operation string    `json:"operation" doc:"What the request does: create, update, delete or adopt."`
	Detail    string    `json:"detail" doc:"The reason or the comment that the actor gave."`
}

// AuditRowOf converts an audit record to the JSON form that the API and the exported files share.
func AuditRowOf(r fleet.AuditRow) AuditRow {
	return AuditRow{
		ID:        r.ID,
		Time:      r.Time,
		Actor:     r.ActorName(),
		ActorID:   r.Actor.ID,
		Action:    r.Action,
		Org:       r.Org,
		Subject:   r.Subject,
		Request:   r.RequestID,
		Digest:    r.Digest,
		Cluster:   r.Cluster,
		Operation: string(r.Operation),
		Detail:    r.Detail,
	}
}

// AuditFilter holds the query parameters of an audit log search.
type AuditFilter struct {
	Search  string `query:"q"`
	Cluster string `query:"cluster" doc:"The whole name of a cluster."`
	apitypes.Paging
}

type auditInput struct {
	Org string `path:"org"`
	AuditFilter
}

func (h *handlers) auditAll(ctx context.Context, caller identity.Caller, in *AuditFilter) (*reply[apitypes.List[AuditRow]], error) {
	return h.audit(ctx, caller, &auditInput{AuditFilter: *in})
}

func (h *handlers) audit(ctx context.Context, caller identity.Caller, in *auditInput) (*reply[apitypes.List[AuditRow]], error) {
	query := fleet.AuditQuery{Search: in.Search, Cluster: in.Cluster, After: in.After, Limit: min(in.Limit, maxPageSize)}
	page, err := h.Fleet.Audit(ctx, caller, in.Org, query)
	return listOf(page.Items, page.Next, AuditRowOf), err
}
