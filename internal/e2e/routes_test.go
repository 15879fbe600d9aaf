package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/identity"
)

// callers are the columns of routeRights. The requester is dev, and the approver is admin.
var callers = [...]string{"visitor", "outsider", "globex", "viewer", "dev", "admin", "platform"}

type rights = [len(callers)]int

var (
	public     = rights{200, 200, 200, 200, 200, 200, 200}
	anyOrgPage = rights{303, 403, 200, 200, 200, 200, 200}
	adminPage  = rights{303, 403, 403, 403, 403, 200, 200}
	orgPage    = rights{303, 404, 404, 200, 200, 200, 200}
	memberPage = rights{303, 404, 404, 403, 200, 200, 403}
	memberForm = rights{401, 404, 404, 403, 200, 200, 403}
	orgData    = rights{401, 404, 404, 200, 200, 200, 200}
	ownData    = rights{401, 200, 200, 200, 200, 200, 200}
	// browserOnly is for what makes a token. These callers come with one.
	browserOnly = rights{401, 403, 403, 403, 403, 403, 403}
	// noKubeconfigRoles is the default, under which nobody may download one.
	noKubeconfigRoles = rights{401, 404, 404, 403, 403, 403, 403}
)

// routeRights is the status that each caller gets from each route, for a valid call about acme's things.
var routeRights = map[string]rights{
	"GET /healthz":  public,
	"GET /readyz":   public,
	"GET /static/*": public,
	"GET /":         {200, 200, 303, 303, 303, 303, 303},
	// This site's identity provider does not answer. The browser tests sign in.
	"GET /auth/login":    {502, 502, 502, 502, 502, 502, 502},
	"GET /auth/callback": {401, 401, 401, 401, 401, 401, 401},
	"POST /auth/logout":  {303, 303, 303, 303, 303, 303, 303},

	"GET /account":                     {303, 200, 200, 200, 200, 200, 200},
	"POST /account/theme":              {401, 303, 303, 303, 303, 303, 303},
	"POST /account/tokens":             {401, 403, 403, 403, 403, 403, 403},
	"POST /account/tokens/{id}/revoke": {401, 404, 404, 404, 303, 404, 404},

	"GET /account/terminal":                   {303, 200, 200, 200, 200, 200, 200},
	"POST /account/terminal":                  browserOnly,
	"POST /api/v1/logins":                     {201, 201, 201, 201, 201, 201, 201},
	"POST /api/v1/logins/token":               {404, 404, 404, 404, 404, 404, 404},
	"POST /api/v1/logout":                     {401, 204, 204, 204, 204, 204, 204},
	"GET /api/v1/me":                          ownData,
	"GET /api/v1/tokens":                      ownData,
	"POST /api/v1/tokens":                     browserOnly,
	"POST /api/v1/tokens/{id}/revoke":         {401, 404, 404, 404, 204, 404, 404},
	"GET /api/v1/notifications":               ownData,
	"POST /api/v1/notifications/read":         {401, 204, 204, 204, 204, 204, 204},
	"GET /api/v1/clusters":                    ownData,
	"GET /api/v1/requests":                    ownData,
	"GET /api/v1/audit":                       {401, 403, 403, 403, 403, 200, 200},
	"GET /api/v1/backstage/catalog-info.yaml": ownData,

	"GET /api/v1/orgs/{org}/templates":                                 orgData,
	"GET /api/v1/orgs/{org}/templates/{template}":                      memberForm,
	"POST /api/v1/orgs/{org}/suggestions":                              memberForm,
	"POST /api/v1/orgs/{org}/requests/preview":                         memberForm,
	"POST /api/v1/orgs/{org}/requests/{id}/edit/preview":               {401, 404, 404, 403, 200, 403, 403},
	"POST /api/v1/orgs/{org}/clusters/{name}/actions/{action}/preview": memberForm,
	"POST /api/v1/orgs/{org}/clusters/{name}/adopt/preview":            {401, 404, 404, 403, 403, 409, 403},
	"POST /api/v1/orgs/{org}/clusters/{name}/drift/{way}/preview":      {401, 404, 404, 403, 409, 409, 403},

	"GET /admin":         {303, 403, 403, 403, 403, 403, 200},
	"GET /api/v1/health": {401, 403, 403, 403, 403, 403, 200},

	"GET /live":     {303, 403, 404, 200, 200, 200, 200},
	"GET /catalog":  {303, 403, 303, 303, 303, 303, 200},
	"GET /clusters": anyOrgPage,
	"GET /inbox":    anyOrgPage,
	"GET /requests": anyOrgPage,

	"GET /notifications":           anyOrgPage,
	"POST /notifications/read":     {401, 403, 303, 303, 303, 303, 303},
	"GET /audit":                   adminPage,
	"GET /audit.csv":               adminPage,
	"GET /audit.jsonl":             adminPage,
	"GET /api/v1/orgs/{org}/audit": {401, 404, 404, 403, 403, 200, 200},

	"GET /orgs/{org}/catalog":                 orgPage,
	"POST /orgs/{org}/catalog":                memberForm,
	"GET /orgs/{org}/new/{template}":          memberPage,
	"POST /orgs/{org}/new/{template}":         {401, 404, 404, 403, 303, 303, 403},
	"POST /orgs/{org}/drafts/discard":         {401, 404, 404, 403, 303, 303, 403},
	"POST /orgs/{org}/requests":               {401, 404, 404, 403, 303, 303, 403},
	"GET /orgs/{org}/requests/{id}":           orgPage,
	"GET /orgs/{org}/requests/{id}/edit":      {303, 404, 404, 403, 200, 403, 403},
	"POST /orgs/{org}/requests/{id}/edit":     {401, 404, 404, 403, 303, 403, 403},
	"POST /orgs/{org}/requests/{id}/approve":  {401, 404, 404, 403, 403, 303, 303},
	"POST /orgs/{org}/requests/{id}/reject":   {401, 404, 404, 403, 403, 303, 303},
	"POST /orgs/{org}/requests/{id}/withdraw": {401, 404, 404, 403, 303, 403, 403},
	"POST /orgs/{org}/requests/{id}/retry":    {401, 404, 404, 403, 303, 303, 303},
	"GET /orgs/{org}/clusters/{name}":         orgPage,
	"GET /orgs/{org}/clusters/{name}/edit":    memberPage,
	"POST /orgs/{org}/clusters/{name}/edit":   {401, 404, 404, 403, 303, 303, 403},
	"GET /orgs/{org}/clusters/{name}/delete":  memberPage,
	"POST /orgs/{org}/clusters/{name}/delete": {401, 404, 404, 403, 303, 303, 403},

	"GET /upgrades":  {303, 403, 404, 403, 200, 200, 403},
	"POST /upgrades": {401, 403, 404, 403, 200, 200, 403},
	"GET /orgs/{org}/clusters/{name}/actions/{action}":         memberPage,
	"POST /orgs/{org}/clusters/{name}/actions/{action}":        memberForm,
	"GET /api/v1/orgs/{org}/clusters/{name}/actions":           orgData,
	"POST /api/v1/orgs/{org}/clusters/{name}/actions/{action}": {401, 404, 404, 403, 201, 201, 403},
	// This cluster is not being deleted, which only an admin gets to hear.
	"POST /orgs/{org}/clusters/{name}/finish-deletion":        {401, 404, 404, 403, 403, 409, 409},
	"POST /api/v1/orgs/{org}/clusters/{name}/finish-deletion": {401, 404, 404, 403, 403, 409, 409},
	"POST /orgs/{org}/requests/{id}/request-changes":          {401, 404, 404, 403, 403, 303, 303},
	"POST /orgs/{org}/requests/{id}/comments":                 {401, 404, 404, 403, 303, 303, 303},
	"POST /orgs/{org}/clusters/{name}/extend":                 memberForm,
	"POST /api/v1/orgs/{org}/requests/{id}/request-changes":   {401, 404, 404, 403, 403, 200, 200},
	"POST /api/v1/orgs/{org}/requests/{id}/edit":              {401, 404, 404, 403, 200, 403, 403},
	"POST /api/v1/orgs/{org}/requests/{id}/comments":          {401, 404, 404, 403, 204, 204, 204},
	"GET /orgs/{org}/templates/{template}":                    orgPage,
	"POST /api/v1/templates/impact":                           {401, 403, 403, 403, 403, 200, 200},
	// This site has no prices.
	"GET /api/v1/orgs/{org}/cost":   {401, 404, 404, 404, 404, 404, 404},
	"GET /api/v1/orgs/{org}/quotas": orgData,

	"POST /orgs/{org}/clusters/{name}/kubeconfig":        noKubeconfigRoles,
	"POST /api/v1/orgs/{org}/clusters/{name}/kubeconfig": noKubeconfigRoles,
	// Slipway made this cluster, which only an admin gets to hear.
	"GET /orgs/{org}/clusters/{name}/adopt":             {303, 404, 404, 403, 403, 409, 403},
	"POST /orgs/{org}/clusters/{name}/adopt":            {401, 404, 404, 403, 403, 409, 403},
	"POST /api/v1/orgs/{org}/clusters/{name}/adopt":     {401, 404, 404, 403, 403, 409, 403},
	"GET /api/v1/orgs/{org}/clusters/{name}/drift":      orgData,
	"GET /api/v1/orgs/{org}/clusters/{name}/hand-edits": orgData,
	// It has not drifted, nor been changed in Git.
	"GET /orgs/{org}/clusters/{name}/hand-edits/accept":                 {303, 404, 404, 403, 409, 409, 403},
	"POST /api/v1/orgs/{org}/clusters/{name}/hand-edits/accept/preview": {401, 404, 404, 403, 409, 409, 403},
	"POST /api/v1/orgs/{org}/clusters/{name}/hand-edits/accept":         {401, 404, 404, 403, 409, 409, 403},
	"GET /orgs/{org}/clusters/{name}/drift/{way}":                       {303, 404, 404, 403, 409, 409, 403},
	"POST /api/v1/orgs/{org}/clusters/{name}/drift/{way}":               {401, 404, 404, 403, 409, 409, 403},
	// The repository has no cluster.
	"GET /api/v1/orgs/{org}/recoverable":    {401, 404, 404, 403, 403, 200, 403},
	"GET /orgs/{org}/adopt":                 {303, 404, 404, 403, 403, 200, 403},
	"POST /orgs/{org}/adopt":                {401, 404, 404, 403, 403, 422, 403},
	"POST /api/v1/orgs/{org}/adopt/preview": {401, 404, 404, 403, 403, 422, 403},
	"POST /api/v1/orgs/{org}/adopt":         {401, 404, 404, 403, 403, 422, 403},

	"GET /clusters.csv":                  anyOrgPage,
	"GET /approvals":                     anyOrgPage,
	"POST /approvals":                    {401, 403, 404, 200, 200, 200, 200},
	"GET /adoptions":                     anyOrgPage,
	"POST /adoptions":                    {401, 403, 404, 200, 200, 200, 200},
	"GET /rollouts":                      anyOrgPage,
	"GET /rollouts/new":                  {303, 403, 200, 403, 200, 200, 200},
	"POST /rollouts/new":                 {401, 403, 404, 403, 200, 200, 200},
	"GET /rollouts/{id}":                 {303, 403, 404, 200, 200, 200, 200},
	"POST /rollouts/{id}/approve":        {401, 403, 404, 403, 403, 303, 303},
	"POST /rollouts/{id}/reject":         {401, 403, 404, 403, 403, 303, 303},
	"POST /rollouts/{id}/abort":          {401, 403, 404, 403, 303, 303, 303},
	"POST /rollouts/{id}/skip":           {401, 403, 404, 403, 303, 303, 303},
	"GET /api/v1/rollouts":               ownData,
	"POST /api/v1/rollouts":              {401, 404, 404, 403, 201, 201, 201},
	"POST /api/v1/rollouts/preview":      {401, 404, 404, 403, 200, 200, 200},
	"GET /api/v1/rollouts/{id}":          orgData,
	"POST /api/v1/rollouts/{id}/approve": {401, 404, 404, 403, 403, 200, 200},
	"POST /api/v1/rollouts/{id}/reject":  {401, 404, 404, 403, 403, 200, 200},
	"POST /api/v1/rollouts/{id}/abort":   {401, 404, 404, 403, 200, 200, 200},
	"POST /api/v1/rollouts/{id}/skip":    {401, 404, 404, 403, 200, 200, 200},

	"GET /api/v1/rollouts/{id}/clusters/{org}/{name}":  orgData,
	"POST /orgs/{org}/clusters/{name}/transfer":        {401, 404, 404, 403, 303, 303, 303},
	"POST /api/v1/orgs/{org}/clusters/{name}/transfer": {401, 404, 404, 403, 204, 204, 204},
	// The rollout is pending, and no window holds the request.
	"POST /rollouts/{id}/pause":                             {401, 403, 404, 403, 409, 409, 409},
	"POST /rollouts/{id}/resume":                            {401, 403, 404, 403, 409, 409, 409},
	"POST /rollouts/{id}/retry":                             {401, 403, 404, 403, 409, 409, 409},
	"POST /rollouts/{id}/override-window":                   {401, 403, 404, 403, 403, 303, 303},
	"POST /api/v1/rollouts/{id}/pause":                      {401, 404, 404, 403, 409, 409, 409},
	"POST /api/v1/rollouts/{id}/resume":                     {401, 404, 404, 403, 409, 409, 409},
	"POST /api/v1/rollouts/{id}/retry":                      {401, 404, 404, 403, 409, 409, 409},
	"POST /api/v1/rollouts/{id}/override-window":            {401, 404, 404, 403, 403, 200, 200},
	"POST /orgs/{org}/requests/{id}/override-window":        {401, 404, 404, 403, 403, 409, 409},
	"POST /api/v1/orgs/{org}/requests/{id}/override-window": {401, 404, 404, 403, 403, 409, 409},

	"POST /api/v1/orgs/{org}/requests/identical": memberForm,
	// This org gives no personal access.
	"GET /orgs/{org}/clusters/{name}/access":                               orgPage,
	"POST /orgs/{org}/clusters/{name}/access/kubeconfig":                   noKubeconfigRoles,
	"POST /orgs/{org}/clusters/{name}/access/revoke":                       {401, 404, 404, 403, 403, 303, 303},
	"POST /orgs/{org}/clusters/{name}/access/restore":                      {401, 404, 404, 403, 403, 303, 303},
	"POST /orgs/{org}/clusters/{name}/access/requests":                     noKubeconfigRoles,
	"POST /orgs/{org}/clusters/{name}/access/requests/{id}/approve":        {401, 404, 404, 404, 404, 404, 404},
	"POST /orgs/{org}/clusters/{name}/access/requests/{id}/end":            {401, 404, 404, 404, 404, 404, 404},
	"GET /api/v1/orgs/{org}/clusters/{name}/access":                        orgData,
	"GET /api/v1/orgs/{org}/clusters/{name}/access/server":                 noKubeconfigRoles,
	"POST /api/v1/orgs/{org}/clusters/{name}/access/token":                 noKubeconfigRoles,
	"POST /api/v1/orgs/{org}/clusters/{name}/access/revoke":                {401, 404, 404, 403, 403, 204, 204},
	"POST /api/v1/orgs/{org}/clusters/{name}/access/restore":               {401, 404, 404, 403, 403, 204, 204},
	"POST /api/v1/orgs/{org}/clusters/{name}/access/requests":              noKubeconfigRoles,
	"POST /api/v1/orgs/{org}/clusters/{name}/access/requests/{id}/approve": {401, 404, 404, 404, 404, 404, 404},
	"POST /api/v1/orgs/{org}/clusters/{name}/access/requests/{id}/end":     {401, 404, 404, 404, 404, 404, 404},

	"GET /api/v1/openapi.json":                        public,
	"GET /api/v1/orgs/{org}/requests":                 orgData,
	"POST /api/v1/orgs/{org}/requests":                {401, 404, 404, 403, 201, 201, 403},
	"GET /api/v1/orgs/{org}/requests/{id}":            orgData,
	"POST /api/v1/orgs/{org}/requests/{id}/approve":   {401, 404, 404, 403, 403, 200, 200},
	"POST /api/v1/orgs/{org}/requests/{id}/reject":    {401, 404, 404, 403, 403, 200, 200},
	"POST /api/v1/orgs/{org}/requests/{id}/withdraw":  {401, 404, 404, 403, 200, 403, 403},
	"POST /api/v1/orgs/{org}/requests/{id}/retry":     {401, 404, 404, 403, 200, 200, 200},
	"GET /api/v1/orgs/{org}/clusters":                 orgData,
	"GET /api/v1/orgs/{org}/clusters/{name}":          orgData,
	"GET /api/v1/orgs/{org}/clusters/{name}/timeline": orgData,
	"GET /api/v1/orgs/{org}/clusters/{name}/events":   orgData,
}

// privateName starts the name of each of acme's clusters, so that a leak can be searched for.
const privateName = "acmes-own"

type routeCall struct{ method, path, body string }

// validCall returns a call of a route, about things that dev has just asked for.
func (s *site) validCall(route, name string) routeCall {
	method, path, _ := strings.Cut(route, " ")
	path, previews := strings.CutSuffix(path, "/preview")
	dev := s.as("dev")
	r := dev.submit(starter(name, "hub", ""))
	form := url.Values{"digest": {r.Digest}, "reason": {"Because"}, "name": {name + "-2"}, "days": {"7"}, "confirm": {name}, "revision": {"1"}}
	body := fields{"digest": r.Digest}
	switch {
	case strings.Contains(path, "/rollouts"):
		s.as("admin").deliver(r)
		body = fields{"orgs": []string{"acme"}, "clusters": []string{"acme/" + name}, "change": fields{"labels": fields{"ring": "a"}}}
		form = url.Values{"org": {"acme"}, "cluster": {"acme/" + name}, "labels": {"ring=a"}, "reason": {"Because"}}
		if strings.Contains(path, "{id}") {
			started := dev.startRollout(body)
			r.ID, body = started.ID, fields{"digest": started.Digest, "reason": "Because", "cluster": "acme/" + name}
			form.Set("digest", started.Digest)
		}
	case strings.HasSuffix(path, "/identical"):
		body = starter(name, "hub", "")
	case strings.HasSuffix(path, "/access/requests"):
		body = fields{"clusterRole": "view", "duration": "1h", "reason": "Because"}
		form = url.Values{"clusterRole": {"view"}, "duration": {"1h"}, "reason": {"Because"}}
	case strings.Contains(path, "/access"):
		body, form = fields{"user": "dev"}, url.Values{"user": {"dev"}}
	case strings.HasSuffix(path, "/transfer"):
		s.as("admin").deliver(r)
		body, form = fields{"owner": "admin"}, url.Values{"owner": {"admin"}}
	case strings.HasSuffix(path, "/override-window"):
		body = fields{"reason": "Because"}
	case path == "/approvals", path == "/adoptions":
		form = url.Values{"request": {"acme/" + r.ID}, "cluster": {"acme/" + name}}
	case strings.HasSuffix(path, "{action}"):
		s.as("admin").deliver(r)
		body, path = fields{"answers": fields{"workers.nodes": "3"}}, strings.Replace(path, "{action}", "scale", 1)
		form.Set("answer:workers.nodes", "3")
	case strings.HasSuffix(path, "/impact"):
		body = fields{"template": fields{"name": "none", "driver": "capi", "schema": fields{}}}
	case strings.HasSuffix(path, "/logins"):
		body = fields{"machine": "laptop"}
	case strings.HasSuffix(path, "/logins/token"):
		body = fields{"secret": "unknown"}
	case strings.HasSuffix(path, "/tokens"):
		body = fields{"name": "script", "days": 7}
	case strings.HasSuffix(path, "/read"):
		body = fields{"until": r.CreatedAt}
	case strings.HasSuffix(path, "/suggestions"):
		body = fields{"values": "version: v1.33.5"}
	case path == "/upgrades":
		path += "?cluster=acme/" + name
	case strings.Contains(path, "{org}/adopt"):
		body = fields{"path": "clusters/acme/none"}
	case strings.HasSuffix(path, "/adopt"):
		body = fields{}
	case strings.Contains(path, "{name}"):
		s.as("admin").deliver(r)
	case strings.HasSuffix(path, "/retry"):
		theirs := s.clusterObject(name)
		theirs.Object["spec"] = map[string]any{"paused": true}
		s.hub.ApplyObject(s.t, theirs)
		s.as("admin").approve(r)
		dev.awaitState(r, "failed")
	case strings.HasSuffix(path, "/requests"):
		body = starter(name+"-2", "hub", "")
		form = url.Values{"draft": {fmt.Sprintf(`{"operation":"create","spec":{"name":"%s-2","template":"capi-starter"}}`, name)}}
	case strings.HasSuffix(path, "/request-changes"):
		body["reason"] = "Because"
	case strings.HasSuffix(path, "/comments"):
		body, form = fields{"comment": "Why?"}, url.Values{"comment": {"Why?"}}
	case strings.HasSuffix(path, "/edit"):
		body = fields{"reason": "Because"}
	case path == "/live":
		var id string
		must(s.t, s.database().QueryRow(`SELECT id FROM clusters WHERE name = $1`, name).Scan(&id))
		path += "?org=acme&cluster=" + id
	case strings.HasSuffix(path, "/revoke"):
		owner, err := s.app.Services().Identity.ByToken(s.t.Context(), dev.token)
		must(s.t, err)
		_, err = s.app.Services().Identity.IssueToken(s.t.Context(), owner.User, name, identity.SignInTime)
		must(s.t, err)
		must(s.t, s.database().QueryRow(`SELECT id FROM grants WHERE name = $1`, name).Scan(&r.ID))
	}
	path = strings.NewReplacer("{org}", "acme", "{id}", r.ID, "{name}", name, "{way}", "restore", "{template}", "capi-starter", "*", "app.css").Replace(path)
	if previews {
		path += "/preview"
	}
	text, err := json.Marshal(body)
	must(s.t, err)
	switch {
	case method == http.MethodGet:
		text = nil
	case !strings.HasPrefix(path, apitypes.Prefix):
		text = []byte(form.Encode())
	}
	return routeCall{method, path, string(text)}
}

// withSpareToken is as, with a token that can be used up.
func (s *site) withSpareToken(who string) user {
	u := s.as(who)
	if owner, err := s.app.Services().Identity.ByToken(s.t.Context(), u.token); err == nil {
		u.token, err = s.app.Services().Identity.IssueToken(s.t.Context(), owner.User, "spare", identity.SignInTime)
		must(s.t, err)
	}
	return u
}

func TestEveryRouteAnswersEachKindOfCallerAsExpected(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	walked := 0
	must(t, chi.Walk(s.app.Handler().(chi.Routes), func(method, path string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		route := method + " " + path
		want, expected := routeRights[route]
		if !expected {
			t.Errorf("%s has no expectation: add it to routeRights", route)
			return nil
		}
		walked++
		var call routeCall
		for i, who := range callers {
			if call.path == "" {
				call = s.validCall(route, fmt.Sprintf("%s-%d-%d", privateName, walked, i))
			}
			caller := s.as(who)
			if path == apitypes.Prefix+"/logout" {
				caller = s.withSpareToken(who)
			}
			got := caller.send(call.method, call.path, call.body)
			if method != http.MethodGet && got.status < http.StatusBadRequest {
				call = routeCall{} // It has used its things up.
			}
			equal(t, route+" as "+who, got.status, want[i])
			if stranger := i < 3; stranger && got.status != http.StatusSeeOther && strings.Contains(got.body, privateName) {
				t.Errorf("%s shows acme's things to %s", route, who)
			}
			if strings.HasPrefix(path, apitypes.Prefix) && got.status >= http.StatusBadRequest {
				equal(t, "content type of "+route, got.header.Get("Content-Type"), "application/problem+json")
			}
		}
		return nil
	}))
	equal(t, "routes that exist, of those with an expectation", walked, len(routeRights))
}

func TestAnotherOrgsThingsReadAsMissing(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	r := s.as("dev").submit(starter("hidden", "hub", ""))
	globex := s.as("globex")
	for _, pair := range [][2]string{
		{"/api/v1/orgs/acme/clusters/hidden", "/api/v1/orgs/initech/clusters/hidden"},
		{"/api/v1/orgs/globex/clusters/hidden", "/api/v1/orgs/globex/clusters/absent"},
		{"/api/v1/orgs/globex/requests/" + r.ID, "/api/v1/orgs/globex/requests/absent"},
		{"/clusters?org=acme", "/clusters?org=initech"},
	} {
		equal(t, pair[0], globex.send(http.MethodGet, pair[0], "").expect(http.StatusNotFound).body, globex.send(http.MethodGet, pair[1], "").body)
	}
}

func TestAPostFromAnotherSiteDoesNothing(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	r := s.as("dev").submit(starter("forged", "hub", ""))
	s.as("admin").send(http.MethodPost, "/orgs/acme/requests/"+r.ID+"/approve", "digest="+r.Digest, "Sec-Fetch-Site", "cross-site").expect(http.StatusForbidden)
	equal(t, "state", s.as("dev").request(r.ID).State, "pending")
}
