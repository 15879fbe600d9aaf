package web

import (
	"net/http"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/portal"
	"slipway.dev/slipway/web/view"
)

// pageSize is the number of rows in a list.
const pageSize = 50

func (s *server) showFleet(w http.ResponseWriter, r *http.Request, caller portal.Caller) error {
	org := r.FormValue("org")
	query := portal.FleetQuery{
		Search: r.FormValue("q"), Phase: cluster.Phase(r.FormValue("phase")), Template: r.FormValue("template"),
		Target: r.FormValue("target"), Version: r.FormValue("version"), After: r.FormValue("after"), Limit: pageSize,
	}
	fleet, err := s.portal.Fleet(r.Context(), caller, org, query)
	if err != nil {
		return err
	}
	page := view.FleetPage{Query: view.Query{Path: r.URL.Path, Values: r.Form}, Clusters: fleet.Items, Next: fleet.Next, Facets: fleet.Facets}
	shell := s.shell(r, view.FleetSection)
	targets, err := s.portal.GitTargets(caller, shell.Org.Org)
	page.CanAdopt = err == nil && len(targets) > 0
	s.render(w, r, http.StatusOK, view.Fleet(shell, page))
	return nil
}
