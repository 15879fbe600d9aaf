package e2e

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-chi/chi/v5"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/e2e/browser"
)

// markup would be an element, in text or in a quoted attribute, if a page let it through.
const markup = `"'><x-planted onclick=a>`

// echoing passes calls on until it is broken, and then answers with their credentials, as a careless proxy does.
func echoing(t *testing.T, upstream *link, broken *atomic.Bool) *link {
	return newLink(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); broken.Load() {
			http.Error(w, "no way through for "+r.Header.Get("Authorization")+" "+password+" "+markup, http.StatusBadGateway)
			return
		}
		r.Header.Del("Authorization")
		upstream.server.Config.Handler.ServeHTTP(w, r)
	}), func(*http.Request) bool { return false })
}

// crawl fetches every GET route, for each of the requests and its cluster.
func (s *site) crawl(as user, requests []apitypes.Request) map[string]response {
	pages := map[string]response{}
	must(s.t, chi.Walk(s.app.Handler().(chi.Routes), func(method, route string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		for _, r := range requests {
			path := strings.NewReplacer("{org}", "acme", "{id}", r.ID, "{name}", r.Cluster, "{template}", "capi-starter", "{action}", "scale").Replace(route)
			if _, fetched := pages[path]; method == http.MethodGet && !fetched {
				pages[path] = as.send(method, path, "")
			}
		}
		return nil
	}))
	return pages
}

// everyRow returns the whole database as text.
func (s *site) everyRow() string {
	db := s.database()
	read := func(query string) (cells []string) {
		rows, err := db.Query(query)
		must(s.t, err)
		defer rows.Close()
		columns, err := rows.Columns()
		must(s.t, err)
		for rows.Next() {
			row := make([]any, len(columns))
			for i := range row {
				row[i] = new([]byte)
			}
			must(s.t, rows.Scan(row...))
			for _, cell := range row {
				cells = append(cells, string(*cell.(*[]byte)))
			}
		}
		must(s.t, rows.Err())
		return cells
	}
	var cells []string
	tables := `SELECT name FROM sqlite_schema WHERE type = 'table'`
	if s.app.Config().Database.Path == "" {
		tables = `SELECT tablename FROM pg_tables WHERE schemaname = current_schema()`
	}
	for _, table := range read(tables) {
		cells = append(cells, read(`SELECT * FROM `+table)...)
	}
	return strings.Join(cells, "\n")
}

func TestPlantedSecretsReachNoOutputAndMarkupStaysText(t *testing.T) {
	var broken atomic.Bool
	dir := t.TempDir()
	p, hubLink := newProvider(t), echoing(t, proxyTo(t, bareHub(t)), &broken)
	slack, hook := newReceiver(t, func(*http.Request, []byte) {}), newReceiver(t, func(*http.Request, []byte) {})
	kubeconfig := filepath.Join(dir, "kubeconfig")
	must(t, os.WriteFile(kubeconfig, fmt.Appendf(nil, `{apiVersion: v1, kind: Config, current-context: c, users: [{name: c, user: {token: %s-hub-token}}],
  contexts: [{name: c, context: {cluster: c, user: c}}], clusters: [{name: c, cluster: {server: %q, certificate-authority: %q}}]}`, planted, hubLink.server.URL, hubLink.caFile), 0o600))
	t.Setenv("SECRET", planted+"-key")
	t.Setenv("SLACK_URL", slack.url+"/services/"+planted)
	t.Setenv("UNTRUSTED_URL", hubLink.server.URL+"/services/"+planted)
	s := startSite(t, bareHub(t), noProvider, p.config(), "KUBECONFIG", kubeconfig, "platformAdmins:", fmt.Sprintf(`notifications:
  - {name: chat, slack: {url: {env: SLACK_URL}}}
  - {name: untrusted, slack: {url: {env: UNTRUSTED_URL}}}
  - {name: hook, webhook: {url: %q, secret: {env: SECRET}}}
platformAdmins:`, hook.url))
	gitLink := echoing(t, serveGit(t, s.dir), &broken)
	s.reconfigure("url: gitops.git", fmt.Sprintf("url: %s/gitops.git, caFile: %s, password: {env: SECRET}", gitLink.server.URL, gitLink.caFile))

	session := p.signIn(s, fields{"sub": "u1", "name": markup, "groups": []string{"acme-devs", markup}})
	dev, admin, platform := session.script(), s.as("admin"), s.as("platform")
	outputs := map[string]string{}
	keep := func(name string, r response) {
		outputs[name] += fmt.Sprintln(r.header, r.body)
		if strings.HasPrefix(r.header.Get("Content-Type"), "text/html") && strings.Contains(r.body, "<x-planted") {
			t.Errorf("%s has markup that is not escaped", name)
		}
	}

	// A user puts a secret in the values, by every way in.
	var requests []apitypes.Request
	submit := func(name, target, values string) apitypes.Request {
		order := starter(name, target, values)
		order["reason"] = markup
		requests = append(requests, dev.submit(order))
		return requests[len(requests)-1]
	}
	const form = "/orgs/acme/new/capi-starter"
	for _, values := range []string{
		"version: v1.33.5\ncontrolPlane: {replicas: 3}\nvariables: {password: " + planted + "}\n",
		"variables: {password: " + planted + "}\n\tbroken: [\n",
		"apiVersion: v1\nkind: Secret\nstringData: {anything: " + planted + "}\n",
	} {
		draft, err := json.Marshal(fields{"operation": "create", "spec": fields{"name": "leaky", "template": "capi-starter", "values": values}})
		must(t, err)
		keep("the API's refusal", dev.post("/requests", starter("leaky", "git", values)).expect(http.StatusUnprocessableEntity))
		keep("the form", dev.toDraft(dev.send(http.MethodPost, form, url.Values{"name": {"leaky"}, "values": {values}, "do": {"review"}}.Encode())))
		keep("a link to the form", dev.send(http.MethodGet, form+"?values="+url.QueryEscape(values), "").expect(http.StatusOK))
		keep("the paste box", dev.send(http.MethodPost, "/orgs/acme/catalog", url.Values{"values": {values}}.Encode()))
		keep("a posted draft", dev.send(http.MethodPost, "/orgs/acme/requests", url.Values{"draft": {string(draft)}}.Encode()))
	}

	// All goes well.
	admin.deliver(submit("by-hub", "hub", "# password: "+planted+"\nversion: v1.33.5\n"))
	admin.deliver(submit("by-git", "git", "# password: "+planted+"\nversion: v1.33.5\n"))
	s.setAvailable("by-hub", "True", "")
	dev.awaitPhase("by-hub", "Ready")
	s.setAvailable("by-hub", "False", markup)
	dev.awaitEntries("by-hub", "Available", 2)
	rejected := submit("rejected", "hub", "")
	dev.post("/requests/"+rejected.ID+"/comments", fields{"comment": "A comment " + markup}).expect(http.StatusNoContent)
	admin.send(http.MethodGet, "/orgs/acme/requests/"+rejected.ID, "").expect(http.StatusOK, "A comment "+html.EscapeString(markup))
	admin.post("/requests/"+rejected.ID+"/reject", fields{"reason": markup}).expect(http.StatusOK)
	crawl := func(when string) {
		for _, as := range []user{dev, platform} {
			for path, page := range s.crawl(as, requests) {
				keep(path+" "+when, page)
			}
		}
	}
	crawl("in health")
	equal(t, "faults in health, of which one receiver's is meant", len(s.faults()), 1)

	// Everything fails, and repeats what it was sent.
	held := []apitypes.Request{submit("held-hub", "hub", ""), submit("held-git", "git", "")}
	broken.Store(true)
	hubLink.server.CloseClientConnections()
	p.change(func() { p.down = true })
	for _, r := range held {
		keep("an approval", admin.approve(r).expect(http.StatusOK))
	}
	submit("unchecked", "git", "")
	must(t, os.WriteFile(s.configFile(), s.changedConfig(p.secret, planted), 0o600))
	for name, cause := range map[string]string{
		"hub": "no way through", "git": "502", "Deliveries to hub": "keeps trying", "Deliveries to git": "keeps trying",
		"Notifications to untrusted": "certificate", "Group refresh": "503", "Reload": "oidc.clientSecret",
	} {
		s.awaitFault(name, cause)
	}
	crawl("in trouble")

	tab := browser.Open(t)
	tab.UseToken(platform.token)
	tab.Visit(platform.url + "/clusters")
	tab.ClickThrough("nav a", "Admin")
	tab.See(".checks .code", "no way through")
	tab.Screenshot("admin-light")
	tab.Emulate(1360, "dark")
	tab.Screenshot("admin-dark")
	tab.Emulate(375, "light")
	equal(t, "the admin page's width", tab.Eval("document.documentElement.scrollWidth"), "375")
	tab.Screenshot("admin-phone")

	p.change(func() { p.down = false; delete(p.people, "u1") })
	keep("a paused token", dev.awaitStatus("/clusters", http.StatusUnauthorized))
	outputs["Slack"], outputs["the webhook"] = fmt.Sprint(slack.await(t, 12)), fmt.Sprint(hook.await(t, 12))
	s.stop()
	logs, err := os.ReadFile(s.logFile())
	must(t, err)
	outputs["the log"], outputs["the database"] = string(logs), s.everyRow()
	outputs["Git"] = runGit(t, s.repository(), "cat-file", "--batch-all-objects", "--batch")
	outputs["the hub"] = fmt.Sprint(s.live("by-hub"))

	// Each output must hold what it should, or finding nothing in it would prove nothing.
	for name, want := range map[string]string{
		"Slack": "&lt;x-planted", "the webhook": "held-git", "the log": "no way through", "the database": markup, "Git": "v1.33.5", "the hub": "v1.33.5",
		"/admin in trouble": "&lt;x-planted", "/orgs/acme/clusters/by-hub in health": "&lt;x-planted", "/orgs/acme/requests/" + rejected.ID + " in health": "&lt;x-planted",
		"/account in health": "&lt;x-planted", "the form": "secret", "the paste box": "capi-starter", "a posted draft": "secret",
	} {
		if !strings.Contains(strings.ReplaceAll(outputs[name], `\u0026`, "&"), want) {
			t.Errorf("%s lacks %q", name, want)
		}
	}
	_, cookie, _ := strings.Cut(session.cookie, "slipway-session=")
	cookie, _, _ = strings.Cut(cookie, ";")
	for name, output := range outputs {
		for _, secret := range []string{planted, dev.token, cookie, base64.StdEncoding.EncodeToString([]byte("git:" + planted + "-key"))} {
			if before, _, found := strings.Cut(output, secret); found {
				t.Errorf("%s has the secret %s, after: %s", name, secret, before[max(0, len(before)-200):])
			}
		}
	}
}
