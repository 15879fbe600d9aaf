package web

import (
	"net/http"

	"slipway.dev/slipway/internal/cost"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/web/view"
)

func (s *server) chooseOrg(w http.ResponseWriter, r *http.Request, _ identity.Caller) error {
	shell := s.shell(r, view.CatalogSection)
	if shell.Org.Org != "" {
		return redirect(w, r, view.CatalogPath(shell.Org.Org))
	}
	s.render(w, r, http.StatusOK, view.ChooseOrg(shell))
	return nil
}

func (s *server) showCatalog(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	entries, err := s.Requests.CatalogEntries(caller, r.PathValue("org"))
	if err != nil {
		return err
	}
	quota, err := s.Requests.Quota(r.Context(), caller, r.PathValue("org"))
	if err != nil {
		return err
	}
	page := view.CatalogPage{Offers: entries, Broken: s.Requests.BrokenTemplates(caller), Quota: quota}
	page.Query = view.Query{Path: r.URL.Path, Values: r.Form}
	page.Cost, err = s.Requests.OrgCost(r.Context(), caller, r.PathValue("org"))
	if err != nil {
		return err
	}
	page.StartingCosts = map[string]cost.Estimate{}
	for _, entry := range entries {
		page.StartingCosts[entry.Name] = s.Requests.StartingCost(r.PathValue("org"), entry)
	}
	if caller.MayRequest(r.PathValue("org")) == nil {
		page.Drafts, err = s.editor().Drafts(r.Context(), caller, r.PathValue("org"))
		if err != nil {
			return err
		}
	}
	s.render(w, r, http.StatusOK, view.Catalog(s.shell(r, view.CatalogSection), page))
	return nil
}

func (s *server) showTemplate(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	detail, err := s.Requests.Template(r.Context(), caller, r.PathValue("org"), r.PathValue("template"))
	if err != nil {
		return err
	}
	s.render(w, r, http.StatusOK, view.Template(s.shell(r, view.CatalogSection), detail))
	return nil
}
