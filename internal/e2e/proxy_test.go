package e2e

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"k8s.io/client-go/rest"

	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/e2e/rig"
)

// link stands between the portal and a real server, to cut the line or to act at the moment of a write.
type link struct {
	server     *httptest.Server
	caFile     string
	kubeconfig string
	down       atomic.Bool
	// atWrite, if set, takes the next write. It decides whether and when to pass it on.
	atWrite atomic.Pointer[func(pass func(http.ResponseWriter), w http.ResponseWriter)]
	// atResume, if set, answers the next attempt to resume the watch of Clusters.
	atResume atomic.Pointer[http.HandlerFunc]
	// staleLists counts the lists that would take a state of any age.
	staleLists atomic.Int32
}

func newLink(t *testing.T, upstream http.Handler, isWrite func(*http.Request) bool) *link {
	l := &link{caFile: filepath.Join(t.TempDir(), "ca.pem")}
	l.server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if l.down.Load() {
			http.Error(w, "the link is down", http.StatusBadGateway)
			return
		}
		if query := r.URL.Query(); filepath.Base(r.URL.Path) == "clusters" && query.Has("watch") && !query.Has("sendInitialEvents") {
			if answer := l.atResume.Swap(nil); answer != nil {
				(*answer)(w, r)
				return
			}
		}
		if query := r.URL.Query(); !query.Has("watch") && slices.Contains([]string{"0", "1"}, query.Get("resourceVersion")) {
			l.staleLists.Add(1)
		}
		if isWrite(r) {
			if act := l.atWrite.Swap(nil); act != nil {
				(*act)(func(w http.ResponseWriter) { upstream.ServeHTTP(w, r) }, w)
				return
			}
		}
		upstream.ServeHTTP(w, r)
	}))
	l.server.Config.ErrorLog = log.New(io.Discard, "", 0)
	l.server.EnableHTTP2 = true
	l.server.StartTLS()
	t.Cleanup(l.server.Close)
	must(t, os.WriteFile(l.caFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: l.server.Certificate().Raw}), 0o600))
	return l
}

func (l *link) setDown(down bool) {
	l.down.Store(down)
	if down {
		l.server.CloseClientConnections()
	}
}

// proxyTo passes requests on as the test's account, which has the rights of the test's site.
func proxyTo(t *testing.T, hub *rig.RealHub) *link {
	address, err := url.Parse(hub.Config.Host)
	must(t, err)
	proxy := httputil.NewSingleHostReverseProxy(address)
	proxy.FlushInterval, proxy.ErrorLog = -1, log.New(io.Discard, "", 0)
	proxy.Transport, err = rest.TransportFor(hub.Account(t).Config)
	must(t, err)
	l := newLink(t, proxy, func(r *http.Request) bool { return r.Method == http.MethodPatch && !r.URL.Query().Has("dryRun") })
	l.kubeconfig = kubeconfigFor(t, l.server.URL, l.caFile)
	return l
}

func kubeconfigFor(t *testing.T, server, caFile string) string {
	file := filepath.Join(t.TempDir(), "kubeconfig")
	must(t, os.WriteFile(file, fmt.Appendf(nil, `{apiVersion: v1, kind: Config, current-context: c,
  contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: %q, certificate-authority: %q}}]}`, server, caFile), 0o600))
	return file
}

// serveGit serves the repositories in a folder over HTTPS, with Git's own back end.
func serveGit(t *testing.T, folder string) *link {
	backend := &cgi.Handler{
		Path: need.Program(t, "git"), Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + folder, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=slipway"},
	}
	return newLink(t, backend, func(r *http.Request) bool { return filepath.Base(r.URL.Path) == "git-receive-pack" })
}
