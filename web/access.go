package web

import (
	"cmp"
	"mime"
	"net/http"

	"k8s.io/client-go/tools/clientcmd"

	"slipway.dev/slipway/internal/access"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/web/view"
)

func (s *server) downloadKubeconfig(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	name, endpoint := r.PathValue("name"), r.PostFormValue("entrance")
	kubeconfig, err := s.Fleet.Kubeconfig(r.Context(), caller, r.PathValue("org"), name, endpoint)
	if err == nil {
		sendKubeconfig(w, cmp.Or(endpoint, name), kubeconfig)
	}
	return err
}

func (s *server) downloadPersonalKubeconfig(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	entry := access.Entry{Org: r.PathValue("org"), Name: r.PathValue("name"), Endpoint: r.PostFormValue("entrance")}
	target, err := s.Access.Target(r.Context(), caller, entry)
	if err != nil {
		return err
	}
	file := target.WithPlugin()
	if r.PostFormValue("with") == "token" {
		entry.ID = target.ID
		credential, err := s.Access.Token(r.Context(), caller, entry, access.DownloadLifetime)
		if err != nil {
			return err
		}
		file = target.WithToken(credential.Token)
	}
	kubeconfig, err := clientcmd.Write(file)
	if err == nil {
		sendKubeconfig(w, target.Context(), kubeconfig)
	}
	return err
}

func sendKubeconfig(w http.ResponseWriter, name string, kubeconfig []byte) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Content-Type", "application/yaml")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name + ".kubeconfig"}))
	_, _ = w.Write(kubeconfig) // An error page must not follow half a file.
}

func (s *server) showAccess(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	return s.renderAccess(w, r, caller, http.StatusOK, "")
}

func (s *server) renderAccess(w http.ResponseWriter, r *http.Request, caller identity.Caller, status int, refusal string) error {
	overview, err := s.Access.Overview(r.Context(), caller, r.PathValue("org"), r.PathValue("name"))
	if err == nil {
		page := view.AccessPage{Overview: overview, Portal: s.url, Refusal: refusal, Form: r.PostForm}
		s.render(w, r, status, view.Access(s.shell(r, view.FleetSection), page))
	}
	return err
}

// accessChange is what one of the forms on the page of a cluster's access does.
type accessChange func(r *http.Request, caller identity.Caller, org, name string) error

func (s *server) accessChanges() map[string]accessChange {
	setRevoked := func(revoked bool) accessChange {
		return func(r *http.Request, caller identity.Caller, org, name string) error {
			return s.Access.SetRevoked(r.Context(), caller, org, name, r.PostFormValue("user"), revoked)
		}
	}
	return map[string]accessChange{
		"/revoke":  setRevoked(true),
		"/restore": setRevoked(false),
		"/requests": func(r *http.Request, caller identity.Caller, org, name string) error {
			order := access.Order{ClusterRole: r.PostFormValue("clusterRole"), Duration: r.PostFormValue("duration")}
			order.Reason = r.PostFormValue("reason")
			_, err := s.Access.Request(r.Context(), caller, org, name, order)
			return err
		},
		"/requests/{id}/approve": func(r *http.Request, caller identity.Caller, org, name string) error {
			return s.Access.Approve(r.Context(), caller, org, name, r.PathValue("id"))
		},
		"/requests/{id}/end": func(r *http.Request, caller identity.Caller, org, name string) error {
			return s.Access.End(r.Context(), caller, org, name, r.PathValue("id"))
		},
	}
}

func (s *server) changeAccess(change accessChange) handler {
	return func(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
		org, name := r.PathValue("org"), r.PathValue("name")
		err := change(r, caller, org, name)
		if problem, ok := s.shownInPlace(r, err); ok {
			return s.renderAccess(w, r, caller, problem.Status, problem.Detail)
		} else if err != nil {
			return err
		}
		return redirect(w, r, view.AccessPath(org, name))
	}
}
