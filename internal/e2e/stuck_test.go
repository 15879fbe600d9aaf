package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/delivery/git"
	"slipway.dev/slipway/internal/e2e/browser"
)

func TestARequestThatIsWithdrawnDuringAWriteEndsOnceTheHubAnswers(t *testing.T) {
	t.Parallel()
	link := proxyTo(t, bareHub(t))
	s := startSite(t, bareHub(t), "KUBECONFIG", link.kubeconfig)
	dev, admin := s.as("dev"), s.as("admin")
	r := dev.submit(starter("held", "hub", ""))

	during := make(chan response)
	link.atWrite.Store(new(func(_ func(http.ResponseWriter), w http.ResponseWriter) {
		reply := dev.post("/requests/"+r.ID+"/withdraw", fields{})
		link.down.Store(true)
		http.Error(w, "the link is down", http.StatusBadGateway)
		during <- reply
	}))
	admin.approve(r).expect(http.StatusOK)
	(<-during).expect(http.StatusOK, `"approved"`, `"stopping"`)
	dev.post("/requests", starter("held", "git", "")).expect(http.StatusConflict, "The name is taken")

	link.setDown(false)
	dev.awaitState(r, "withdrawn")
	admin.deliver(dev.submit(starter("held", "hub", "")))
}

func TestWithdrawingAfterALostAnswerFindsThatThePushArrived(t *testing.T) {
	t.Parallel()
	repository := filepath.Join(t.TempDir(), "gitops.git")
	must(t, git.Init(t.Context(), repository, "main", map[string]string{"README.md": "Clusters\n"}))
	link := serveGit(t, filepath.Dir(repository))
	s := startSite(t, bareHub(t), "url: gitops.git", fmt.Sprintf("url: %q, caFile: %q", link.server.URL+"/gitops.git", link.caFile))
	dev := s.as("dev")
	r := dev.submit(starter("unanswered", "git", ""))
	link.atWrite.Store(new(func(pass func(http.ResponseWriter), _ http.ResponseWriter) {
		pass(httptest.NewRecorder())
		link.setDown(true)
	}))
	s.as("admin").approve(r).expect(http.StatusOK)
	eventually(t, "no word of a retry", func() bool { return strings.Contains(dev.request(r.ID).Outcome, "keeps trying") })
	equal(t, "the commit is on the branch", strings.Contains(runGit(t, repository, "log", "main"), r.ID), true)

	tab := browser.Open(t)
	tab.UseToken(dev.token)
	tab.Visit(dev.url + "/orgs/acme/requests/" + r.ID)
	tab.Inspect("request-held-up")
	tab.ClickThrough("button", "Withdraw")
	tab.See("main", "The request to create it is being stopped")
	tab.Visit(dev.url + "/orgs/acme/requests/" + r.ID)
	tab.See("#decision", "Being stopped")
	tab.Inspect("request-being-stopped")
	link.setDown(false)
	contains(t, "the outcome", dev.awaitState(r, "delivered").Outcome, "The withdrawal came too late")
}

func TestAWithdrawnRequestStillSaysWhyItsDeliveryFailed(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	r := s.failedRequest("given-up")
	s.as("dev").post("/requests/"+r.ID+"/withdraw", fields{}).expect(http.StatusOK, `"withdrawn"`, "already exists on hub")
}

// failedRequest lets someone else take the name between submitting and delivery.
func (s *site) failedRequest(name string) apitypes.Request {
	r := s.as("dev").submit(starter(name, "hub", ""))
	theirs := s.clusterObject(name)
	theirs.Object["spec"] = map[string]any{"paused": true}
	s.hub.ApplyObject(s.t, theirs)
	s.as("admin").approve(r).expect(http.StatusOK)
	return s.as("dev").awaitState(r, "failed").Request
}

func TestARequestGoesOnlyWhereItsOrgMayStillSendIt(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	failed, pending := s.failedRequest("barred"), s.as("dev").submit(starter("diverted", "git", ""))
	s.stop()
	text, err := os.ReadFile(s.configFile())
	must(t, err)
	changed := strings.NewReplacer("targets: [hub, git]", "targets: [git]", "{name: git, hub: hub,", "{name: git,").Replace(string(text))
	must(t, os.WriteFile(s.configFile(), []byte(changed), 0o600))
	s.restart()
	s.as("dev").post("/requests/"+failed.ID+"/retry", fields{}).expect(http.StatusConflict, "may no longer use target hub")
	s.as("admin").approve(pending).expect(http.StatusConflict, "leads to another hub")
}
