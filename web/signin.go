package web

import (
	"crypto/subtle"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-chi/chi/v5"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/web/view"
)

// maxReturnPath limits the length of the URL that is stored for an anonymous visitor to return to after sign-in.
const maxReturnPath = 8 << 10

func (s *server) home(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	switch {
	case caller.ID == "":
		s.render(w, r, http.StatusOK, view.Welcome(s.shell(r, "")))
	case len(caller.Memberships) == 0:
		s.render(w, r, http.StatusOK, view.NoOrg(s.shell(r, "")))
	default:
		return redirect(w, r, "/clusters")
	}
	return nil
}

func (s *server) beginSignIn(w http.ResponseWriter, r *http.Request, _ identity.Caller) error {
	authURL, state, err := s.Identity.BeginSignIn(r.Context(), s.safeReturnPath(r.FormValue("next")))
	if err != nil {
		s.log.Error("beginning a sign-in", "error", err)
		s.refuse(http.StatusBadGateway, "Signing in is not possible just now. Try again in a moment; the cause is in Slipway's log.")(w, r)
		return nil
	}
	s.setCookie(w, stateCookieFor(state), state, identity.SignInTime)
	return redirect(w, r, authURL)
}

// stateCookieFor gives each sign-in a cookie of its own, since tabs that a browser restores all sign in at once.
func stateCookieFor(state string) string { return fmt.Sprintf("%s-%.6s", stateCookie, state) }

// safeReturnPath returns target if it is a page of the portal, and else the home page.
func (s *server) safeReturnPath(target string) string {
	address, err := url.Parse(target)
	if err != nil {
		return "/"
	}
	if len(target) > maxReturnPath || address.Scheme != "" || address.Host != "" || strings.HasPrefix(address.Path, "/auth/") {
		return "/"
	}
	if pattern := s.router.Find(chi.NewRouteContext(), http.MethodGet, address.Path); pattern == "" || strings.HasSuffix(pattern, "*") {
		return "/"
	}
	return (&url.URL{Path: address.Path, RawQuery: address.RawQuery}).String()
}

func (s *server) finishSignIn(w http.ResponseWriter, r *http.Request, _ identity.Caller) error {
	state := r.FormValue("state")
	if state == "" || subtle.ConstantTimeCompare([]byte(state), []byte(s.cookie(r, stateCookieFor(state)))) != 1 {
		return identity.ErrSignInLapsed
	}
	s.setCookie(w, stateCookieFor(state), "", 0)
	if r.FormValue("error") == "invalid_scope" {
		if authURL, next, err := s.Identity.RepeatSignIn(r.Context(), state); err == nil {
			s.setCookie(w, stateCookieFor(next), next, identity.SignInTime)
			return redirect(w, r, authURL)
		}
	}
	if refusal := r.FormValue("error"); refusal != "" {
		s.log.Warn("the identity provider refused a sign-in", "error", refusal, "description", r.FormValue("error_description"))
		return cluster.Refuse(cluster.Unauthenticated, "The identity provider did not sign you in. Its reason is in Slipway's log.")
	}
	secret, returnTo, err := s.Identity.FinishSignIn(r.Context(), state, r.FormValue("code"))
	if err != nil {
		s.log.Warn("finishing a sign-in", "error", err)
		return err
	}
	if err := s.Identity.SignOut(r.Context(), s.cookie(r, sessionCookie)); err != nil {
		return err
	}
	s.setCookie(w, sessionCookie, secret, 0)
	s.recordSignIn(w, r)
	return redirect(w, r, returnTo)
}

func (s *server) signOut(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	providerURL, err := s.Identity.SignOutEverywhere(r.Context(), caller, s.cookie(r, sessionCookie))
	if err != nil {
		return err
	}
	s.setCookie(w, sessionCookie, "", 0)
	w.Header().Set("Clear-Site-Data", `"storage"`)
	if providerURL == "" {
		return redirect(w, r, "/")
	}
	// The content security policy lets no form be redirected to another site.
	w.Header().Set("Refresh", "0; url="+providerURL)
	s.render(w, r, http.StatusOK, view.SignedOut(s.shell(r, ""), providerURL))
	return nil
}
