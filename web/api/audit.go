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
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Actor   string    `json:"actor" doc:"Empty for Slipway's own steps."`
	ActorID string    `json:"actorID"`
	Action  string    `json:"action"`
	Org     string    `json:"org"`
	Subject string    `json:"subject" doc:"The name of a cluster or token."`
	Request string    `json:"request"`
	Digest  string    `json:"digest"`
}

// AuditRowOf converts an audit record to the JSON form that the API and the exported files share.
func AuditRowOf(r fleet.AuditRow) AuditRow {
	return AuditRow{
		ID:      r.ID,
		Time:    r.Time,
		Actor:   r.Actor.Name,
		ActorID: r.Actor.ID,
		Action:  r.Action,
		Org:     r.Org,
		Subject: r.Subject,
		Request: r.RequestID,
		Digest:  r.Digest,
	}
}

// AuditFilter holds the query parameters of an audit log search.
type AuditFilter struct {
	Search string `query:"q"`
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
	page, err := h.Fleet.Audit(ctx, caller, in.Org, fleet.AuditQuery{Search: in.Search, After: in.After, Limit: min(in.Limit, maxPageSize)})
	return listOf(page.Items, page.Next, AuditRowOf), err
}
