package e2e

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"slipway.dev/slipway/internal/app"
	"slipway.dev/slipway/internal/health"
	"slipway.dev/slipway/internal/hub"
	"slipway.dev/slipway/internal/observe"
	"slipway.dev/slipway/internal/platform"
	"slipway.dev/slipway/internal/store"
)

// hangingHub returns the kubeconfig of a server that takes requests, and never answers.
func hangingHub(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	t.Cleanup(func() {
		server.Listener.Close()
		server.CloseClientConnections()
	})
	file := filepath.Join(t.TempDir(), "kubeconfig")
	must(t, os.WriteFile(file, fmt.Appendf(nil, `{apiVersion: v1, kind: Config, current-context: c,
  contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: %q}}]}`, server.URL), 0o600))
	return file
}

func TestAHubThatHangsOrIsDownAffectsOnlyItsOwnClusters(t *testing.T) {
	t.Parallel()
	down := proxyTo(t, bareHub(t))
	down.setDown(true)
	s := startSite(t, bareHub(t), slices.Concat(withMetrics, []string{
		"\ntargets:\n", fmt.Sprintf("\n  - {name: hung, kubeconfig: %s}\n  - {name: down, kubeconfig: %s}\ntargets:\n  - {name: to-hung, hub: hung}\n  - {name: to-down, hub: down}\n", hangingHub(t), down.kubeconfig),
		"targets: [hub, git]", "targets: [to-hung, to-down, hub]",
	})...)
	dev, admin := s.as("dev"), s.as("admin")
	for target, cause := range map[string]string{"to-hung": "has stopped answering", "to-down": "the link is down"} {
		r := dev.submit(starter(target, target, ""))
		admin.approve(r).expect(http.StatusOK)
		eventually(t, "no word of "+cause, func() bool { return strings.Contains(dev.request(r.ID).Outcome, cause) })
	}

	dev.send(http.MethodGet, "/orgs/acme/catalog", "").expect(http.StatusOK, "capi-starter")
	admin.deliver(dev.submit(starter("sound", "hub", "")))
	s.setAvailable("sound", "True", "")
	dev.awaitPhase("sound", "Ready")
	dev.send(http.MethodGet, "/clusters", "").expect(http.StatusOK, "sound", "to-hung", "to-down")
	for name, stale := range map[string]bool{"sound": false, "to-hung": true, "to-down": true} {
		page := dev.send(http.MethodGet, "/orgs/acme/clusters/"+name, "").expect(http.StatusOK)
		equal(t, "a hub's fault shows at "+name, strings.Contains(page.body, "cannot reach hub"), stale)
	}
	dev.send(http.MethodGet, "/readyz", "").expect(http.StatusOK)
	s.awaitMetrics(`hub_up{hub="hub"} 1`, `hub_up{hub="hung"} 0`, `hub_up{hub="down"} 0`, `deliveries_queued{target="to-hung"} 1`, `deliveries_queued{target="hub"} 0`)
}

func TestAHubThatIsNeverReadHoldsUpReadinessOnlyForAWhile(t *testing.T) {
	t.Parallel()
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "slipway.db"))
	must(t, err)
	defer db.Close()
	unread := map[string]platform.Hub{"slow": {Observer: observe.New(&hub.Client{}, app.Drivers(), db, 0, slog.New(slog.DiscardHandler))}}
	for left, want := range map[time.Duration]bool{time.Hour: false, 0: true} {
		service := health.Service{Platform: &platform.Platform{Store: db, Hubs: unread}, AwaitHubsUntil: time.Now().Add(left)}
		equal(t, fmt.Sprint("ready with ", left, " to wait"), service.Ready(t.Context()), want)
	}
}
