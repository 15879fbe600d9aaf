package bench

import (
	"bufio"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"slipway.dev/slipway/internal/driver"
)

// Of the 1,000 streams, the pages fetch themselves again on each event, as static/live.js does.
const (
	timelineStreams, clusterPages, fleetTabs = 800, 100, 100

	trialTime = 27 * time.Second
)

var (
	clusterResource = schema.GroupVersionResource{Group: "cluster.x-k8s.io", Version: "v1beta2", Resource: "clusters"}
	changeMark      = regexp.MustCompile(`change no\. (\d+)`)
)

// arrivals holds when each change was first seen.
type arrivals struct {
	first int
	at    []atomic.Pointer[time.Time]
}

func (a *arrivals) note(text string) {
	now := time.Now()
	for _, mark := range changeMark.FindAllStringSubmatch(text, -1) {
		if number, _ := strconv.Atoi(mark[1]); number >= a.first {
			a.at[number-a.first].CompareAndSwap(nil, &now)
		}
	}
}

// since returns how long the chosen changes took to arrive, and how many have not.
func (a *arrivals) since(sent []time.Time, chosen func(change int) bool) (delays []time.Duration, lost int) {
	for i := range a.at {
		if at := a.at[i].Load(); chosen(i) && at == nil {
			lost++
		} else if chosen(i) {
			delays = append(delays, at.Sub(sent[i]))
		}
	}
	return delays, lost
}

// BenchmarkStreams has a fleet just large enough for each stream to follow a cluster of its own.
func BenchmarkStreams(b *testing.B) {
	f := seedFleet(b, 1500)
	from := f.interposeSource(b)
	r := f.run(b)
	b.Run("Gentle", func(b *testing.B) { compareStreams(b, r, from, traffic{first: 0, changes: 900, pages: true}) })
	b.Run("Events", func(b *testing.B) { compareStreams(b, r, from, traffic{first: 900, changes: 2700}) })
	b.Run("Pages", func(b *testing.B) { compareStreams(b, r, from, traffic{first: 3600, changes: 2700, pages: true}) })
}

// traffic is what happens in one trialTime.
type traffic struct {
	// first is the number of the first change.
	first, changes int
	// pages is false if every stream only listens.
	pages bool
}

func compareStreams(b *testing.B, r *running, from *source, load traffic) {
	changes, pages := load.changes, load.pages
	ctx, cancel := context.WithCancel(b.Context())
	var readers sync.WaitGroup
	defer readers.Wait()
	defer cancel()
	// follow calls heard with each event's data.
	follow := func(path, token string, heard func(data string)) {
		stream, err := open(r.url+path, token)
		must(b, err)
		context.AfterFunc(ctx, func() { stream.Close() })
		readers.Go(func() {
			for lines := bufio.NewScanner(stream); lines.Scan(); {
				if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
					heard(data)
				}
			}
			if ctx.Err() == nil {
				b.Errorf("%s has ended", path)
			}
		})
	}
	refetch := func(path, token string) string {
		body, err := get(r.url+path, token, "Slipway-Refresh")
		if err != nil {
			b.Error(err)
		}
		return string(body)
	}

	bare := &arrivals{load.first, make([]atomic.Pointer[time.Time], changes)}
	shown := &arrivals{load.first, make([]atomic.Pointer[time.Time], changes)}
	var fleetLoads atomic.Int64
	watched := slices.DeleteFunc(slices.Clone(r.clusters), func(c seeded) bool { return c.org != "acme" })[:timelineStreams+clusterPages]
	onPage := func(change int) bool { return pages && change%(len(watched)/clusterPages) == 0 }
	for i, c := range watched {
		if token := r.memberTokens[i%members]; onPage(i) {
			follow("/live?org=acme&cluster="+c.id, token, func(string) { shown.note(refetch(c.path(), token)) })
		} else {
			follow("/api/v1"+c.path()+"/events", token, shown.note)
		}
	}
	for _, token := range r.memberTokens[:fleetTabs] {
		follow("/live", token, func(string) {
			if pages {
				refetch("/clusters", token)
				fleetLoads.Add(1)
			}
		})
	}
	api := r.hub.Client.Resource(clusterResource).Namespace("org-acme")
	present, err := api.List(ctx, metav1.ListOptions{})
	must(b, err)
	states := changedStates(b, present.Items[:len(watched)], load)
	watch, err := dynamic.NewForConfigOrDie(&rest.Config{Host: from.url}).Resource(clusterResource).Watch(ctx, metav1.ListOptions{})
	must(b, err)
	readers.Go(func() {
		for event := range watch.ResultChan() {
			if object, ok := event.Object.(*driver.Object); ok {
				bare.note(driver.ReadConditions(object, nil, "status", "conditions").Get("Available").Message)
			}
		}
	})
	time.Sleep(7 * time.Second) // Each timeline is sent from its start, and each page loads itself once.

	sent, start := make([]time.Time, changes), time.Now()
	fleetLoads.Store(0)
	for i := range changes {
		time.Sleep(time.Until(start.Add(trialTime * time.Duration(i) / time.Duration(changes))))
		sent[i] = time.Now()
		from.send(states[i])
	}
	took, loads := time.Since(start).Seconds(), fleetLoads.Load()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		every := func(int) bool { return true }
		_, lost := shown.since(sent, every)
		if _, missed := bare.since(sent, every); lost+missed == 0 {
			break
		}
	}

	b.Logf("%d changes, %.0f a second, to %d streams (goal: p95 at most 50 ms later than a bare watch, and none lost)", changes, float64(changes)/took, len(watched)+fleetTabs)
	report := func(name string, chosen func(int) bool) {
		ours, lost := shown.since(sent, chosen)
		theirs, missed := bare.since(sent, chosen)
		if lost+missed > 0 {
			b.Fatalf("%s %d changes lost, and %d by the bare watch", name, lost, missed)
		}
		b.Logf("%-24s median %v beside %v; p95 %v beside %v: %v later; none of %d lost", name,
			percentile(ours, 50), percentile(theirs, 50), percentile(ours, 95), percentile(theirs, 95), percentile(ours, 95)-percentile(theirs, 95), len(ours))
	}
	report("event stream:", func(change int) bool { return !onPage(change) })
	if pages {
		report("cluster page, refetched:", onPage)
	}
	b.Logf("%d open fleet pages made %.0f loads a second; peak memory %.0f MiB", fleetTabs, float64(loads)/took, r.memory(b).peak)
}

// changedStates returns each change's object. It flips Available, and with it the phase, so every fleet page is told of every one.
func changedStates(b *testing.B, clusters []driver.Object, load traffic) [][]byte {
	states := make([][]byte, load.changes)
	for i := range states {
		object := &clusters[i%len(clusters)]
		object.SetResourceVersion(strconv.Itoa(1e9 + load.first + i))
		available := driver.Items[map[string]any](object.Object, "status", "conditions")[0]
		available["status"], available["message"] = []string{"False", "True"}[(load.first+i)/len(clusters)%2], fmt.Sprint("change no. ", load.first+i)
		var err error
		states[i], err = object.MarshalJSON()
		must(b, err)
	}
	return states
}
