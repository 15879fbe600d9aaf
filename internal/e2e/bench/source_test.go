package bench

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"k8s.io/client-go/rest"
)

// source stands in front of a real API server, and answers the watches of Clusters itself, with changes that are encoded already.
// The API server and etcd would need most of a small machine for 100 changes a second.
type source struct {
	url string
	// watches holds a channel for each open watch.
	watches sync.Map
}

// interposeSource puts a source between the fleet's Slipway and its hub.
func (f *fleet) interposeSource(b *testing.B) *source {
	address, err := url.Parse(f.hub.Config.Host)
	must(b, err)
	proxy := httputil.NewSingleHostReverseProxy(address)
	proxy.FlushInterval = -1
	proxy.Transport, err = rest.TransportFor(f.hub.Config)
	must(b, err)
	s := &source{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch query := r.URL.Query(); {
		case path.Base(r.URL.Path) != "clusters" || !query.Has("watch"):
			proxy.ServeHTTP(w, r)
		case query.Has("sendInitialEvents"):
			http.Error(w, "list first", http.StatusUnprocessableEntity)
		default:
			s.serveWatch(w, r)
		}
	}))
	b.Cleanup(server.Close)
	s.url = server.URL

	kubeconfig := filepath.Join(b.TempDir(), "kubeconfig")
	must(b, os.WriteFile(kubeconfig, fmt.Appendf(nil, `{apiVersion: v1, kind: Config, current-context: c,
  contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: %q}}]}`, s.url), 0o600))
	config, err := os.ReadFile(f.config)
	must(b, err)
	must(b, os.WriteFile(f.config, []byte(strings.Replace(string(config), f.hub.Kubeconfig, kubeconfig, 1)), 0o600))
	return s
}

func (s *source) serveWatch(w http.ResponseWriter, r *http.Request) {
	changes := make(chan []byte, 10_000)
	s.watches.Store(r, changes)
	defer s.watches.Delete(r)
	w.Header().Set("Content-Type", "application/json")
	for http.NewResponseController(w).Flush() == nil {
		select {
		case <-r.Context().Done():
			return
		case object := <-changes:
			fmt.Fprintf(w, `{"type": "MODIFIED", "object": %s}`+"\n", object)
		}
	}
}

func (s *source) send(object []byte) {
	for _, changes := range s.watches.Range {
		changes.(chan []byte) <- object
	}
}
