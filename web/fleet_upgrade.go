package web

import (
	"net/http"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/web/view"
)

// upgradePage previews the upgrade of each cluster that the form names, as ORG/NAME.
func (s *server) upgradePage(r *http.Request, caller identity.Caller) (page view.UpgradePage, err error) {
	picked := slices.Compact(slices.Sorted(slices.Values(r.Form["cluster"])))
	if len(picked) > request.MaxUpgrades {
		return page, cluster.Refuse(cluster.TooLarge, "At most %d clusters can be upgraded in one go.", request.MaxUpgrades)
	}
	page.To, page.Reason = r.FormValue("to"), r.FormValue("reason")
	for _, key := range picked {
		org, name, _ := strings.Cut(key, "/")
		if err := caller.MayRequest(org); err != nil {
			return page, err
		}
		upgrade, err := s.Requests.PreviewUpgrade(r.Context(), caller, org, name, page.To)
		if err != nil {
			return page, err
		}
		page.Rows = append(page.Rows, view.UpgradeRow{BulkUpgradeItem: upgrade})
	}
	return page, nil
}

func (s *server) reviewUpgrades(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	page, err := s.upgradePage(r, caller)
	if err == nil {
		s.render(w, r, http.StatusOK, view.Upgrades(s.shell(r, view.FleetSection), page))
	}
	return err
}

// submitUpgrades submits one request for each cluster whose upgrade was reviewed. A refusal of one does not stop the others.
func (s *server) submitUpgrades(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	page, err := s.upgradePage(r, caller)
	if err != nil {
		return err
	}
	page.Submitted = true
	for i := range page.Rows {
		row := &page.Rows[i]
		digest := r.PostFormValue(row.DigestName())
		if row.Refusal != "" {
			continue
		} else if digest == "" {
			row.Refusal = "Its upgrade has not been reviewed."
			continue
		}
		row.Preview.Draft.Reason = page.Reason
		made, err := s.Requests.Submit(r.Context(), caller, row.Preview.Draft, digest)
		if problem, ok := s.shownInPlace(r, err); ok {
			row.Refusal = problem.Detail
		} else if err != nil {
			return err
		}
		row.RequestID = made.ID
	}
	s.render(w, r, http.StatusOK, view.Upgrades(s.shell(r, view.FleetSection), page))
	return nil
}
