package web

import (
	"net/http"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/fleet"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/web/view"
)

// pageSize is the number of rows in a list.
const pageSize = 50

func (s *server) showFleet(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	org := r.FormValue("org")
	query := fleet.Query{
		Search: r.FormValue("q"), Phase: cluster.Phase(r.FormValue("phase")), Template: r.FormValue("template"),
		Target: r.FormValue("target"), Version: r.FormValue("version"), After: r.FormValue("after"), Limit: pageSize,
		Stuck: r.FormValue("stuck") != "",
	}
	found, err := s.Fleet.List(r.Context(), caller, org, query)
	if err != nil {
		return err
	}
	page := view.FleetPage{Query: view.Query{Path: r.URL.Path, Values: r.Form}, Clusters: found.Items, Next: found.Next, Facets: found.Facets}
	shell := s.shell(r, view.FleetSection)
	targets, err := s.Requests.GitTargets(caller, shell.Org.Org)
	page.CanAdopt = err == nil && len(targets) > 0
	s.render(w, r, http.StatusOK, view.Fleet(shell, page))
	return nil
}
