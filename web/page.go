package web

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"github.com/a-h/templ"
	"github.com/go-chi/chi/v5"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/values"
	"slipway.dev/slipway/web/api"
	"slipway.dev/slipway/web/view"
)

// handler answers an HTTP request, or returns an error for the error page to show.
type handler func(w http.ResponseWriter, r *http.Request, caller identity.Caller) error

func (s *server) page(handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		err := parseForm(r)
		if err == nil {
			err = handle(w, r, identity.CallerFrom(r.Context()))
		}
		if err != nil {
			s.fail(w, r, err)
		}
	}
}

func parseForm(r *http.Request) error {
	err := r.ParseForm()
	if err == nil {
		// With the whole body allowed in memory, an upload never touches the disk.
		err = r.ParseMultipartForm(maxBody + values.MaxBytes)
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge || err == nil {
		return err
	}
	if errors.Is(err, http.ErrNotMultipart) {
		return nil
	}
	return cluster.Refuse(cluster.Invalid, "The address or the form could not be read.")
}

func (s *server) render(w http.ResponseWriter, r *http.Request, status int, page templ.Component) {
	templ.Handler(page, templ.WithStatus(status), templ.WithErrorHandler(func(r *http.Request, err error) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { api.ProblemFor(r.Context(), s.log, err).Write(w) })
	})).ServeHTTP(w, r)
}

func redirect(w http.ResponseWriter, r *http.Request, path string) error {
	http.Redirect(w, r, path, http.StatusSeeOther)
	return nil
}

// shell loads the data of the sidebar and the banner, which every page has.
func (s *server) shell(r *http.Request, section view.Section) view.Shell {
	caller := identity.CallerFrom(r.Context())
	shell := view.Shell{Actor: caller.Actor, Section: section, Banner: s.options.Banner, Theme: s.cookie(r, themeCookie)}
	shell.Org, _ = caller.MembershipIn(cmp.Or(chi.URLParam(r, "org"), r.URL.Query().Get("org")))
	if len(caller.Memberships) == 1 {
		shell.Org = caller.Memberships[0]
	}
	if len(caller.Memberships) > 0 {
		// Errors are ignored: the page is still useful without the sidebar's counts.
		shell.Inbox, _ = s.Requests.InboxSize(r.Context(), caller)
		rollouts, _ := s.Rollouts.Awaiting(r.Context(), caller)
		forAccess, _ := s.Access.Awaiting(r.Context(), caller)
		shell.Inbox += len(rollouts) + len(forAccess)
		shell.Unread, _ = s.Requests.UnreadNotifications(r.Context(), caller)
	}
	return shell
}

func (s *server) fail(w http.ResponseWriter, r *http.Request, err error) {
	s.showProblem(w, r, api.ProblemFor(r.Context(), s.log, err))
}

func (s *server) refuse(status int, message string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.showProblem(w, r, apitypes.NewProblem(status, message))
	}
}

func (s *server) refuseMethod(w http.ResponseWriter, r *http.Request) {
	var allowed []string
	path := cmp.Or(r.URL.RawPath, r.URL.Path)
	if s.router.Match(chi.NewRouteContext(), http.MethodGet, path) {
		allowed = append(allowed, http.MethodGet, http.MethodHead)
	}
	if s.router.Match(chi.NewRouteContext(), http.MethodPost, path) {
		allowed = append(allowed, http.MethodPost)
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	s.refuse(http.StatusMethodNotAllowed, "This address does not take that method.")(w, r)
}

func (s *server) showProblem(w http.ResponseWriter, r *http.Request, problem *apitypes.Problem) {
	if isAPI(r) {
		problem.Write(w)
		return
	}
	s.render(w, r, problem.Status, view.Error(s.shell(r, ""), problem.Status, problem.Detail))
}

func isAPI(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, "/api/") }

// shownInPlace reports whether err is a refusal that the same page can show, with the user's input kept.
func (s *server) shownInPlace(r *http.Request, err error) (*apitypes.Problem, bool) {
	if code := cluster.CodeOf(err); code != cluster.Conflict && code != cluster.Invalid {
		return nil, false
	}
	return api.ProblemFor(r.Context(), s.log, err), true
}
