// Package api serves the JSON API under /api/v1, and its OpenAPI document.
package api

import (
	"context"
	"log/slog"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"
	"github.com/go-chi/chi/v5"

	"slipway.dev/slipway/internal/access"
	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/fleet"
	"slipway.dev/slipway/internal/health"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/internal/rollout"
	"slipway.dev/slipway/internal/values"
	"slipway.dev/slipway/web/limit"
)

// maxBody leaves room for the largest values text once JSON has escaped it.
const maxBody = 3 * values.MaxBytes

// Services holds the use cases that the pages and the API call.
type Services struct {
	Identity *identity.Service
	Requests *request.Service
	Fleet    *fleet.Service
	Rollouts *rollout.Service
	Access   *access.Service
	Health   *health.Service
}

type handlers struct {
	Services
	// url is the portal's public address.
	url string
	log *slog.Logger
	// streams is cancelled when the server shuts down, which closes the event streams.
	streams context.Context
}

// Register adds the API's routes. Both routers must identify the caller, and signedIn must refuse anonymous ones.
func Register(streams context.Context, anyone, signedIn chi.Router, services Services, publicURL string, log *slog.Logger) {
	config := huma.DefaultConfig("Slipway", "1")
	// Huma serves no documents of its own, and adds no $schema links to replies.
	config.OpenAPIPath, config.DocsPath, config.SchemasPath = "", "", ""
	config.CreateHooks = nil
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"token": {}}}
	h := &handlers{Services: services, url: publicURL, log: log, streams: streams}
	// Both APIs add their operations to the config's one OpenAPI document.
	api := humachi.New(signedIn.With(readAsJSON, h.captureKeyedCall), config)
	open := tokenless{humachi.New(anyone.With(readAsJSON), config)}

	registerAt(h, open, "begin-login", http.MethodPost, apitypes.Prefix+"/logins", http.StatusCreated, h.beginLogin)
	registerAt(h, open, "redeem-login", http.MethodPost, apitypes.Prefix+"/logins/token", http.StatusCreated, h.redeemLogin)
	registerAt(h, open, "get-backstage-feed", http.MethodGet, FeedPath, http.StatusOK, h.backstageFeed)
	registerAt(h, api, "logout", http.MethodPost, apitypes.Prefix+"/logout", http.StatusNoContent, h.logout)
	registerAt(h, api, "get-me", http.MethodGet, apitypes.Prefix+"/me", http.StatusOK, h.me)
	registerAt(h, api, "list-tokens", http.MethodGet, apitypes.Prefix+"/tokens", http.StatusOK, h.listTokens)
	registerAt(h, api, "create-token", http.MethodPost, apitypes.Prefix+"/tokens", http.StatusCreated, h.createToken)
	registerAt(h, api, "revoke-token", http.MethodPost, apitypes.Prefix+"/tokens/{id}/revoke", http.StatusNoContent, h.revokeToken)
	registerAt(h, api, "list-notifications", http.MethodGet, apitypes.Prefix+"/notifications", http.StatusOK, h.listNotifications)
	registerAt(h, api, "mark-notifications-read", http.MethodPost, apitypes.Prefix+"/notifications/read", http.StatusNoContent,
		h.markNotificationsRead)
	registerAt(h, api, "list-all-clusters", http.MethodGet, apitypes.Prefix+"/clusters", http.StatusOK, h.listAllClusters)
	registerAt(h, api, "list-all-requests", http.MethodGet, apitypes.Prefix+"/requests", http.StatusOK, h.listAllRequests)
	registerAt(h, api, "search-all-audit", http.MethodGet, apitypes.Prefix+"/audit", http.StatusOK, h.auditAll)
	registerAt(h, api, "preview-template", http.MethodPost, apitypes.Prefix+"/templates/impact", http.StatusOK, h.templateImpact)
	registerAt(h, api, "get-health", http.MethodGet, apitypes.Prefix+"/health", http.StatusOK, h.health)
	registerAt(h, open, "get-openapi", http.MethodGet, apitypes.Prefix+"/openapi.json", http.StatusOK, document(api))

	h.registerRollouts(api)
	h.registerAccess(api)
	register(h, api, "list-templates", http.MethodGet, "/templates", http.StatusOK, h.listTemplates)
	register(h, api, "get-template", http.MethodGet, "/templates/{template}", http.StatusOK, h.getTemplate)
	register(h, api, "suggest-templates", http.MethodPost, "/suggestions", http.StatusOK, h.suggestTemplates)
	registerProposal(h, api, "submit-request", "/requests", http.StatusCreated, h.submit)
	register(h, api, "find-identical-request", http.MethodPost, "/requests/identical", http.StatusOK, h.findIdentical)
	register(h, api, "list-requests", http.MethodGet, "/requests", http.StatusOK, h.listRequests)
	register(h, api, "get-request", http.MethodGet, "/requests/{id}", http.StatusOK, h.getRequest)
	register(h, api, "approve-request", http.MethodPost, "/requests/{id}/approve", http.StatusOK, h.decide(apitypes.Approve))
	register(h, api, "reject-request", http.MethodPost, "/requests/{id}/reject", http.StatusOK, h.decide(apitypes.Reject))
	register(h, api, "request-changes", http.MethodPost, "/requests/{id}/request-changes", http.StatusOK, h.decide(apitypes.RequestChanges))
	registerProposal(h, api, "edit-request", "/requests/{id}/edit", http.StatusOK, h.edit)
	register(h, api, "comment-on-request", http.MethodPost, "/requests/{id}/comments", http.StatusNoContent, h.comment)
	register(h, api, "list-quotas", http.MethodGet, "/quotas", http.StatusOK, h.listQuotas)
	register(h, api, "get-cost", http.MethodGet, "/cost", http.StatusOK, h.getOrgCost)
	register(h, api, "withdraw-request", http.MethodPost, "/requests/{id}/withdraw", http.StatusOK, h.decide(apitypes.Withdraw))
	register(h, api, "retry-request", http.MethodPost, "/requests/{id}/retry", http.StatusOK, h.decide(apitypes.Retry))
	register(h, api, "override-window", http.MethodPost, "/requests/{id}/override-window", http.StatusOK, h.decide(apitypes.OverrideWindow))
	register(h, api, "transfer-cluster", http.MethodPost, "/clusters/{name}/transfer", http.StatusNoContent, h.transfer)
	register(h, api, "search-audit", http.MethodGet, "/audit", http.StatusOK, h.audit)
	register(h, api, "list-clusters", http.MethodGet, "/clusters", http.StatusOK, h.listClusters)
	register(h, api, "get-cluster", http.MethodGet, "/clusters/{name}", http.StatusOK, h.getCluster)
	register(h, api, "list-actions", http.MethodGet, "/clusters/{name}/actions", http.StatusOK, h.listActions)
	registerProposal(h, api, "take-action", "/clusters/{name}/actions/{action}", http.StatusCreated, h.takeAction)
	register(h, api, "finish-deletion", http.MethodPost, "/clusters/{name}/finish-deletion", http.StatusOK, h.finishDeletion)
	register(h, api, "download-kubeconfig", http.MethodPost, "/clusters/{name}/kubeconfig", http.StatusOK, h.kubeconfig)
	registerProposal(h, api, "adopt-cluster", "/clusters/{name}/adopt", http.StatusCreated, h.adopt)
	registerProposal(h, api, "adopt-from-git", "/adopt", http.StatusCreated, h.adoptFromGit)
	register(h, api, "list-recoverable-clusters", http.MethodGet, "/recoverable", http.StatusOK, h.listRecoverable)
	register(h, api, "get-drift", http.MethodGet, "/clusters/{name}/drift", http.StatusOK, h.getDrift)
	registerProposal(h, api, "end-drift", "/clusters/{name}/drift/{way}", http.StatusCreated, h.endDrift)
	register(h, api, "get-hand-edits", http.MethodGet, "/clusters/{name}/hand-edits", http.StatusOK, h.getHandEdits)
	registerProposal(h, api, "accept-hand-edits", "/clusters/{name}/hand-edits/accept", http.StatusCreated, h.acceptHandEdits)
	register(h, api, "get-timeline", http.MethodGet, "/clusters/{name}/timeline", http.StatusOK, h.timeline)
	register(h, api, "follow-timeline", http.MethodGet, "/clusters/{name}/events", http.StatusOK, h.events)
	describeOtherReplies(api.OpenAPI())
}

// tokenless marks an API whose operations need no token.
type tokenless struct{ huma.API }

type operation[In, Out any] = func(context.Context, identity.Caller, *In) (*Out, error)

// register adds an operation whose path starts with /orgs/{org}.
func register[In, Out any](h *handlers, api huma.API, id, method, path string, status int, handle operation[In, Out]) {
	registerAt(h, api, id, method, apitypes.Prefix+"/orgs/{org}"+path, status, handle)
}

// registerAt adds an operation at a full path. It applies idempotency keys, and turns errors into Problems.
func registerAt[In, Out any](h *handlers, api huma.API, id, method, path string, status int, handle operation[In, Out]) {
	op := huma.Operation{
		OperationID:     id,
		Method:          method,
		Path:            path,
		DefaultStatus:   status,
		MaxBodyBytes:    maxBody,
		BodyReadTimeout: limit.ReadTime,
	}
	if _, open := api.(tokenless); open {
		op.Security = []map[string][]string{{}}
	} else if method == http.MethodPost {
		op.Parameters = []*huma.Param{keyParameter()}
	}
	if method == http.MethodGet && strings.HasSuffix(path, "/clusters") {
		op.Middlewares = huma.Middlewares{h.refuseUnknownFilters}
	}
	huma.Register(api, op, func(ctx context.Context, in *In) (*Out, error) {
		caller := identity.CallerFrom(ctx)
		out, err := runOnce(ctx, h, caller, func(ctx context.Context) (*Out, error) { return handle(ctx, caller, in) })
		if err != nil {
			return nil, ProblemFor(ctx, h.log, err)
		}
		return out, nil
	})
}

// readAsJSON ignores the Content-Type header: the API takes only JSON, and curl -d and urllib label every body as a form.
func readAsJSON(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r = r.Clone(r.Context())
		r.Header.Set("Content-Type", "application/json")
		next.ServeHTTP(w, r)
	})
}

// reply is a Huma response that has a JSON body and no headers of its own.
type reply[T any] struct{ Body T }

func listOf[From, To any](items []From, next string, convert func(From) To) *reply[apitypes.List[To]] {
	return &reply[apitypes.List[To]]{apitypes.List[To]{Items: convertAll(items, convert), Next: next}}
}

// convertAll never returns nil, so that an empty list is [] in JSON.
func convertAll[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
