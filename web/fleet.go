package web

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/fleet"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/spreadsheet"
	"slipway.dev/slipway/web/api"
	"slipway.dev/slipway/web/view"
)

// pageSize is the number of rows in a list.
const pageSize = 50

func filterOf(form url.Values) fleet.Filter {
	isOn := func(name string) bool {
		on, _ := strconv.ParseBool(form.Get(name))
		return on
	}
	return fleet.Filter{
		Search: form.Get("q"), Phase: cluster.Phase(form.Get("phase")), Template: form.Get("template"), Target: form.Get("target"),
		Version: form.Get("version"), Selector: form.Get("selector"), Owner: form.Get("owner"),
		Support: config.SupportState(form.Get("support")), Stuck: isOn("stuck"), Behind: isOn("behind"),
	}
}

func (s *server) showFleet(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	if err := api.CheckFilters(r.Form, "org"); err != nil {
		return err
	}
	query := fleet.Query{Filter: filterOf(r.Form), Sort: r.FormValue("sort"), After: r.FormValue("after"), Limit: pageSize}
	found, err := s.Fleet.List(r.Context(), caller, r.FormValue("org"), query)
	page := view.FleetPage{Query: view.Query{Path: r.URL.Path, Values: r.Form}, Clusters: found.Items, Next: found.Next, Facets: found.Facets}
	status := http.StatusOK
	if cluster.CodeOf(err) == cluster.Malformed {
		status, page.Refusal = http.StatusBadRequest, err.Error()
	} else if err != nil {
		return err
	}
	shell := s.shell(r, view.FleetSection)
	targets, err := s.Requests.GitTargets(caller, shell.Org.Org)
	page.CanAdopt = err == nil && len(targets) > 0
	s.render(w, r, status, view.Fleet(shell, page))
	return nil
}

// exportFleet reads all rows before it sends one, so that a partial file cannot be mistaken for a complete one.
func (s *server) exportFleet(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	if err := api.CheckFilters(r.Form, "org"); err != nil {
		return err
	}
	rows := [][]string{slices.Clone(apitypes.ClusterColumns)}
	rows[0][0] = spreadsheet.ByteOrderMark + rows[0][0]
	for query := (fleet.Query{Filter: filterOf(r.Form), Sort: r.FormValue("sort"), Limit: exportPageSize}); ; {
		page, err := s.Fleet.List(r.Context(), caller, r.FormValue("org"), query)
		if err != nil {
			return err
		}
		for _, c := range page.Items {
			rows = append(rows, api.ClusterOf(c).Cells())
		}
		if page.Next == "" {
			break
		}
		query.After = page.Next
	}
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", "attachment; filename=clusters.csv")
	_ = spreadsheet.Write(w, rows...) // The client has gone.
	return nil
}

func (s *server) transferCluster(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	org, name := r.PathValue("org"), r.PathValue("name")
	if err := s.Requests.Transfer(r.Context(), caller, org, name, strings.TrimSpace(r.PostFormValue("owner"))); err != nil {
		return err
	}
	return redirect(w, r, view.ClusterPath(org, name))
}
