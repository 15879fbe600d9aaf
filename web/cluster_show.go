package web

import (
	"net/http"
	"strconv"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/timeline"
	"slipway.dev/slipway/web/view"
)

func (s *server) showCluster(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	org, name := r.PathValue("org"), r.PathValue("name")
	detail, err := s.Fleet.Cluster(r.Context(), caller, org, name)
	if err != nil {
		return err
	}
	page := view.ClusterPage{ClusterDetail: detail}
	if detail.Phase != cluster.Deleted {
		if err := s.addPresentState(&page, r, caller); err != nil {
			return err
		}
	}
	if err := s.addTimeline(&page, r, caller); err != nil {
		return err
	}
	s.render(w, r, http.StatusOK, view.Cluster(s.shell(r, view.FleetSection), page))
	return nil
}

// addPresentState adds what only a cluster that is not deleted has.
func (s *server) addPresentState(page *view.ClusterPage, r *http.Request, caller identity.Caller) (err error) {
	org, name := page.Org, page.Name
	page.ClusterActions, err = s.Requests.ClusterActions(r.Context(), caller, org, name)
	if err != nil {
		return err
	}
	page.Drift, err = s.Fleet.DriftForPage(r.Context(), page.ClusterDetail, r.Header.Get(refreshHeader) != "")
	if err != nil {
		return err
	}
	page.AddOns = s.Fleet.AddOns(r.Context(), page.ClusterDetail, page.Drift)
	page.Edits, err = s.Fleet.HandEditsBesideDrift(r.Context(), caller, org, name, page.Drift)
	if err != nil {
		return err
	}
	page.Resolutions, err = s.Requests.ResolutionsOf(r.Context(), caller, org, name, page.Drift, page.Edits.HandEdits)
	if err != nil {
		return err
	}
	page.Removal, err = s.Fleet.DeletionProgress(r.Context(), caller, org, name)
	if err != nil {
		return err
	}
	page.Trouble, err = s.Fleet.Trouble(r.Context(), caller, page.ClusterDetail)
	return err
}

// refreshHeader is sent by a page that fetches itself again.
const refreshHeader = "Slipway-Refresh"

// addTimeline adds the timeline's chart and list to the page. The before parameter pages the list, but not the chart.
func (s *server) addTimeline(page *view.ClusterPage, r *http.Request, caller identity.Caller) error {
	history, err := s.Fleet.History(r.Context(), caller, page.Org, page.LastingName(), 0)
	if err != nil {
		return err
	}
	query, now := r.URL.Query(), time.Now()
	chosen := timeline.RangeOf(query.Get("range"))
	window := chosen.Window(history, now)
	page.Chart = timeline.NewChart(history, page.Objects, window, now)

	filter := timeline.Filter{Show: timeline.EntryKinds(query.Get("show")), Search: query.Get("q")}
	if len(page.Objects) > 0 {
		filter.Main = page.Objects[0].String()
	}
	if chosen.Key != "" {
		filter.Window = &window
	}
	if before, _ := strconv.ParseInt(query.Get("before"), 10, 64); before > 0 {
		page.Older = true
		history, err = s.Fleet.History(r.Context(), caller, page.Org, page.LastingName(), before)
		if err != nil {
			return err
		}
	}
	page.Rows, page.Before = timeline.Page(history, filter)
	query.Del("before")
	page.Query = view.Query{Path: r.URL.Path, Values: query}
	return nil
}
