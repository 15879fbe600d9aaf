package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/e2e/browser"
)

func TestTheTimelineGrowsLiveAndMissesNothingAcrossARestart(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	dev := s.as("dev")
	s.as("admin").deliver(dev.submit(starter("watched", "hub", "")))
	tab := browser.Open(t)
	tab.UseToken(dev.token)
	tab.Visit(dev.url + "/orgs/acme/clusters/watched")
	tab.Eval("window.samePage = true")
	tab.See("#verdict", "It should take about 30 min")

	for i := range 7 {
		s.setAvailable("watched", []string{"True", "False"}[i%2], fmt.Sprint("flip ", i))
	}
	tab.See("#timeline .is-condition", "Flapping: 6 changes")
	equal(t, "rows of the flapping condition", tab.Eval(`document.querySelectorAll("#timeline .is-condition").length`), "1")

	s.stop()
	s.setAvailable("watched", "False", "while nobody looked")
	s.restart()
	tab.See("#verdict", "while nobody looked")
	tab.See("#timeline .is-gap", "Slipway was not running")
	tab.Await(`document.querySelector("#gaps rect")`)
	tab.Await(`document.querySelector('#picture .phase [role=img][aria-label*="Degraded for"]')`)
	equal(t, "still on the page that was loaded", tab.Eval("window.samePage"), "true")
	tab.Inspect("timeline-gap")

	tab.Type("#history [name=q]", "submitted")
	tab.Await(`document.querySelectorAll("#timeline li").length === 1`)
	tab.Emulate(360, "dark")
	equal(t, "the page fits a phone", tab.Eval("document.documentElement.scrollWidth <= innerWidth"), "true")
}

func TestALongHistoryMakesAShortPageAndCanBePagedThrough(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	dev := s.as("dev")
	s.as("admin").deliver(dev.submit(starter("old", "hub", "")))
	s.setAvailable("old", "True", "the beginning")
	dev.awaitPhase("old", "Ready")
	s.stop()
	_, err := s.database().Exec(`WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 6000)
		INSERT INTO timeline (cluster_id, id, happened_at, kind, object, type, status, reason, message, tone, actor, request_id)
		SELECT id, last_entry + i, last_entry_at, 'condition', 'Machine/m' || (i / 20), 'Ready', CASE i % 2 WHEN 1 THEN 'False' ELSE 'True' END,
			'', '', CASE i % 2 WHEN 1 THEN 'bad' ELSE 'good' END, '', '' FROM clusters, n;
		UPDATE clusters SET last_entry = last_entry + 6000`)
	must(t, err)
	s.restart()

	page := dev.send(http.MethodGet, "/orgs/acme/clusters/old", "").expect(http.StatusOK, "Ready for", "Not drawn", ">Older<").body
	if len(page) > 100_000 || strings.Contains(page, "Machine/m100") {
		t.Errorf("the page has %d bytes, or reaches far back", len(page))
	}
	dev.send(http.MethodGet, "/orgs/acme/clusters/old?before=100", "").expect(http.StatusOK, "Now Ready", "Request to create submitted")
}
