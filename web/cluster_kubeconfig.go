package web

import (
	"cmp"
	"mime"
	"net/http"

	"slipway.dev/slipway/internal/identity"
)

func (s *server) downloadKubeconfig(w http.ResponseWriter, r *http.Request, caller identity.Caller) error {
	name, endpoint := r.PathValue("name"), r.PostFormValue("entrance")
	kubeconfig, err := s.Fleet.Kubeconfig(r.Context(), caller, r.PathValue("org"), name, endpoint)
	if err != nil {
		return err
	}
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Content-Type", "application/yaml")
	filename := cmp.Or(endpoint, name) + ".kubeconfig"
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": filename}))
	_, _ = w.Write(kubeconfig) // An error page must not follow half a file.
	return nil
}
