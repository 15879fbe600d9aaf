package web

import (
	"net/http"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/web/view"
)

func (s *server) showInbox(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	page, err := s.requestsPage(r, caller, request.Query{Inbox: true})
	if err == nil {
		page.Rollouts, err = s.Rollouts.Awaiting(r.Context(), caller)
	}
	if err == nil {
		page.Access, err = s.Access.Awaiting(r.Context(), caller)
	}
	if err == nil {
		s.render(w, r, http.StatusOK, view.Inbox(s.shell(r, view.InboxSection), page))
	}
	return err
}

func (s *server) listRequests(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	page, err := s.requestsPage(r, caller, request.Query{
		Org: r.FormValue("org"), State: cluster.State(r.FormValue("state")), Mine: r.FormValue("mine") != "",
	})
	if err == nil {
		s.render(w, r, http.StatusOK, view.Requests(s.shell(r, view.RequestsSection), page))
	}
	return err
}

func (s *server) requestsPage(r *http.Request, caller identity.Caller, query request.Query) (view.RequestsPage, error) {
	query.After, query.Limit = r.FormValue("after"), pageSize
	requests, err := s.Requests.List(r.Context(), caller, query)
	return view.RequestsPage{Query: view.Query{Path: r.URL.Path, Values: r.Form}, Requests: requests.Items, Next: requests.Next}, err
}
