package web

import (
	"encoding/json"
	"io"
	"net/http"
	"path"
	"strings"
	"time"

	"slipway.dev/slipway/internal/fleet"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/spreadsheet"
	"slipway.dev/slipway/web/api"
	"slipway.dev/slipway/web/view"
)

const exportPageSize = 1000

func auditQuery(r *http.Request, limit int) fleet.AuditQuery {
	return fleet.AuditQuery{Search: r.FormValue("q"), Cluster: strings.TrimSpace(r.FormValue("cluster")), Limit: limit}
}

func (s *server) showAudit(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	query := auditQuery(r, pageSize)
	query.After = r.FormValue("after")
	rows, err := s.Fleet.Audit(r.Context(), caller, r.FormValue("org"), query)
	if err == nil {
		address := view.Query{Path: r.URL.Path, Values: r.Form}
		s.render(w, r, http.StatusOK, view.Audit(s.shell(r, view.AuditSection), address, rows.Items, rows.Next))
	}
	return err
}

// exportAudit streams every audit row that a search matches. An error half-way aborts the connection,
// so that a partial file cannot be mistaken for a complete one.
func (s *server) exportAudit(contentType string, start func(io.Writer) func(api.AuditRow) error) handler {
	return func(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
		query := auditQuery(r, exportPageSize)
		rows, err := s.Fleet.Audit(r.Context(), caller, r.FormValue("org"), query)
		if err != nil {
			return err
		}
		w.Header().Set("Content-Type", contentType)
		w.Header().Set("Content-Disposition", "attachment; filename="+path.Base(r.URL.Path))
		write := start(w)
		for {
			for _, row := range rows.Items {
				if write(api.AuditRowOf(row)) != nil {
					panic(http.ErrAbortHandler)
				}
			}
			if rows.Next == "" {
				return nil
			}
			query.After = rows.Next
			rows, err = s.Fleet.Audit(r.Context(), caller, r.FormValue("org"), query)
			if err != nil {
				s.log.Error("exporting the audit log", "error", err)
				panic(http.ErrAbortHandler)
			}
		}
	}
}

func auditAsJSONLines(w io.Writer) func(api.AuditRow) error {
	encoder := json.NewEncoder(w)
	return func(row api.AuditRow) error { return encoder.Encode(row) }
}

func auditAsCSV(w io.Writer) func(api.AuditRow) error {
	write := func(cells ...string) error { return spreadsheet.Write(w, cells) }
	// If this write fails, so does the next.
	_ = write(spreadsheet.ByteOrderMark+"time", "actor", "actorID", "action", "org", "subject", "request", "digest",
		"cluster", "operation", "detail")
	return func(r api.AuditRow) error {
		return write(r.Time.Format(time.RFC3339Nano), r.Actor, r.ActorID, r.Action, r.Org, r.Subject, r.Request, r.Digest,
			r.Cluster, r.Operation, r.Detail)
	}
}
