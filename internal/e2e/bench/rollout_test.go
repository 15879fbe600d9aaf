package bench

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"slipway.dev/slipway/internal/apitypes"
)

func BenchmarkRollout(b *testing.B) {
	r := startFleet(b, 1000)
	var tenth []string
	for _, c := range r.clusters[:100] {
		tenth = append(tenth, c.org+"/"+c.name)
	}
	start := []string{"rollout", "start", "--label", "patched=yes", "--waves", "100%", "-o", "json"}
	_, few := r.slipway(b, append(start, "--dry-run", "--cluster", strings.Join(tenth, ","))...)
	_, many := r.slipway(b, append(start, "--dry-run")...)
	b.Logf("preview of 100 clusters: %.1f s, of 1,000: %.1f s, which is %.1f times (goal: under 10 s, and at most 12 times)",
		few.Seconds(), many.Seconds(), float64(many)/float64(few))

	var started apitypes.RolloutDetail
	out, _ := r.slipwayAs(b, r.memberTokens[0], start...)
	must(b, json.Unmarshal([]byte(out), &started))
	r.slipway(b, "rollout", "approve", started.ID, "--digest", started.Digest)
	for _, path := range []string{"/clusters", "/requests", r.clusters[0].path(), "/rollouts/" + started.ID} {
		var times []time.Duration
		for range 100 {
			began := time.Now()
			_, err := get(r.url+path, r.adminToken)
			must(b, err)
			times = append(times, time.Since(began))
		}
		b.Logf("p95 of %-40s %v (goal: under 50 ms)", path, percentile(times, 95))
	}
	out, _ = r.slipway(b, "rollout", "get", started.ID, "-o", "json")
	must(b, json.Unmarshal([]byte(out), &started))
	if started.State != "running" {
		b.Fatalf("the rollout was %s when the pages had been loaded", started.State)
	}
	b.Logf("the rollout then stood at %v", started.Counts)
}
