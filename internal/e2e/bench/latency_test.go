package bench

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"slipway.dev/slipway/internal/e2e/rig"
)

func post(address, token, body string) (status int, took time.Duration, err error) {
	request, err := http.NewRequest(http.MethodPost, address, strings.NewReader(body))
	if err != nil {
		return 0, 0, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	start := time.Now()
	reply, err := keepAlive.Do(request)
	if err != nil {
		return 0, 0, err
	}
	defer reply.Body.Close()
	_, err = io.Copy(io.Discard, reply.Body)
	return reply.StatusCode, time.Since(start), err
}

func BenchmarkDistantDatabase(b *testing.B) {
	const size = 1000
	f, postgres := seedFleet(b, size), rig.StartPostgres(b)
	config, err := os.ReadFile(f.config)
	must(b, err)
	var firstSight []time.Duration
	for _, delay := range []time.Duration{0, 7 * time.Millisecond} {
		// On an empty database, each of the hub's clusters is discovered.
		database := postgres.Database(b)
		b.Setenv("DATABASE_URL", database)
		must(b, os.WriteFile(f.config, append([]byte("database: {url: {env: DATABASE_URL}}\n"), config...), 0o600))
		f.memberTokens = nil
		f.preview(b)
		b.Setenv("DATABASE_URL", rig.StartRelay(b, database, delay).URL)
		start := time.Now()
		server := f.serveUntil(b, "/healthz")
		var submits []time.Duration
		for page := []byte{}; !bytes.Contains(page, fmt.Appendf(nil, `<span class="count good">%d</span>`, size)); time.Sleep(500 * time.Millisecond) {
			order := fmt.Sprintf(`{"kind": "create", "cluster": "new-%d", "template": "capi-starter"}`, len(submits))
			status, took, err := post(f.url+"/api/v1/orgs/acme/requests", f.memberTokens[0], order)
			if status != http.StatusCreated || time.Since(start) > 3*time.Minute {
				b.Fatalf("after %s, a submit got %d, %v", time.Since(start), status, err)
			}
			submits = append(submits, took)
			page, err = get(f.url+"/clusters", f.adminToken)
			must(b, err)
		}
		firstSight = append(firstSight, time.Since(start))
		server.stop()
		b.Logf("with %v added: first sight of %d clusters in %.1f s; of %d submits, the median took %v and the slowest %v (goal: under 1 s)",
			delay, size, firstSight[len(firstSight)-1].Seconds(), len(submits), percentile(submits, 50), slices.Max(submits))
	}
	b.Logf("%.1f times as long (goal: at most 5)", float64(firstSight[1])/float64(firstSight[0]))
}
