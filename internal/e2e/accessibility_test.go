package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/e2e/browser"
)

// The browser tests inspect the states that take clicks to reach. This one makes sure that no route is forgotten.
func TestEveryPageIsAccessibleInBothThemes(t *testing.T) {
	t.Parallel()
	s, tab := startSite(t, bareHub(t)), browser.Open(t)
	inspect := func(who, path string) {
		tab.UseToken(s.tokens[who])
		tab.Visit("http://" + s.address + path)
		for _, violation := range tab.Violations() {
			t.Errorf("%s as %s: %s", path, who, violation)
		}
	}
	for i, route := range slices.Sorted(maps.Keys(routeRights)) {
		allowed := routeRights[route]
		// Of those who may see a page, an org's admin sees most of it.
		for _, who := range []string{"admin", "dev", "platform", "visitor"} {
			if !strings.HasPrefix(route, "GET ") || allowed[slices.Index(callers[:], who)] != http.StatusOK {
				continue
			}
			path := s.validCall(route, fmt.Sprint("page-", i)).path
			reply := s.as(who).open(http.MethodGet, path, "")
			must(t, reply.Body.Close())
			if strings.HasPrefix(reply.Header.Get("Content-Type"), "text/html") {
				inspect(who, path)
			}
			break
		}
	}
	inspect("dev", "/orgs/acme/clusters/absent")

	tab.Eval(`document.querySelector("main").append(Object.assign(document.createElement("button"), {type: "button"}))`)
	equal(t, "axe-core notices a button with no name", strings.Contains(fmt.Sprint(tab.Violations()), "button-name"), true)
}
