package hub_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"slipway.dev/slipway/internal/hub"
)

// The hub is simulated: a real one cannot be made to fail for one group of CRDs alone.
func TestAGroupThatFailsToAnswerIsNotTakenToBeGone(t *testing.T) {
	var answering atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case r.URL.Path == "/api":
			fmt.Fprint(w, `{"versions": []}`)
		case r.URL.Path == "/apis":
			fmt.Fprint(w, `{"groups": [{"name": "example.com", "versions": [{"groupVersion": "example.com/v1", "version": "v1"}]}]}`)
		case answering.Load():
			fmt.Fprint(w, `{"groupVersion": "example.com/v1", "resources": [{"name": "ships", "kind": "Ship"}]}`)
		default:
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	defer server.Close()
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	text := fmt.Appendf(nil, `{current-context: c, contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: %q}}]}`, server.URL)
	if err := os.WriteFile(kubeconfig, text, 0o600); err != nil {
		t.Fatal(err)
	}
	client, err := hub.Connect("hub", kubeconfig, "")
	if err != nil {
		t.Fatal(err)
	}
	ship := schema.GroupKind{Group: "example.com", Kind: "Ship"}

	if _, err := client.Resource(ship.WithVersion("")); err == nil || errors.Is(err, hub.ErrNotServed) {
		t.Errorf("before the group has ever answered: got %v, want a passing fault", err)
	}
	for _, answers := range []bool{true, false} {
		answering.Store(answers)
		if api, err := client.Discover(); err != nil || api[ship].Resource != "ships" {
			t.Errorf("answering %v: got %v, %v", answers, api, err)
		}
	}
	answering.Store(true)
	if _, err := client.Resource(schema.GroupVersionKind{Group: ship.Group, Kind: "Boat"}); !errors.Is(err, hub.ErrNotServed) {
		t.Errorf("a kind that the group lacks: got %v", err)
	}
}
