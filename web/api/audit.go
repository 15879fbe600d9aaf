package api

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/fleet"
	"slipway.dev/slipway/internal/identity"
)

// AuditRow is who did what to which digest.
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

// AuditRowOf gives a row the shape that the API and the exports share.
func AuditRowOf(r fleet.AuditRow) AuditRow {
	return AuditRow{ID: r.ID, Time: r.Time, Actor: r.Actor.Name, ActorID: r.Actor.ID, Action: r.Action, Org: r.Org, Subject: r.Subject, Request: r.RequestID, Digest: r.Digest}
}

// AuditFilter narrows the audit log.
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
