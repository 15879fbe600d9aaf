package web

import (
	"errors"
	"net/http"
	"strings"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/web/view"
)

const (
	sessionCookie = "slipway-session"
	stateCookie   = "slipway-sign-in"
	themeCookie   = "slipway-theme"
)

// cookieName adds the __Host- prefix under HTTPS, which keeps other hosts of the same domain from setting the cookie.
func (s *server) cookieName(name string) string {
	if s.secure {
		return "__Host-" + name
	}
	return name
}

func (s *server) cookie(r *http.Request, name string) string {
	cookie, err := r.Cookie(s.cookieName(name))
	if err != nil {
		return ""
	}
	return cookie.Value
}

// setCookie removes the cookie if the value is empty. With no lifetime it lasts until the browser closes.
func (s *server) setCookie(w http.ResponseWriter, name, value string, lifetime time.Duration) {
	cookie := &http.Cookie{
		Name: s.cookieName(name), Value: value, Path: "/", MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, Secure: s.secure, SameSite: http.SameSiteLaxMode,
	}
	if value == "" {
		cookie.MaxAge = -1
	}
	http.SetCookie(w, cookie)
}

// identify puts the caller, if any, in the context. A request with an invalid bearer token stays anonymous, whatever its cookie.
func (s *server) identify(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var caller identity.Caller
		var err error
		if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
			caller, err = s.Identity.ByToken(r.Context(), strings.TrimSpace(token))
			if errors.Is(err, identity.ErrUnconfirmed) || errors.Is(err, identity.ErrUntrustedJob) {
				w.Header().Set("WWW-Authenticate", "Bearer")
				s.fail(w, r, err)
				return
			}
		} else if session := s.cookie(r, sessionCookie); session != "" {
			caller, err = s.Identity.BySession(r.Context(), session)
		}
		if err != nil && cluster.CodeOf(err) == "" {
			s.fail(w, r, err)
			return
		}
		next.ServeHTTP(w, r.WithContext(identity.WithCaller(r.Context(), caller)))
	})
}

func (s *server) requireCaller(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mode := r.Header.Get("Sec-Fetch-Mode")
		switch {
		case identity.CallerFrom(r.Context()).ID != "":
			next.ServeHTTP(w, r)
		case onlyReads(r) && !isAPI(r) && (mode == "" || mode == "navigate") && r.Header.Get("Authorization") == "":
			http.Redirect(w, r, view.SignInPath(r.URL.RequestURI()), http.StatusSeeOther)
		default:
			w.Header().Set("WWW-Authenticate", "Bearer")
			message := "You are signed out, so nothing was done. Sign in in another tab, and then reload this page to send it again."
			if isAPI(r) {
				message = "Send a valid API token as Authorization: Bearer TOKEN."
			}
			s.refuse(http.StatusUnauthorized, message)(w, r)
		}
	})
}

func (s *server) requireOrg(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if caller := identity.CallerFrom(r.Context()); len(caller.Memberships) == 0 {
			s.render(w, r, http.StatusForbidden, view.NoOrg(s.shell(r, "")))
			return
		}
		next.ServeHTTP(w, r)
	})
}
