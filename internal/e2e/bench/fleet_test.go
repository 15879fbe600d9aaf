package bench

import (
	"bytes"
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/pager"
)

const smallFleet, middleFleet, largeFleet = 100, 2500, 10_000

// running is a fleet that is being served.
type running struct {
	*fleet
	server
}

// BenchmarkFleet seeds its fleets once, for Memory and Pages.
func BenchmarkFleet(b *testing.B) {
	small, seeded := startFleet(b, smallFleet), seedFleet(b, largeFleet)
	seeded.listBare(b) // The first list may wait for the API server's cache.
	bare := seeded.listBare(b)
	large := seeded.run(b)
	b.Logf("the first read of %d clusters took %.1f s beside a bare list's %.1f s: %.1f times (goal: at most 3)",
		largeFleet, large.startUp.Seconds(), bare.Seconds(), float64(large.startUp)/float64(bare))
	outer := b
	b.Run("Memory", func(b *testing.B) {
		middle := startFleet(b, middleFleet)
		var peaks []float64
		for _, r := range []*running{small, middle, large} {
			peaks = append(peaks, r.reportMemory(b, outer))
		}
		middle.stop()
		perCluster := func(mebibytes float64, clusters int) float64 { return mebibytes * 1024 / float64(clusters) }
		b.Logf("each further cluster takes %.1f KiB up to %d, and %.1f KiB from there; %d times the fleet takes %.1f times the memory (goal: at most %[4]d, and under 300 MiB)",
			perCluster(peaks[1]-peaks[0], middleFleet-smallFleet), middleFleet, perCluster(peaks[2]-peaks[1], largeFleet-middleFleet),
			largeFleet/middleFleet, peaks[2]/peaks[1])
	})
	b.Run("Pages", func(b *testing.B) { comparePages(b, small, large) })
}

// listBare lists the kinds of the fleet's objects side by side, with client-go's own paging, and keeps nothing.
func (f *fleet) listBare(b *testing.B) time.Duration {
	version := clusterResource.GroupVersion()
	controlPlanes := schema.GroupVersionResource{Group: "controlplane." + version.Group, Version: version.Version, Resource: "kubeadmcontrolplanes"}
	began := time.Now()
	var lists errgroup.Group
	var objects atomic.Int64
	for _, resource := range []schema.GroupVersionResource{
		clusterResource, controlPlanes, version.WithResource("machinedeployments"), version.WithResource("machines"),
	} {
		pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return f.hub.Client.Resource(resource).List(ctx, options)
		})
		pages.PageBufferSize = 0
		lists.Go(func() error {
			return pages.EachListItem(b.Context(), metav1.ListOptions{}, func(runtime.Object) error {
				objects.Add(1)
				return nil
			})
		})
	}
	must(b, lists.Wait())
	if objects.Load() != int64(4*len(f.clusters)) {
		b.Fatalf("the bare list has %d objects", objects.Load())
	}
	return time.Since(began)
}

func startFleet(b *testing.B, size int) *running { return seedFleet(b, size).run(b) }

func (f *fleet) run(b *testing.B) *running {
	r, size := &running{fleet: f}, len(f.clusters)
	r.start(b)
	page, err := get(r.url+"/clusters?phase=Ready", r.adminToken)
	must(b, err)
	if !bytes.Contains(page, fmt.Appendf(nil, `<span class="count good">%d</span>`, size)) {
		b.Fatalf("not all of %d clusters are Ready:\n%s", size, page)
	}
	b.Logf("the timelines of %d clusters hold %d entries", size, r.entries(b))
	return r
}

// start waits for the hub to be read, which /readyz does only for a while.
func (r *running) start(b *testing.B) {
	began := time.Now()
	r.server = r.serve(b)
	for {
		health, err := get(r.url+"/api/v1/health", r.adminToken)
		must(b, err)
		if bytes.Contains(health, []byte("Watched.")) {
			r.startUp = time.Since(began)
			return
		}
		time.Sleep(250 * time.Millisecond)
	}
}

// reportMemory restarts the server for owner, and returns the most that it has held.
func (r *running) reportMemory(b, owner *testing.B) (most float64) {
	for _, when := range []string{"first sight", "restart"} {
		if when == "restart" {
			r.stop()
			r.start(owner)
			_, err := get(r.url+"/clusters", r.adminToken)
			must(b, err)
		}
		memory := r.memory(b)
		b.Logf("%5d clusters, %-11s: hub read in %5.1f s, with %3.0f MiB; peak %3.0f MiB", len(r.clusters), when, r.startUp.Seconds(), memory.resident, memory.peak)
		most = max(most, memory.peak)
	}
	return most
}
