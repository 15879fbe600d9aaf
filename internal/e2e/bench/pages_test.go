package bench

import (
	"bytes"
	"slices"
	"testing"
	"time"
)

const (
	loadsPerPage = 200
	rowsPerPage  = 50
)

// page is something to load, and a text that shows it to be what it should.
type page struct {
	name, want string
	// path is given the clusters that the user sees, and the number of the load.
	path func(seen []seeded, load int) string
}

func fixed(path string) func([]seeded, int) string { return func([]seeded, int) string { return path } }

var fleetPages = []page{
	{"fleet", "batch-00000", fixed("/clusters")},
	{"fleet, filtered", "batch-00000", fixed("/clusters?phase=Ready&template=capi-starter&target=hub")},
	{"fleet, last page", "web-", func(seen []seeded, _ int) string {
		before := seen[len(seen)-rowsPerPage-1]
		return "/clusters?after=" + before.name + "." + before.id
	}},
	{"search, all match", "batch-00000", fixed("/clusters?q=starter+member")},
	{"search, one match", "batch-00012", fixed("/clusters?q=00012")},
	{"search, no match", "No cluster matches", fixed("/clusters?q=staging")},
	// A prime stride reaches clusters all over the database, so that a large fleet's are not in a cache.
	{"cluster", "TopologyReconciled", func(seen []seeded, load int) string { return seen[load*7919%len(seen)].path() }},
}

// otherPages and adminPages have no goal of their own. They show whether anything else grows with the fleet.
var otherPages = []page{
	{"requests", "web-", fixed("/requests")},
	{"notifications", "Notifications", fixed("/notifications")},
	{"catalog", "capi-starter", fixed("/orgs/acme/catalog")},
	{"form", "capi-starter", fixed("/orgs/acme/new/capi-starter")},
	{"API, clusters", "batch-00000", fixed("/api/v1/orgs/acme/clusters?limit=50")},
	{"API, requests", "web-", fixed("/api/v1/orgs/acme/requests?limit=50")},
}

var adminPages = []page{
	{"requests", "web-", fixed("/requests")},
	{"audit log", "web-", fixed("/audit")},
	{"admin", "Watched.", fixed("/admin")},
}

func comparePages(b *testing.B, small, large *running) {
	b.Logf("p95 of %d loads at %d clusters, and at %d (goal: at most twice, and under 50 ms)", loadsPerPage, smallFleet, largeFleet)
	for _, p := range fleetPages {
		comparePage(b, p, false, small, large)
		comparePage(b, p, true, small, large)
	}
	b.Log("with no goal:")
	for _, p := range otherPages {
		comparePage(b, p, false, small, large)
	}
	for _, p := range adminPages {
		comparePage(b, p, true, small, large)
	}
}

// comparePage has the fleets take turns, so that whatever else the machine does falls on both.
func comparePage(b *testing.B, p page, asAdmin bool, fleets ...*running) {
	role, times, seen := "member", make([][]time.Duration, len(fleets)), make([][]seeded, len(fleets))
	for i, r := range fleets {
		seen[i] = slices.DeleteFunc(slices.Clone(r.clusters), func(c seeded) bool { return !asAdmin && c.org != "acme" })
	}
	for load := range loadsPerPage {
		for i, r := range fleets {
			token, address := r.memberTokens[0], r.url+p.path(seen[i], load)
			if asAdmin {
				role, token = "platform admin", r.adminToken
			}
			start := time.Now()
			body, err := get(address, token)
			times[i] = append(times[i], time.Since(start))
			must(b, err)
			if !bytes.Contains(body, []byte(p.want)) {
				b.Fatalf("%s lacks %q", address, p.want)
			}
		}
	}
	few, many := percentile(times[0], 95), percentile(times[1], 95)
	b.Logf("%-18s as %-15s %7v %7v  %.1f times", p.name, role, few, many, float64(many)/float64(few))
}
