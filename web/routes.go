// Package web is Slipway's HTTP side: the route table, the middleware and the pages' handlers.
package web

import (
	"context"
	"log/slog"
	"net/http"
	"strings"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/static"
	"slipway.dev/slipway/web/api"
	"slipway.dev/slipway/web/view"
)

// CallbackPath is the URL path to which the identity provider redirects a browser after sign-in.
const CallbackPath = "/auth/callback"

// Options holds what the demo and the tests add to the portal: a banner, extra routes and a readiness check.
type Options struct {
	// Banner is shown at the top of every page.
	Banner string
	// Mount maps a path prefix, such as "/extra", to a handler. These handlers run without authentication.
	Mount map[string]http.Handler
	// Ready, if set, is an extra check that must pass for /readyz to succeed.
	Ready func() bool
}

// Services is the use cases behind the routes.
type Services = api.Services

type server struct {
	Services
	router  chi.Router
	log     *slog.Logger
	traffic Traffic
	options Options
	url     string
	// secure is true when the portal's public URL is HTTPS.
	secure bool
	// streams is cancelled when the server shuts down, which closes the event streams.
	streams   context.Context
	throttles throttles
}

// New returns the portal's HTTP handler, for the pages and the API. Cancelling streams closes all event streams.
func New(streams context.Context, services Services, publicURL string, log *slog.Logger, traffic Traffic, options Options) http.Handler {
	router := chi.NewRouter()
	s := &server{
		Services:  services,
		router:    router,
		log:       log,
		traffic:   traffic,
		options:   options,
		url:       publicURL,
		secure:    strings.HasPrefix(publicURL, "https:"),
		streams:   streams,
		throttles: newThrottles(),
	}
	router.Use(s.logRequests, s.recoverPanics, s.setHeaders, s.refuseCrossOrigin, limitBody, middleware.GetHead, compress)
	router.NotFound(s.identify(s.refuse(http.StatusNotFound, "There is no such page.")).ServeHTTP)
	router.MethodNotAllowed(s.identify(http.HandlerFunc(s.refuseMethod)).ServeHTTP)

	router.Get("/healthz", s.healthy)
	router.Get("/readyz", s.ready)
	router.Get(static.Prefix+"*", static.Serve)
	for path, handler := range options.Mount {
		router.Handle(path+"/*", handler)
	}

	anyone := router.With(s.identify, limitVisitors, s.limitSignIns)
	anyone.Get("/", s.page(s.home))
	anyone.Get("/auth/login", s.page(s.beginSignIn))
	anyone.Get(CallbackPath, s.page(s.finishSignIn))
	anyone.Post("/auth/logout", s.page(s.signOut))

	signedIn := anyone.With(s.requireCaller, s.limitStreams, s.limitLargeCalls)
	api.Register(streams, anyone, signedIn, services, publicURL, log)
	signedIn.Get("/account", s.page(s.showAccount))
	signedIn.Post("/account/theme", s.page(s.setTheme))
	signedIn.Post("/account/tokens", s.page(s.createToken))
	signedIn.Post("/account/tokens/{id}/revoke", s.page(s.revokeToken))
	signedIn.Get(apitypes.LoginPage, s.page(s.askLoginCode))
	signedIn.Post(apitypes.LoginPage, s.page(s.confirmLogin))
	signedIn.Get("/admin", s.page(s.showAdmin))

	members := signedIn.With(s.requireOrg)
	members.Get("/live", s.page(s.streamChanges))
	members.Get("/catalog", s.page(s.chooseOrg))
	members.Get("/clusters", s.page(s.showFleet))
	members.Get("/clusters.csv", s.page(s.exportFleet))
	for path, handle := range map[string]handler{
		view.Approvals.Path: s.batch(view.Approvals, view.InboxSection, s.approveOne),
		view.Adoptions.Path: s.batch(view.Adoptions, view.FleetSection, s.adoptOne),
		"/rollouts/new":     s.newRollout,
	} {
		members.Get(path, s.page(handle))
		members.Post(path, s.page(handle))
	}
	members.Get("/rollouts", s.page(s.listRollouts))
	members.Get("/rollouts/{id}", s.page(s.showRollout))
	for _, verb := range apitypes.RolloutVerbs {
		members.Post("/rollouts/{id}/"+string(verb), s.page(s.decideRollout(verb)))
	}
	members.Get("/upgrades", s.page(s.reviewUpgrades))
	members.Post("/upgrades", s.page(s.submitUpgrades))
	members.Get("/inbox", s.page(s.showInbox))
	members.Get("/notifications", s.page(s.showNotifications))
	members.Post("/notifications/read", s.page(s.markNotificationsRead))
	members.Get("/audit", s.page(s.showAudit))
	members.Get("/audit.csv", s.page(s.exportAudit("text/csv; charset=utf-8", auditAsCSV)))
	members.Get("/audit.jsonl", s.page(s.exportAudit("application/jsonl", auditAsJSONLines)))
	members.Get("/requests", s.page(s.listRequests))

	signedIn.Get("/orgs/{org}/catalog", s.page(s.showCatalog))
	signedIn.Post("/orgs/{org}/catalog", s.page(s.suggestTemplates))
	signedIn.Get("/orgs/{org}/templates/{template}", s.page(s.showTemplate))
	for path, edit := range map[string]handler{
		"/orgs/{org}/new/{template}":       s.editNew,
		"/orgs/{org}/requests/{id}/edit":   s.editRequest,
		"/orgs/{org}/clusters/{name}/edit": s.editCluster,
	} {
		signedIn.Get(path, s.page(edit))
		signedIn.Post(path, s.page(edit))
	}
	signedIn.Post("/orgs/{org}/drafts/discard", s.page(s.discardDraft))
	signedIn.Post("/orgs/{org}/requests", s.page(s.submitRequest))
	signedIn.Get("/orgs/{org}/requests/{id}", s.page(s.showRequest))
	signedIn.Post("/orgs/{org}/requests/{id}/approve", s.page(s.decide(apitypes.Approve)))
	signedIn.Post("/orgs/{org}/requests/{id}/reject", s.page(s.decide(apitypes.Reject)))
	signedIn.Post("/orgs/{org}/requests/{id}/request-changes", s.page(s.decide(apitypes.RequestChanges)))
	signedIn.Post("/orgs/{org}/requests/{id}/comments", s.page(s.commentOnRequest))
	signedIn.Post("/orgs/{org}/clusters/{name}/extend", s.page(s.reviewExtension))
	signedIn.Post("/orgs/{org}/requests/{id}/withdraw", s.page(s.decide(apitypes.Withdraw)))
	signedIn.Post("/orgs/{org}/requests/{id}/retry", s.page(s.decide(apitypes.Retry)))
	signedIn.Post("/orgs/{org}/requests/{id}/override-window", s.page(s.decide(apitypes.OverrideWindow)))
	signedIn.Post("/orgs/{org}/clusters/{name}/transfer", s.page(s.transferCluster))
	signedIn.Get("/orgs/{org}/clusters/{name}", s.page(s.showCluster))
	signedIn.Get("/orgs/{org}/clusters/{name}/actions/{action}", s.page(s.askAction))
	signedIn.Post("/orgs/{org}/clusters/{name}/actions/{action}", s.page(s.reviewAction))
	signedIn.Post("/orgs/{org}/clusters/{name}/finish-deletion", s.page(s.finishDeletion))
	signedIn.Post("/orgs/{org}/clusters/{name}/kubeconfig", s.page(s.downloadKubeconfig))
	signedIn.Get("/orgs/{org}/clusters/{name}/access", s.page(s.showAccess))
	signedIn.Post("/orgs/{org}/clusters/{name}/access/kubeconfig", s.page(s.downloadPersonalKubeconfig))
	for path, change := range s.accessChanges() {
		signedIn.Post("/orgs/{org}/clusters/{name}/access"+path, s.page(s.changeAccess(change)))
	}
	signedIn.Get("/orgs/{org}/clusters/{name}/drift/{way}", s.page(s.reviewDrift))
	signedIn.Get("/orgs/{org}/clusters/{name}/hand-edits/accept", s.page(s.reviewDrift))
	signedIn.Get("/orgs/{org}/clusters/{name}/adopt", s.page(s.reviewAdoption))
	signedIn.Post("/orgs/{org}/clusters/{name}/adopt", s.page(s.requestAdoption))
	signedIn.Get("/orgs/{org}/adopt", s.page(s.reviewAdoption))
	signedIn.Post("/orgs/{org}/adopt", s.page(s.requestAdoption))
	signedIn.Get("/orgs/{org}/clusters/{name}/delete", s.page(s.confirmDelete))
	signedIn.Post("/orgs/{org}/clusters/{name}/delete", s.page(s.requestDelete))
	return router
}
