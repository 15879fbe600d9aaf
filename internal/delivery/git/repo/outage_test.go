package repo

import "testing"

func TestAnOutageIsToldFromARefusal(t *testing.T) {
	for _, c := range []struct {
		status, printed string
		outage          bool
	}{
		{"failure", "", true},
		{"Internal Server Error", "", true},
		{"failed", "fatal error in commit_refs", true},
		{"pre-receive hook declined", "GitLab: 500 Internal Server Error", true},
		{"pre-receive hook declined", "GitLab: Internal API unreachable", true},
		{"failed to update ref", "error: cannot lock ref 'refs/heads/main': Unable to create '/r.git/refs/heads/main.lock': File exists.", true},
		{"failed to update ref", "error: cannot lock ref 'refs/heads/slipway/a': 'refs/heads/slipway' exists; cannot create 'refs/heads/slipway/a'", false},
		{"protected branch hook declined", "error: GH006: Protected branch update failed for refs/heads/main.", false},
		{"pre-receive hook declined", "GitLab: Committer's email 'slipway@slipway.invalid' is not verified", false},
		{"pre-receive hook declined", "Lint failure in 500 files", false},
	} {
		if got := isOutage(c.status, c.printed); got != c.outage {
			t.Errorf("%s, %s: got %v", c.status, c.printed, got)
		}
	}
}
