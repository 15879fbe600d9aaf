package e2e

import (
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/e2e/browser"
	"slipway.dev/slipway/internal/request"
)

// inGit returns a file of the site's branch.
func (s *site) inGit(file string) string {
	return runGit(s.t, s.repository(), "show", "main:"+file) + "\n"
}

// editInGit commits, as a person would, a change from one text to another. With no old text, the file is new.
func (s *site) editInGit(file, old, text string) {
	s.t.Helper()
	clone := s.t.TempDir()
	runGit(s.t, clone, "clone", "-q", s.repository(), ".")
	content, _ := os.ReadFile(filepath.Join(clone, file))
	if !strings.Contains(string(content), old) {
		s.t.Fatalf("no %q in:\n%s", old, content)
	}
	must(s.t, os.WriteFile(filepath.Join(clone, file), []byte(strings.Replace(string(content), old, text, 1)), 0o600))
	runGit(s.t, clone, "add", ".")
	runGit(s.t, clone, "-c", "user.name=Person", "-c", "user.email=person@example.com", "commit", "-qm", "Edit by hand")
	runGit(s.t, clone, "push", "-q", "origin", "main")
}

func (u user) handEdits(name string) apitypes.HandEdits {
	u.t.Helper()
	edits := decode[apitypes.HandEdits](u.get("/clusters/" + name + "/hand-edits").expect(http.StatusOK))
	equal(u.t, "why the files are unchecked", edits.Unchecked, "")
	return edits
}

func (u user) acceptEdits(name string) response {
	return u.send(http.MethodPost, u.api("/clusters/"+name+"/hand-edits/accept"), "")
}

func contains(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%s", what, part, text)
		}
	}
}

const editedFile = "clusters/acme/tended/cluster-tended.yaml"

func TestAHandEditBlocksRequestsUntilItIsAccepted(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	dev, admin := s.as("dev"), s.as("admin")
	admin.deliver(dev.submit(starter("tended", "git", "version: v1.33.5 # as in production\n")))
	equal(t, "edits at first", len(dev.handEdits("tended").Files), 0)
	dev.acceptEdits("tended").expect(http.StatusConflict, "as Slipway wrote them")

	blocked := dev.act("tended", "scale", fields{"workers.nodes": "3"})
	s.editInGit(editedFile, "replicas: 2\n", "replicas: 7 # for the sale\n")
	s.editInGit(editedFile, "spec:\n", "spec:\n  paused: true\n")
	byHand := s.inGit(editedFile)
	admin.approve(blocked).expect(http.StatusOK)
	failed := dev.awaitState(blocked, "failed")
	contains(t, "the failed request's diff", failed.HandEdits[0].Diff, "replicas: 7 # for the sale\n", "+  paused: true\n")
	dev.post("/requests", dev.deletion("tended")).expect(http.StatusConflict, "Accept that change")
	equal(t, "the file", s.inGit(editedFile), byHand)
	for _, page := range []string{"/orgs/acme/clusters/tended", "/orgs/acme/requests/" + blocked.ID} {
		dev.send(http.MethodGet, page, "").expect(http.StatusOK, "Changed in Git", "for the sale", "Accept as a new revision")
		equal(t, "a viewer may accept", strings.Contains(s.as("viewer").send(http.MethodGet, page, "").body, "Accept as"), false)
	}

	review := dev.send(http.MethodGet, "/orgs/acme/clusters/tended/hand-edits/accept", "").expect(http.StatusOK, "2 -&gt; 7 nodes", "spec.paused: kept from Git")
	dev.press(review, "Submit request").expect(http.StatusSeeOther)
	accepted := decode[struct{ Items []apitypes.Request }](dev.get("/requests?state=pending")).Items[0]
	admin.send(http.MethodGet, "/orgs/acme/requests/"+accepted.ID, "").expect(http.StatusOK, "Changes to cluster-tended.yaml")
	equal(t, "edits in the way of their acceptance", len(dev.request(accepted.ID).HandEdits), 0)
	admin.deliver(accepted)
	equal(t, "edits after accepting", len(dev.handEdits("tended").Files), 0)
	contains(t, "the values", dev.cluster("tended").Values, "replicas: 7", "# as in production")

	admin.deliver(dev.act("tended", "scale", fields{"workers.nodes": "4"}))
	contains(t, "the file", s.inGit(editedFile), "replicas: 4 # for the sale\n", "paused: true\n", `revision: "3"`)
	admin.deliver(dev.submit(dev.deletion("tended")))
}

func TestOnlyTheHandEditThatWasReviewedIsAccepted(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t), "approvals: 1\n", "approvals: 1\n    quota: {nodes: 10}\n")
	dev, admin := s.as("dev"), s.as("admin")
	admin.deliver(dev.submit(starter("tended", "git", "")))
	const planted = "hunter2-planted"
	for _, c := range []struct {
		old, text string
		status    int
		want      string
	}{
		{"replicas: 2\n", "replicas: 50\n", http.StatusConflict, "quota"},
		{"  name: tended\n", "  name: other\n", http.StatusUnprocessableEntity, "cannot express"},
		{"spec:\n", "spec: [\n", http.StatusConflict, "cannot be read back"},
		{"spec:\n", "spec:\n  password: " + planted + "\n", http.StatusUnprocessableEntity, "looks like a secret"},
	} {
		s.editInGit(editedFile, c.old, c.text)
		seen := dev.acceptEdits("tended").expect(c.status, c.want).body + dev.handEdits("tended").Files[0].Diff
		equal(t, "the secret is shown", strings.Contains(seen, planted), false)
		s.editInGit(editedFile, c.text, c.old)
	}

	s.editInGit(editedFile, "replicas: 2\n", "replicas: 3\n")
	accepted := decode[apitypes.Request](dev.acceptEdits("tended").expect(http.StatusCreated))
	s.editInGit(editedFile, "replicas: 3\n", "replicas: 5\n")
	admin.approve(accepted).expect(http.StatusOK)
	dev.awaitState(accepted, "failed")
	contains(t, "the file", s.inGit(editedFile), "replicas: 5\n")

	tab := browser.Open(t)
	tab.UseToken(dev.token)
	for name, page := range map[string]string{"hand-edit-cluster": "/clusters/tended", "hand-edit-request": "/requests/" + accepted.ID} {
		tab.Visit(dev.url + "/orgs/acme" + page)
		tab.See("#hand-edits", "replicas: 5")
		tab.Inspect(name)
	}
}

func TestAnAcceptanceTakesItsSpecFromGitAlone(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	dev, admin := s.as("dev"), s.as("admin")
	admin.deliver(dev.submit(starter("tended", "git", "clusterNetwork: {serviceDomain: shop.local}\n")))
	s.editInGit(editedFile, "spec:\n", "spec:\n  paused: true\n")

	draft, err := json.Marshal(request.Draft{Operation: cluster.Update, BaseRevision: 1, AcceptsEdits: true,
		Spec: cluster.Spec{Name: "tended", Template: "capi-starter", Target: "git"}})
	must(t, err)
	page := dev.send(http.MethodPost, "/orgs/acme/requests", url.Values{"draft": {string(draft)}}.Encode()).expect(http.StatusSeeOther).header.Get("Location")
	request := dev.request(filepath.Base(page))
	contains(t, "the values", request.Values, "shop.local")
	contains(t, "the manifests", request.Manifests, "shop.local")

	tab := browser.Open(t)
	tab.UseToken(admin.token)
	tab.Visit(admin.url + page)
	tab.See("h3", "Changes to cluster-tended.yaml")
	tab.Inspect("hand-edit-acceptance")
}
