package web

import (
	"net/http"
	"strconv"
	"time"

	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/web/view"
)

const newsPageSize = 100

func (s *server) showNews(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	news, err := s.Requests.Notifications(r.Context(), caller, newsPageSize)
	if err == nil {
		s.render(w, r, http.StatusOK, view.Notifications(s.shell(r, view.NewsSection), news))
	}
	return err
}

func (s *server) markNewsRead(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	until, _ := strconv.ParseInt(r.PostFormValue("until"), 10, 64)
	if err := s.Requests.MarkNotificationsRead(r.Context(), caller, time.UnixMilli(until)); err != nil {
		return err
	}
	return redirect(w, r, string(view.NewsSection))
}
