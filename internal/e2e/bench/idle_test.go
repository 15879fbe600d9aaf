package bench

import (
	"testing"
	"time"
)

// A bare Backstage backend's figures are given, not measured here.
const (
	backstageMiB     = 158
	backstageStartUp = 4 * time.Second
)

// BenchmarkIdle starts `slipway serve` on a hub with no clusters.
func BenchmarkIdle(b *testing.B) {
	in := install(b)
	running := in.serve(b)
	first := running.startUp
	var times []time.Duration
	for range 9 {
		running.stop()
		running = in.serve(b)
		times = append(times, running.startUp)
	}
	time.Sleep(15 * time.Second)
	memory := running.memory(b)
	median := percentile(times, 50)
	b.Logf("start-up: median %v, %.3f of Backstage's given %v (goal 0.100); with a new database %v",
		median, median.Seconds()/backstageStartUp.Seconds(), backstageStartUp, first.Round(time.Millisecond))
	b.Logf("memory:   %.1f MiB, %.3f of Backstage's given %d MiB (goal 0.333); %.1f MiB of it is the mapped binary",
		memory.resident, memory.resident/backstageMiB, backstageMiB, memory.mapped)
}
