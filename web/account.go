package web

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"strconv"
	"time"

	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/web/api"
	"slipway.dev/slipway/web/view"
)

func (s *server) showAccount(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	return s.renderAccount(w, r, caller, http.StatusOK, view.AccountPage{})
}

func (s *server) renderAccount(
	w http.ResponseWriter, r *http.Request, caller identity.Caller, status int, page view.AccountPage,
) (err error) {
	page.Renewed = caller.Renewed
	page.Key = rand.Text()
	page.Tokens, err = s.Identity.Tokens(r.Context(), caller)
	if err == nil {
		s.render(w, r, status, view.Account(s.shell(r, view.AccountSection), page))
	}
	return err
}

func (s *server) createToken(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	days, _ := strconv.Atoi(r.PostFormValue("days"))
	feedOnly := r.PostFormValue("scope") == "feed"
	// A reload sends the same form again, with the same key.
	key := cmp.Or(r.PostFormValue("key"), rand.Text())
	var secret string
	earlier, err := s.Identity.RunIdempotent(r.Context(), caller, key+r.PostForm.Encode(), nil, func(ctx context.Context) (err error) {
		secret, err = s.Identity.CreateToken(ctx, caller, r.PostFormValue("name"), days, feedOnly)
		return err
	})
	if earlier != nil {
		return s.renderAccount(w, r, caller, http.StatusOK, view.AccountPage{MadeEarlier: earlier.Subject})
	}
	if problem, ok := s.shownInPlace(r, err); ok {
		return s.renderAccount(w, r, caller, problem.Status, view.AccountPage{Refusal: problem.Detail, TokenName: r.PostFormValue("name")})
	} else if err != nil {
		return err
	}
	if feedOnly {
		secret = s.url + api.FeedPath + "?token=" + secret
	}
	return s.renderAccount(w, r, caller, http.StatusCreated, view.AccountPage{NewSecret: secret, FeedOnly: feedOnly})
}

func (s *server) revokeToken(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	if err := s.Identity.RevokeToken(r.Context(), caller, r.PathValue("id")); err != nil {
		return err
	}
	return redirect(w, r, "/account")
}

func (s *server) setTheme(w http.ResponseWriter, r *http.Request, _ identity.Caller) error {
	theme := r.PostFormValue("theme")
	if theme != "light" && theme != "dark" {
		theme = ""
	}
	s.setCookie(w, themeCookie, theme, 365*24*time.Hour)
	return redirect(w, r, "/account")
}
