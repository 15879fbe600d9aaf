package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/demo/sim/capi"
)

func (u user) entriesOfKind(name string, kind cluster.EntryKind) []apitypes.Entry {
	u.t.Helper()
	return slices.DeleteFunc(u.timeline(name, ""), func(entry apitypes.Entry) bool { return entry.Kind != kind })
}

func (u user) gaps(name string) []apitypes.Gap {
	u.t.Helper()
	return decode[apitypes.Timeline](u.get("/clusters/" + name + "/timeline?limit=1").expect(http.StatusOK)).Gaps
}

// stream connects as a browser does after a break, and reads up to the entry with an id.
func (u user) stream(name string, after, until int64) (entries []apitypes.Entry) {
	u.t.Helper()
	reply := u.open(http.MethodGet, u.api("/clusters/"+name+"/events"), "", "Last-Event-ID", fmt.Sprint(after))
	defer reply.Body.Close()
	for lines := bufio.NewScanner(reply.Body); after < until && lines.Scan(); {
		if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
			var entry apitypes.Entry
			must(u.t, json.Unmarshal([]byte(data), &entry))
			entries, after = append(entries, entry), entry.ID
		}
	}
	return entries
}

func TestStress_AnAPIServerRestartAmidAThousandTransitionsLosesAndDoublesNothing(t *testing.T) {
	t.Parallel()
	hub := startHubWith(t, capi.Cluster)
	s := startSite(t, hub)
	dev, names := s.as("dev"), []string{"c0", "c1", "c2", "c3"}
	for _, name := range names {
		s.as("admin").deliver(dev.submit(starter(name, "hub", "")))
	}
	const rounds = 250
	flip := func(from, to int) {
		for round := from; round < to; round++ {
			for i, name := range names {
				s.setAvailable(name, []string{"True", "False"}[(round+i)%2], fmt.Sprint(round))
			}
		}
	}
	flip(0, rounds/2)
	var streamed []apitypes.Entry
	hub.RestartAPIServer(t, func() {
		eventually(t, "a current status", func() bool { return dev.cluster("c0").Stale })
		dev.send(http.MethodGet, "/clusters", "").expect(http.StatusOK, "This status is stale")
		dev.send(http.MethodGet, "/orgs/acme/clusters/c0", "").expect(http.StatusOK, "This status is stale")
		if gaps := dev.gaps("c0"); len(gaps) != 1 || !gaps[0].To.IsZero() {
			t.Errorf("the gaps during the outage are %+v", gaps)
		}
		streamed = dev.stream("c0", 0, rounds/4)
	})
	// Some transitions come before Slipway is back. It can see only the last of those.
	const watchedFrom = rounds/2 + 10
	flip(rounds/2, watchedFrom-1)
	eventually(t, "a stale status", func() bool { return !dev.cluster("c0").Stale })
	// A server that has just started may end the first watch as too old. Once a later change has arrived, the watch stands.
	flip(watchedFrom-1, watchedFrom)
	eventually(t, "no change since the restart", func() bool {
		entries := dev.timeline("c3", "Available")
		return entries[len(entries)-1].Message == fmt.Sprint(watchedFrom-1)
	})
	flip(watchedFrom, rounds)

	for i, name := range names {
		var entries []apitypes.Entry
		eventually(t, name, func() bool {
			entries = dev.timeline(name, "Available")
			return entries[len(entries)-1].Message == fmt.Sprint(rounds-1)
		})
		seen := map[string]int{}
		for _, entry := range entries {
			seen[entry.Message]++
		}
		for round := range rounds {
			inGap := round >= rounds/2 && round < watchedFrom-1
			if n := seen[fmt.Sprint(round)]; n > 1 || n == 0 && !inGap {
				t.Errorf("%s has %d entries for transition %d", name, n, round)
			}
		}
		dev.awaitPhase(name, []string{"Degraded", "Ready"}[i%2])
	}
	all := dev.timeline("c0", "")
	streamed = append(streamed, dev.stream("c0", streamed[len(streamed)-1].ID, all[len(all)-1].ID)...)
	equal(t, "the resumed stream is the timeline", slices.Equal(streamed, all), true)
	if gaps := dev.gaps("c0"); len(gaps) != 1 || gaps[0].To.IsZero() || gaps[0].Cause != "Slipway cannot reach hub hub" {
		t.Errorf("the gaps after the outage are %+v", gaps)
	}
}

func TestAWatchThatIsTooOldIsListedAgainAndDoublesNothing(t *testing.T) {
	t.Parallel()
	link := proxyTo(t, bareHub(t))
	s := startSite(t, bareHub(t), "KUBECONFIG", link.kubeconfig)
	dev := s.as("dev")
	for _, name := range []string{"steady", "moves"} {
		s.as("admin").deliver(dev.submit(starter(name, "hub", "")))
		s.setAvailable(name, "True", "")
		dev.awaitPhase(name, "Ready")
	}
	before := len(dev.timeline("steady", ""))
	changed := make(chan struct{})
	link.atResume.Store(new(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		<-changed
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"type":"ERROR","object":{"apiVersion":"v1","kind":"Status","status":"Failure","reason":"Expired","code":410}}`)
	})))
	link.server.CloseClientConnections()
	eventually(t, "no attempt to resume", func() bool { return link.atResume.Load() == nil })
	s.setAvailable("moves", "False", "missed")
	close(changed)

	dev.awaitPhase("moves", "Degraded")
	equal(t, "entries of the condition that changed", len(dev.timeline("moves", "Available")), 2)
	equal(t, "entries of the steady cluster", len(dev.timeline("steady", "")), before)
}

func TestTheTimeAfterAKillIsAGap(t *testing.T) {
	t.Parallel()
	useEngine(t, "sqlite") // On PostgreSQL, the next process takes over from the last as from any other replica.
	binary, s := install(t), startSite(t, bareHub(t))
	s.stop()
	doomed, dev := s.serveBinary(binary), s.as("dev")
	s.as("admin").deliver(dev.submit(starter("unwatched", "hub", "")))
	must(t, doomed.Process.Kill())
	_ = doomed.Wait() // It reports the kill.
	killed := time.Now()
	s.restart()
	if gaps := dev.gaps("unwatched"); len(gaps) != 1 || gaps[0].From.After(killed) || gaps[0].To.Before(killed) || gaps[0].Cause != "Slipway was not running" {
		t.Errorf("the kill was at %s, and the gaps are %+v", killed, gaps)
	}
}

func TestAStuckClusterIsRecordedOnceAndRecovers(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t), "platformAdmins:", "timeline: {expectedTime: 100ms}\nplatformAdmins:")
	dev := s.as("dev")
	s.as("admin").deliver(dev.submit(starter("slow", "hub", "")))
	eventually(t, "not stuck", func() bool { return dev.cluster("slow").Stuck })
	dev.send(http.MethodGet, "/clusters", "").expect(http.StatusOK, "Provisioning, stuck")
	s.stop()
	s.restart()
	s.setAvailable("slow", "False", "still")
	dev.awaitEntries("slow", "Available", 1)
	equal(t, "stuck after a restart", dev.cluster("slow").Stuck, true)
	s.setAvailable("slow", "True", "")
	equal(t, "stuck when ready", dev.awaitPhase("slow", "Ready").Stuck, false)
	equal(t, "entries", len(dev.entriesOfKind("slow", cluster.StuckEntry)), 1)
}

func TestATemplatesUsualTimeIsLearnt(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	dev := s.as("dev")
	for i := range 5 {
		name := fmt.Sprint("run", i)
		s.as("admin").deliver(dev.submit(starter(name, "hub", "")))
		var usual int
		eventually(t, "no progress", func() bool { usual = dev.cluster(name).Progress.UsualSeconds; return usual > 0 })
		equal(t, name+" goes by the default", usual == 30*60, i < 4)
		s.setAvailable(name, "True", "")
		dev.awaitPhase(name, "Ready")
	}
}

func TestWarningEventsAreCountedOnce(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	dev := s.as("dev")
	s.as("admin").deliver(dev.submit(starter("warned", "hub", "")))
	event := func(name, eventType, uid string, count int) {
		s.hub.Apply(t, fmt.Sprintf(`{apiVersion: v1, kind: Event, metadata: {name: %[1]s, namespace: %[2]s}, type: %[3]s, reason: %[1]s, count: %[5]d,
  involvedObject: {apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, namespace: %[2]s, name: warned, uid: %[4]q}}`, name, s.namespace, eventType, uid, count))
	}
	await := func(want string) {
		t.Helper()
		var got string
		eventually(t, &got, func() bool {
			got = ""
			for _, entry := range dev.entriesOfKind("warned", cluster.WarningEntry) {
				got += fmt.Sprint(entry.Reason, entry.Count, " ")
			}
			return len(got) >= len(want)
		})
		equal(t, "warnings", got, want)
	}
	uid := string(s.live("warned").GetUID())
	event("routine", "Normal", uid, 1)
	event("predecessor", "Warning", "another", 1)
	event("quota", "Warning", uid, 2)
	await("quota2 ")
	s.stop()
	event("quota", "Warning", uid, 7)
	s.restart()
	event("timeout", "Warning", "", 1)
	await("quota2 quota5 timeout1 ")
}

func TestAStreamResumedFromAPrunedEntryIsToldToReload(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t), "platformAdmins:", "timeline: {maxEntries: 5}\nplatformAdmins:")
	dev := s.as("dev")
	s.as("admin").deliver(dev.submit(starter("long", "hub", "")))
	for i := range 20 {
		s.setAvailable("long", "False", fmt.Sprint(i))
	}
	early := dev.awaitEntries("long", "Available", 20)[2]
	s.stop()
	s.restart()
	eventually(t, "nothing pruned", func() bool { return len(dev.timeline("long", "Available")) == 6 })

	reply := dev.open(http.MethodGet, dev.api("/clusters/long/events"), "", "Last-Event-ID", fmt.Sprint(early.ID))
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	must(t, err)
	equal(t, "stream", string(text), "retry: 2000\n\nevent: reload\nid:\ndata: {\"reason\":\"Pruned\"}\n\n")
	kept := dev.timeline("long", "")
	equal(t, "a new stream has what is kept", slices.Equal(dev.stream("long", 0, kept[len(kept)-1].ID), kept), true)
}
