package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/e2e/browser"
	"slipway.dev/slipway/internal/e2e/rig"
	"slipway.dev/slipway/web"
)

func TestSigningInThroughGiteaWithTeamsAsGroups(t *testing.T) {
	t.Parallel()
	const account, password = "gitea-dev", "another password for tests"
	gitea := rig.StartGitea(t)
	s := startSite(t, bareHub(t), "[acme-devs]", `["acme:developers"]`, "[acme-admins]", `["acme:leads"]`)
	script := s.as("visitor")

	var client struct {
		ID     string `json:"client_id"`
		Secret string `json:"client_secret"`
	}
	gitea.Call(t, http.MethodPost, "/user/applications/oauth2", fields{"name": "Slipway", "confidential_client": true, "redirect_uris": []string{script.url + web.CallbackPath}}, &client)
	gitea.Call(t, http.MethodPost, "/admin/users", fields{"username": account, "password": password, "email": "dev@example.com", "must_change_password": false}, nil)
	gitea.Call(t, http.MethodPost, "/orgs", fields{"username": "acme"}, nil)
	seat := func(name string) string {
		var team struct{ ID int }
		gitea.Call(t, http.MethodPost, "/orgs/acme/teams", fields{"name": name, "permission": "read", "units": []string{"repo.code"}}, &team)
		return fmt.Sprintf("/teams/%d/members/%s", team.ID, account)
	}
	developers, leads := seat("developers"), seat("leads")
	gitea.Call(t, http.MethodPut, developers, nil, nil)
	s.reconfigure(strings.ReplaceAll(noProvider, "ADDRESS", s.address),
		fmt.Sprintf("issuer: %q, caFile: %q, clientID: %q, clientSecret: %s, refreshEvery: 1s", gitea.URL, gitea.CAFile, client.ID, secretInFile(t, client.Secret)))

	tab := browser.Open(t)
	tab.AcceptAnyCertificate()
	tab.Visit(script.url + "/account")
	tab.Paste("#user_name", account)
	tab.Paste("#password", password)
	tab.ClickThrough("form button", "Sign In")
	tab.ClickThrough("#authorize-app", "")
	tab.See("h1", account)
	tab.See(".tags li", "acme:developers")
	tab.See(".facts dd", "member")
	tab.Type("[name=name]", "pipeline")
	tab.ClickThrough("button", "Create token")
	script.token = strings.TrimSpace(tab.See("#new-token", ""))
	tab.Inspect("account-gitea")
	script.get("/clusters").expect(http.StatusOK)
	script.send(http.MethodGet, "/audit", "").expect(http.StatusForbidden)

	gitea.Call(t, http.MethodPut, leads, nil, nil)
	eventually(t, "no admin's rights", func() bool { return script.send(http.MethodGet, "/audit", "").status == http.StatusOK })

	stream := script.open(http.MethodGet, "/live", "")
	gitea.Call(t, http.MethodDelete, "/orgs/acme/members/"+account, nil, nil)
	awaitEnd(t, stream)
	tab.Visit(script.url)
	tab.See("h1", "not in any org")
	tab.Inspect("no-org-gitea")

	gitea.Call(t, http.MethodDelete, "/admin/users/"+account+"?purge=true", nil, nil)
	script.awaitStatus("/clusters", http.StatusUnauthorized)
	tab.Visit(script.url)
	tab.See("a", "Sign in")
}
