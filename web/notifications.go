package web

import (
	"net/http"
	"strconv"
	"time"

	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/web/view"
)

func (s *server) showNotifications(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	notifications, err := s.Requests.Notifications(r.Context(), caller, r.FormValue("after"), pageSize)
	if err == nil {
		query := view.Query{Path: r.URL.Path, Values: r.Form}
		s.render(w, r, http.StatusOK, view.Notifications(s.shell(r, view.NotificationsSection), query, notifications.Items, notifications.Next))
	}
	return err
}

func (s *server) markNotificationsRead(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	until, _ := strconv.ParseInt(r.PostFormValue("until"), 10, 64)
	if err := s.Requests.MarkNotificationsRead(r.Context(), caller, time.UnixMilli(until)); err != nil {
		return err
	}
	return redirect(w, r, string(view.NotificationsSection))
}
