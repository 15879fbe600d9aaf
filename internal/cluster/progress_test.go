package cluster_test

import (
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

func TestTheUsualTimeComesFromHistoryOnceThereIsSome(t *testing.T) {
	const m = time.Minute
	for name, c := range map[string]struct {
		phase        cluster.Phase
		runs         []time.Duration
		usual, limit time.Duration
	}{
		"too little history":                 {cluster.Provisioning, []time.Duration{m, m, m}, 30 * m, 90 * m},
		"one slow run does not count":        {cluster.Provisioning, []time.Duration{12 * m, 900 * m, 11 * m, 10 * m}, 12 * m, 36 * m},
		"never stuck before it is due":       {cluster.Provisioning, []time.Duration{m, m, m, m}, m, 30 * m},
		"quick edits do not rush an upgrade": {cluster.Updating, []time.Duration{m, m, m, m}, m, 90 * m},
	} {
		if got := (cluster.Progress{Phase: c.phase}).WithEstimate(30*m, c.runs); got.Usual != c.usual || got.Limit != c.limit {
			t.Errorf("%s: usual %s and limit %s, want %s and %s", name, got.Usual, got.Limit, c.usual, c.limit)
		}
	}
}
