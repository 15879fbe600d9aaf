package e2e

import (
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
)

// withMetrics is for startSite.
var withMetrics = []string{"platformAdmins:", "metrics: {listen: \"127.0.0.1:0\"}\nplatformAdmins:"}

// awaitMetrics scrapes until each of the patterns begins a line.
func (s *site) awaitMetrics(patterns ...string) (text string) {
	s.t.Helper()
	log, err := os.ReadFile(s.logFile())
	must(s.t, err)
	scraper := user{t: s.t, url: "http://" + string(regexp.MustCompile(`"serving metrics" listen=(\S+)`).FindSubmatch(log)[1])}
	for _, pattern := range patterns {
		var seen string
		eventually(s.t, &seen, func() bool {
			text = scraper.send(http.MethodGet, "/metrics", "").expect(http.StatusOK).body
			seen = "no " + pattern + " in " + text
			return regexp.MustCompile("(?m)^slipway_" + pattern).MatchString(text)
		})
	}
	return text
}

func TestMetricsFollowAClusterToReadyAndNameNoOrg(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t), withMetrics...)
	dev, admin := s.as("dev"), s.as("admin")
	dev.send(http.MethodGet, "/metrics", "").expect(http.StatusNotFound)
	dev.send("MEASURED", "/measured", "")
	defer dev.open(http.MethodGet, "/live", "").Body.Close()
	r := dev.submit(starter("measured", "hub", ""))
	s.awaitMetrics(`requests{state="pending"} 1`, `open_streams 1`, `hub_up{hub="hub"} 1`, `config_in_force 1`, `watch_age_seconds{hub="hub"}`,
		`http_requests_total{code="201",method="POST",route="/api/v1/orgs/{org}/requests"} 1`, `http_request_duration_seconds_count{route="/readyz"} [1-9]`)

	admin.deliver(r)
	s.setAvailable("measured", "True", "")
	dev.awaitPhase("measured", "Ready")
	text := s.awaitMetrics(`requests{state="delivered"} 1`, `clusters{hub="hub",phase="Ready"} 1`, `deliveries_queued{target="hub"} 0`,
		`time_to_ready_seconds_count{driver="capi",from="Provisioning"} 1`, `watch_lag_seconds_count{hub="hub"} [1-9]`)
	for _, private := range []string{"acme", "measured", s.namespace} {
		equal(t, private+" is in the metrics", strings.Contains(strings.ToLower(text), private), false)
	}
}
