package e2e

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"slipway.dev/slipway/internal/delivery/git"
	"slipway.dev/slipway/internal/e2e/rig"
)

// faultRun is two processes of the built binary on one PostgreSQL, which reach it, a hub and a Git host through relays.
type faultRun struct {
	*site
	random                            *rand.Rand
	binary                            string
	postgres                          *rig.Postgres
	databaseURL, bare                 string
	hubLink, gitLink                  *link
	databaseRelay, hubRelay, gitRelay *rig.Relay
	replicas                          [2]*site
	processes                         [2]*exec.Cmd
}

// A fault returns what ends it.
type fault struct {
	name   string
	strike func() (heal func())
	// at is the link on which a write sets the fault off, just after it has arrived. With none, one is drawn.
	at *link
	// prepare, if set, runs before the wait for that write.
	prepare func()
	// lasts is the least that the fault lasts.
	lasts time.Duration
}

func TestStress_EveryAcknowledgedRequestEndsOnceWhateverFails(t *testing.T) {
	t.Parallel()
	requests, rounds, seed := 40, 1, uint64(1)
	if longForm() {
		requests, rounds = 1000, 5
	}
	if text := os.Getenv("SLIPWAY_SEED"); text != "" {
		var err error
		seed, err = strconv.ParseUint(text, 10, 64)
		must(t, err)
	}
	run := startFaultRun(t, seed)
	lives := planLives(run.random, requests)
	faults := slices.Repeat(run.faults(), rounds)
	run.random.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })

	witness, rollouts, grants := run.startWitness(), run.startRollouts(), run.startGrants()
	var clients sync.WaitGroup
	for i, next := range faults {
		// Each fault meets its share of the work, and whatever is left of the shares before.
		share := lives[i*len(lives)/len(faults) : (i+1)*len(lives)/len(faults)]
		var begun sync.WaitGroup
		begun.Add(len(share))
		for _, life := range share {
			clients.Go(func() { run.live(life, sync.OnceFunc(begun.Done)) })
		}
		run.suffer(next)
		begun.Wait()
		if t.Failed() {
			break
		}
	}
	clients.Wait()
	witness.stop()
	rollouts.stop()
	grants.stop()
	if t.Failed() {
		return
	}
	lives = append(lives, witness.life)
	run.awaitObserver(lives)
	audit := func() complaints {
		return slices.Concat(run.audit(lives), run.auditRollouts(rollouts), run.auditGrants(grants))
	}
	for _, complaint := range audit() {
		t.Error(complaint)
	}
	t.Logf("seed %d: %d faults, %d rollouts, %d grants; %s", seed, len(faults), len(rollouts.ended), grants.count, run.tally(lives))
	run.showThatTheAuditCanFail(witness.life, audit)
}

func startFaultRun(t *testing.T, seed uint64) *faultRun {
	run := &faultRun{random: rand.New(rand.NewPCG(seed, 0)), binary: install(t), postgres: rig.StartPostgres(t), bare: filepath.Join(t.TempDir(), "gitops.git")}
	must(t, git.Init(t.Context(), run.bare, "main", map[string]string{"README.md": "Clusters\n"}))
	run.databaseURL, run.hubLink, run.gitLink = run.postgres.Database(t), proxyTo(t, bareHub(t)), serveGit(t, filepath.Dir(run.bare))
	run.databaseRelay = rig.StartRelay(t, run.databaseURL, 0)
	run.hubRelay = rig.StartRelay(t, run.hubLink.server.URL, 0)
	run.gitRelay = rig.StartRelay(t, run.gitLink.server.URL, 0)
	run.site = startSite(t, bareHub(t), append(onDatabase(t, run.databaseRelay.URL),
		"KUBECONFIG", kubeconfigFor(t, run.hubRelay.URL, run.hubLink.caFile),
		"url: gitops.git", fmt.Sprintf("url: %q, caFile: %q", run.gitRelay.URL+"/gitops.git", run.gitLink.caFile),
		"approvals: 1", "approvals: 1\n    access: [{role: member, clusterRole: view}, {role: member, clusterRole: cluster-admin, onRequest: 1h}]")...)
	run.stop()
	config, err := os.ReadFile(run.configFile())
	must(t, err)
	for i := range run.replicas {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		replica := new(*run.site)
		replica.dir, replica.address = t.TempDir(), listener.Addr().String()
		must(t, os.WriteFile(replica.configFile(), []byte(strings.Replace(string(config), "listen: "+run.address, "listen: "+replica.address, 1)), 0o600))
		must(t, listener.Close())
		run.replicas[i], run.processes[i] = replica, replica.serveBinary(run.binary)
	}
	return run
}

func (run *faultRun) faults() []fault {
	kill := func(replicas ...int) func() {
		for _, i := range replicas {
			must(run.t, run.processes[i].Process.Kill())
			_ = run.processes[i].Wait() // It reports the kill.
		}
		return func() {
			for _, i := range replicas {
				run.processes[i] = run.replicas[i].serveBinary(run.binary)
			}
		}
	}
	cut := func(l *link) func() func() {
		return func() func() {
			l.setDown(true)
			return func() { l.setDown(false) }
		}
	}
	signal := func(replica int, signal os.Signal) { must(run.t, run.processes[replica].Process.Signal(signal)) }
	// While one replica is frozen, the write can only be the other's. Then they change places for longer than any lease lasts.
	freezeWriter := func(writer int, at *link) fault {
		return fault{name: "the replica that writes is frozen", at: at, lasts: 15 * time.Second,
			prepare: func() { signal(1-writer, syscall.SIGSTOP) },
			strike: func() func() {
				signal(writer, syscall.SIGSTOP)
				signal(1-writer, syscall.SIGCONT)
				return func() { signal(writer, syscall.SIGCONT) }
			}}
	}
	return []fault{
		freezeWriter(run.random.IntN(2), []*link{run.hubLink, run.gitLink}[run.random.IntN(2)]),
		{name: "the connections to PostgreSQL are dropped silently", strike: run.databaseRelay.DropSilently},
		{name: "the connections to the hub and the Git host are dropped silently", strike: func() func() {
			healHub, healGit := run.hubRelay.DropSilently(), run.gitRelay.DropSilently()
			return func() { healHub(); healGit() }
		}},
		{name: "a replica is killed", strike: func() func() { return kill(run.random.IntN(2)) }},
		{name: "both replicas are killed", strike: func() func() { return kill(0, 1) }},
		{name: "the hub is cut off", strike: cut(run.hubLink), at: run.hubLink},
		{name: "the Git host is cut off", strike: cut(run.gitLink), at: run.gitLink},
		{name: "PostgreSQL crashes", strike: func() func() {
			run.postgres.Stop()
			return func() { run.postgres.Start(run.t) }
		}},
	}
}

// suffer strikes at the worst moment: between a write and its answer.
func (run *faultRun) suffer(f fault) {
	at, longest := []*link{run.hubLink, run.gitLink}[run.random.IntN(2)], 1500*time.Millisecond
	if longForm() {
		longest = 10 * time.Second
	}
	length := f.lasts + time.Duration(run.random.Int64N(int64(longest)))
	if f.at != nil {
		at = f.at
	}
	if f.prepare != nil {
		f.prepare()
	}
	written, struck := make(chan struct{}), make(chan struct{})
	at.atWrite.Store(new(func(pass func(http.ResponseWriter), w http.ResponseWriter) {
		reply := httptest.NewRecorder()
		pass(reply)
		close(written)
		<-struck
		maps.Copy(w.Header(), reply.Header())
		w.WriteHeader(reply.Code)
		_, _ = reply.Body.WriteTo(w)
	}))
	moment := "between a write and its answer"
	select {
	case <-written:
	case <-time.After(30 * time.Second):
		moment = "at no write"
	}
	at.atWrite.Store(nil)
	heal := f.strike()
	close(struck)
	run.t.Logf("%s %s, for %v", f.name, moment, length.Round(time.Millisecond))
	time.Sleep(length)
	heal()
}
