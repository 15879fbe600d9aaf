package web

import (
	"net/http"
	"strconv"

	"github.com/go-chi/chi/v5"

	"slipway.dev/slipway/internal/portal"
	"slipway.dev/slipway/web/view"
)

const timelinePageSize = 150

func (s *server) showCluster(w http.ResponseWriter, r *http.Request, caller portal.Caller) error {
	org, name := chi.URLParam(r, "org"), chi.URLParam(r, "name")
	detail, err := s.portal.Cluster(r.Context(), caller, org, name)
	if err != nil {
		return err
	}
	before, _ := strconv.ParseInt(r.FormValue("before"), 10, 64)
	entries, err := s.portal.RecentEntries(r.Context(), caller, org, name, before, timelinePageSize)
	if err != nil {
		return err
	}
	page := view.ClusterPage{ClusterDetail: detail, Entries: entries, Older: before > 0}
	if page.Upkeep, err = s.portal.Upkeep(r.Context(), caller, org, name); err != nil {
		return err
	}
	if page.Removal, err = s.portal.Removal(r.Context(), caller, org, name); err != nil {
		return err
	}
	s.render(w, r, http.StatusOK, view.Cluster(s.shell(r, view.FleetSection), page))
	return nil
}
