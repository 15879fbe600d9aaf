package web

import (
	"net/http"

	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/web/view"
)

// askLoginCode shows the form for a slipway login code. It never reads the code from the URL, since a link could
// then sign in an attacker's terminal with one click.
func (s *server) askLoginCode(w http.ResponseWriter, r *http.Request, _ identity.Caller) error {
	s.render(w, r, http.StatusOK, view.AskLoginCode(s.shell(r, ""), "", ""))
	return nil
}

func (s *server) confirmLogin(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	code := r.PostFormValue("code")
	machine, err := s.Identity.ConfirmLogin(r.Context(), caller, code)
	if problem, ok := s.shownInPlace(r, err); ok {
		s.render(w, r, problem.Status, view.AskLoginCode(s.shell(r, ""), code, problem.Detail))
		return nil
	} else if err == nil {
		s.render(w, r, http.StatusOK, view.LoginConfirmed(s.shell(r, ""), machine))
	}
	return err
}
