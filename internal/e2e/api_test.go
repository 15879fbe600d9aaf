package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"
	"sigs.k8s.io/yaml"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/web/api"
)

func TestTheOpenAPIDocumentHasEveryRouteOfTheAPI(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	type operation struct {
		Security   []map[string]any
		Parameters []struct{ Name string }
	}
	document := decode[struct {
		Paths map[string]map[string]operation
	}](s.as("dev").send(http.MethodGet, apitypes.Prefix+"/openapi.json", "").expect(http.StatusOK))
	walked := 0
	must(t, chi.Walk(s.app.Handler().(chi.Routes), func(method, path string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		if !strings.HasPrefix(path, "/api/") {
			return nil
		}
		walked++
		op, described := document.Paths[path][strings.ToLower(method)]
		equal(t, method+" "+path+" is described", described, true)
		equal(t, method+" "+path+" takes a key", strings.Contains(fmt.Sprint(op.Parameters), apitypes.KeyHeader), method == http.MethodPost && op.Security == nil)
		return nil
	}))
	if walked < len(document.Paths) {
		t.Errorf("%d routes were walked, and %d paths are described", walked, len(document.Paths))
	}
}

func TestAWrongMethodIsToldTheRightOnes(t *testing.T) {
	t.Parallel()
	dev := startSite(t, bareHub(t)).as("dev")
	for path, want := range map[string]string{dev.api("/requests"): "GET, HEAD, POST", dev.api("/requests/x/approve"): "POST", "/clusters": "GET, HEAD"} {
		equal(t, "Allow of "+path, dev.send(http.MethodPut, path, "").expect(http.StatusMethodNotAllowed).header.Get("Allow"), want)
	}
}

func TestAPreviewIsTheRequestThatWouldBeMade(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	dev, admin := s.as("dev"), s.as("admin")
	body := starter("seen", "hub", "# ours\ncontrolPlane:\n  replicas: 1 # odd\n")
	preview := decode[apitypes.Preview](dev.post("/requests/preview", body).expect(http.StatusOK))
	dev.get("/clusters/seen").expect(http.StatusNotFound)
	body["digest"] = "sha256:other"
	dev.post("/requests", body).expect(http.StatusConflict, "changed since you reviewed")
	dev.post("/requests/preview", body).expect(http.StatusConflict, "changed since you reviewed")
	body["digest"] = preview.Digest
	equal(t, "manifests", admin.deliver(dev.submit(body)).Manifests, preview.Manifests)
	dev.post("/requests/preview", body).expect(http.StatusConflict, "name is taken")

	imported := decode[apitypes.Preview](dev.post("/requests/preview", starter("copy", "hub", preview.Manifests)).expect(http.StatusOK, `"severity":"notice"`))
	equal(t, "manifests became values", strings.Contains(imported.Values, "replicas: 1") && !strings.Contains(imported.Values, "kind:"), true)
	equal(t, "best fit", decode[apitypes.List[api.Suggestion]](dev.post("/suggestions", fields{"values": preview.Manifests}).expect(http.StatusOK)).Items[0].Name, "capi-starter")

	// With no baseRevision, an update starts from the current one.
	scaled := admin.deliver(dev.submit(fields{"kind": "update", "cluster": "seen", "set": []string{"controlPlane.replicas=3"}}))
	equal(t, "values", scaled.Values, "# ours\ncontrolPlane:\n  replicas: 3 # odd\n")
	merged := dev.submit(fields{"kind": "update", "cluster": "seen", "baseRevision": 1, "set": []string{"version=v1.34.2"}})
	equal(t, "values merged from revision 1", dev.request(merged.ID).Values, scaled.Values+"version: v1.34.2\n")
}

// otherOrg returns a member of globex, whose namespace it makes.
func (s *site) otherOrg() user {
	s.hub.Apply(s.t, "{apiVersion: v1, kind: Namespace, metadata: {name: "+s.namespace+"-globex}}")
	globex := s.as("globex")
	globex.org = "globex"
	return globex
}

func TestListsSpanTheCallersOrgs(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	globex := s.otherOrg()
	s.as("dev").submit(starter("one", "hub", ""))
	s.as("admin").submit(starter("two", "git", ""))
	globex.submit(starter("three", "hub", ""))
	for _, c := range []struct{ who, path, want string }{
		{"platform", "/clusters", "acme/one globex/three acme/two"},
		{"platform", "/clusters?target=git", "acme/two"},
		{"globex", "/clusters", "globex/three"},
		{"outsider", "/clusters", ""},
		{"admin", "/requests?inbox=true", "acme/one"},
		{"admin", "/requests?mine=true", "acme/two"},
		{"platform", "/orgs/globex/requests?inbox=true", "globex/three"},
		{"admin", "/notifications", "acme/one"},
	} {
		var got []string
		for _, item := range decode[apitypes.List[struct{ Org, Name, Cluster string }]](s.as(c.who).send(http.MethodGet, apitypes.Prefix+c.path, "").expect(http.StatusOK)).Items {
			got = append(got, item.Org+"/"+item.Name+item.Cluster)
		}
		equal(t, c.path+" as "+c.who, strings.Join(got, " "), c.want)
	}

	notifications := func() api.Notifications {
		return decode[api.Notifications](s.as("admin").send(http.MethodGet, apitypes.Prefix+"/notifications", ""))
	}
	equal(t, "unread", notifications().Unread, 1)
	until, err := json.Marshal(api.MarkRead{Until: notifications().Items[0].Time})
	must(t, err)
	s.as("admin").send(http.MethodPost, apitypes.Prefix+"/notifications/read", string(until)).expect(http.StatusNoContent)
	equal(t, "unread once read", notifications().Unread, 0)
}

func TestAFeedTokenReadsItsOwnersFleetAndNothingElse(t *testing.T) {
	t.Parallel()
	p := newProvider(t)
	s := startSite(t, bareHub(t), noProvider, p.config())
	globex := s.otherOrg()
	globex.submit(starter("theirs", "hub", ""))
	s.as("dev").submit(starter("007", "hub", ""))
	owner, visitor := p.signIn(s, fields{"sub": "ada", "groups": []string{"acme-viewers"}}), s.as("visitor")
	page := owner.send(http.MethodPost, "/account/tokens", "name=Backstage&days=7&scope=feed", "Cookie", owner.cookie).expect(http.StatusCreated, "Backstage feed only")
	address, err := url.Parse(regexp.MustCompile(`http://[^<]+token=\w+`).FindString(page.body))
	must(t, err)

	var entity struct {
		APIVersion, Kind string
		Metadata         map[string]any
		Spec             struct{ Type, Owner string }
	}
	documents := strings.Split(visitor.send(http.MethodGet, address.RequestURI(), "").expect(http.StatusOK).body, "---\n")[1:]
	equal(t, "entities", len(documents), 1)
	must(t, yaml.Unmarshal([]byte(documents[0]), &entity))
	equal(t, "entity", fmt.Sprintf("%s %s %q %q %v", entity.APIVersion, entity.Kind, entity.Metadata["namespace"], entity.Metadata["name"], entity.Spec),
		`backstage.io/v1alpha1 Resource "acme" "007" {kubernetes-cluster group:default/acme}`)

	visitor.send(http.MethodGet, address.RequestURI()+"&org=globex", "").expect(http.StatusNotFound)
	visitor.send(http.MethodGet, api.FeedPath+"?token="+s.tokens["dev"], "").expect(http.StatusUnauthorized)
	visitor.send(http.MethodGet, apitypes.Prefix+"/clusters", "", "Authorization", "Bearer "+address.Query().Get("token")).expect(http.StatusUnauthorized)
	token := decode[apitypes.List[api.Token]](owner.visit(apitypes.Prefix + "/tokens")).Items[0]
	owner.send(http.MethodPost, apitypes.Prefix+"/tokens/"+token.ID+"/revoke", "", "Cookie", owner.cookie).expect(http.StatusNoContent)
	visitor.send(http.MethodGet, address.RequestURI(), "").expect(http.StatusUnauthorized)
}

func TestATerminalGetsItsTokenOnceItsCodeIsTypedAndOnlyOnce(t *testing.T) {
	t.Parallel()
	p := newProvider(t)
	s := startSite(t, bareHub(t), noProvider, p.config())
	ada, eve, terminal := p.signIn(s, fields{"sub": "ada", "name": "Ada"}), p.signIn(s, fields{"sub": "eve"}), s.as("visitor")
	begin := func() apitypes.Login {
		return decode[apitypes.Login](terminal.send(http.MethodPost, apitypes.Prefix+"/logins", `{"machine": "laptop"}`).expect(http.StatusCreated))
	}
	redeem := func(secret string) response {
		return terminal.send(http.MethodPost, apitypes.Prefix+"/logins/token", fmt.Sprintf(`{"secret": %q}`, secret))
	}
	confirm := func(who session, code, from string) response {
		return who.send(http.MethodPost, apitypes.LoginPage, "code="+code, "Cookie", who.cookie, "Sec-Fetch-Site", from)
	}
	login := begin()
	equal(t, "a link fills in the code", strings.Contains(ada.visit(apitypes.LoginPage+"?code="+login.Code).expect(http.StatusOK).body, login.Code), false)
	confirm(ada, login.Code, "cross-site").expect(http.StatusForbidden)
	redeem(login.Secret).expect(http.StatusAccepted)
	confirm(ada, login.Code, "same-origin").expect(http.StatusOK, "laptop")
	confirm(eve, login.Code, "same-origin").expect(http.StatusUnprocessableEntity)
	redeem(login.Code).expect(http.StatusNotFound)
	s.stop()
	s.restart()
	terminal.token = decode[apitypes.Secret](redeem(login.Secret).expect(http.StatusCreated)).Token
	redeem(login.Secret).expect(http.StatusNotFound)
	terminal.send(http.MethodGet, apitypes.Prefix+"/me", "").expect(http.StatusOK, `"name":"Ada"`)

	late := begin()
	_, err := s.database().Exec(`UPDATE logins SET expires_at = 1`)
	must(t, err)
	confirm(ada, late.Code, "same-origin").expect(http.StatusUnprocessableEntity)
	redeem(late.Secret).expect(http.StatusNotFound)
}
