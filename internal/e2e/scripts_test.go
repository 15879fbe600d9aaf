package e2e

import (
	"net/http"
	"testing"
)

func TestAScriptsBodyIsReadAsJSONWhateverItsLabel(t *testing.T) {
	t.Parallel()
	dev := startSite(t, bareHub(t)).as("dev")
	body := `{"kind": "create", "cluster": "unlabelled", "template": "capi-starter"}`
	dev.send(http.MethodPost, dev.api("/requests"), body, "Content-Type", "application/x-www-form-urlencoded").expect(http.StatusCreated)
	dev.send(http.MethodPost, dev.api("/requests"), body, "Content-Type", "text/plain", "Sec-Fetch-Site", "cross-site").expect(http.StatusForbidden)
}

func TestAMissingFieldIsNamedInItsProblemsPath(t *testing.T) {
	t.Parallel()
	dev := startSite(t, bareHub(t)).as("dev")
	dev.post("/requests", fields{"kind": "create"}).expect(http.StatusUnprocessableEntity, `{"path":"cluster","line":0,"message":"is required"}`)
	dev.post("/requests", fields{"kind": "create", "cluster": "c"}).expect(http.StatusUnprocessableEntity, `{"path":"template","in":"template","line":0,"message":"is required"}`)
}

func TestHeadAnswersAsGetDoes(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	dev := s.as("dev")
	dev.submit(starter("probed", "hub", ""))
	s.as("visitor").send(http.MethodHead, "/clusters", "").expect(http.StatusSeeOther)
	// The stream comes first: if it stayed open, the next call would wait behind it.
	for _, path := range []string{dev.api("/clusters/probed/events"), "/healthz", "/clusters", dev.api("/clusters/probed")} {
		dev.send(http.MethodHead, path, "").expect(http.StatusOK)
	}
}

func TestPagesAreCompressedAndStreamsAreNot(t *testing.T) {
	t.Parallel()
	dev := startSite(t, bareHub(t)).as("dev")
	for path, want := range map[string]string{"/clusters": "gzip", "/static/app.css": "gzip", "/live": ""} {
		reply := dev.open(http.MethodGet, path, "", "Accept-Encoding", "gzip, zstd")
		must(t, reply.Body.Close())
		equal(t, "the encoding of "+path, reply.Header.Get("Content-Encoding"), want)
	}
}
