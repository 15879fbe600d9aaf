package bench

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"
)

func BenchmarkLargeInput(b *testing.B) {
	r := startFleet(b, 10)
	address := r.url + "/api/v1/orgs/acme/requests/preview"
	repeat := func(format string, count int) string {
		var text strings.Builder
		for i := range count {
			fmt.Fprintf(&text, format, i)
		}
		return text.String()
	}
	body := func(key string, value any) string {
		text, err := json.Marshal(map[string]any{"kind": "create", "cluster": "large", "template": "capi-starter", key: value})
		must(b, err)
		return string(text)
	}
	annotations := func(n int) string {
		return body("values", "controlPlane:\n  metadata:\n    annotations:\n"+repeat("      a%06d: twenty-four-characters\n", n))
	}
	for name, input := range map[string]func(tenths int) string{
		"set": func(n int) string {
			return body("set", []string{repeat("controlPlane.metadata.annotations.a%d=x,", 400*n)})
		},
		"set by index": func(n int) string {
			return body("set", []string{repeat("workers.machineDeployments[%[1]d].name=p%[1]d,workers.machineDeployments[%[1]d].class=general,", 49*n)})
		},
		"unknown keys": func(n int) string { return body("values", repeat("key%d: x\n", 4000*n)) },
		"labels": func(n int) string {
			labels := map[string]string{}
			for i := range 25 * n {
				labels[fmt.Sprint("label", i)] = "x"
			}
			return body("labels", labels)
		},
		"pools": func(n int) string {
			return body("values", "workers:\n  machineDeployments:\n"+repeat("  - {name: p%d, class: general}\n", 49*n))
		},
		"many pools": func(n int) string {
			return body("values", "workers:\n  machineDeployments:\n"+repeat("  - {name: p%d, class: general}\n", 1400*n))
		},
		"annotations": func(n int) string { return annotations(2500 * n) },
	} {
		var status int
		took := map[int][]time.Duration{}
		for range 5 {
			for _, size := range []int{1, 10} {
				answer, once, err := post(address, r.memberTokens[0], input(size))
				must(b, err)
				status, took[size] = answer, append(took[size], once)
			}
		}
		small, large := percentile(took[1], 50), percentile(took[10], 50)
		b.Logf("%-12s %6v, and ten times as much %6v (%d): %.1f times (goal: at most 12)",
			name, small.Round(time.Millisecond), large.Round(time.Millisecond), status, float64(large)/float64(small))
	}

	var callers sync.WaitGroup
	var mu sync.Mutex
	statuses, large := map[int]int{}, annotations(25000)
	for i := range 50 {
		callers.Go(func() {
			status, _, _ := post(address, r.memberTokens[i], large)
			mu.Lock()
			defer mu.Unlock()
			statuses[status]++
		})
	}
	callers.Wait()
	if statuses[http.StatusInternalServerError] > 0 {
		b.Fatal(statuses)
	}
	b.Logf("50 users' previews of %d KB at once: statuses %v, peak %.0f MiB (goal: under 600)", len(large)>>10, statuses, r.memory(b).peak)
}
