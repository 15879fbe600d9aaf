package web

import (
	"fmt"
	"net/http"
)

func (s *server) healthy(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") }

func (s *server) ready(w http.ResponseWriter, r *http.Request) {
	shuttingDown := s.streams.Err() != nil
	if shuttingDown || !s.Health.Ready(r.Context()) || s.options.Ready != nil && !s.options.Ready() {
		http.Error(w, "not ready", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}
