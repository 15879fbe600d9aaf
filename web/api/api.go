// Package api is the JSON API.
package api

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"
	"github.com/go-chi/chi/v5"

	"slipway.dev/slipway/internal/portal"
	"slipway.dev/slipway/internal/values"
)

// Prefix is the path under which the API lives.
const Prefix = "/api/v1"

// maxBody leaves room for the largest values text once JSON has escaped it.
const maxBody = 3 * values.MaxBytes

type handlers struct {
	portal *portal.Portal
	log    *slog.Logger
	// streams ends when the server shuts down.
	streams context.Context
}

// Register adds the API's routes to a router that has already put the caller in the context.
func Register(streams context.Context, router chi.Router, p *portal.Portal, log *slog.Logger) {
	config := huma.DefaultConfig("Slipway", "1")
	config.OpenAPIPath, config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", "", nil
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"token": {}}}
	api := humachi.New(router.With(readAsJSON), config)
	h := &handlers{portal: p, log: log, streams: streams}

	register(h, api, "submit-request", http.MethodPost, "/requests", http.StatusCreated, h.submit)
	register(h, api, "list-requests", http.MethodGet, "/requests", http.StatusOK, h.listRequests)
	register(h, api, "get-request", http.MethodGet, "/requests/{id}", http.StatusOK, h.getRequest)
	register(h, api, "approve-request", http.MethodPost, "/requests/{id}/approve", http.StatusOK, h.approve)
	register(h, api, "reject-request", http.MethodPost, "/requests/{id}/reject", http.StatusOK, h.reject)
	register(h, api, "request-changes", http.MethodPost, "/requests/{id}/request-changes", http.StatusOK, h.requestChanges)
	register(h, api, "edit-request", http.MethodPost, "/requests/{id}/edit", http.StatusOK, h.edit)
	register(h, api, "comment-on-request", http.MethodPost, "/requests/{id}/comments", http.StatusNoContent, h.comment)
	register(h, api, "list-quotas", http.MethodGet, "/quotas", http.StatusOK, h.listQuotas)
	register(h, api, "withdraw-request", http.MethodPost, "/requests/{id}/withdraw", http.StatusOK, h.withdraw)
	register(h, api, "retry-request", http.MethodPost, "/requests/{id}/retry", http.StatusOK, h.retry)
	register(h, api, "search-audit", http.MethodGet, "/audit", http.StatusOK, h.audit)
	register(h, api, "list-clusters", http.MethodGet, "/clusters", http.StatusOK, h.listClusters)
	register(h, api, "get-cluster", http.MethodGet, "/clusters/{name}", http.StatusOK, h.getCluster)
	register(h, api, "list-actions", http.MethodGet, "/clusters/{name}/actions", http.StatusOK, h.listActions)
	register(h, api, "take-action", http.MethodPost, "/clusters/{name}/actions/{action}", http.StatusCreated, h.takeAction)
	register(h, api, "finish-deletion", http.MethodPost, "/clusters/{name}/finish-deletion", http.StatusOK, h.finishDeletion)
	register(h, api, "download-kubeconfig", http.MethodPost, "/clusters/{name}/kubeconfig", http.StatusOK, h.kubeconfig)
	register(h, api, "adopt-cluster", http.MethodPost, "/clusters/{name}/adopt", http.StatusCreated, h.adopt)
	register(h, api, "get-drift", http.MethodGet, "/clusters/{name}/drift", http.StatusOK, h.getDrift)
	register(h, api, "end-drift", http.MethodPost, "/clusters/{name}/drift/{way}", http.StatusCreated, h.endDrift)
	register(h, api, "get-timeline", http.MethodGet, "/clusters/{name}/timeline", http.StatusOK, h.timeline)
	register(h, api, "follow-timeline", http.MethodGet, "/clusters/{name}/events", http.StatusOK, h.events)

	huma.Register(api, huma.Operation{OperationID: "get-health", Method: http.MethodGet, Path: Prefix + "/health"}, h.health)
	router.Get(Prefix+"/openapi.json", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, "application/json", api.OpenAPI())
	})
}

func register[In, Out any](h *handlers, api huma.API, id, method, path string, status int, handle func(context.Context, portal.Caller, *In) (*Out, error)) {
	operation := huma.Operation{OperationID: id, Method: method, Path: Prefix + "/orgs/{org}" + path, DefaultStatus: status, MaxBodyBytes: maxBody}
	huma.Register(api, operation, func(ctx context.Context, in *In) (*Out, error) {
		out, err := handle(ctx, portal.CallerFrom(ctx), in)
		if err != nil {
			return nil, ProblemFor(ctx, h.log, err)
		}
		return out, nil
	})
}

// readAsJSON overlooks a body's label: the API takes nothing else, and curl -d and urllib call every body a form.
func readAsJSON(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r = r.Clone(r.Context())
		r.Header.Set("Content-Type", "application/json")
		next.ServeHTTP(w, r)
	})
}

// reply is a response that is only a body.
type reply[T any] struct{ Body T }

// List is one page of a list.
type List[T any] struct {
	Items []T    `json:"items" nullable:"false"`
	Next  string `json:"next,omitempty" doc:"Send it as after to get the next page. The last page has none."`
}

func listOf[From, To any](items []From, next string, convert func(From) To) *reply[List[To]] {
	list := List[To]{Items: make([]To, len(items)), Next: next}
	for i, item := range items {
		list.Items[i] = convert(item)
	}
	return &reply[List[To]]{list}
}
