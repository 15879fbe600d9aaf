package e2e

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"sync"
	"time"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
)

// faultPatience is far longer than any fault, with the backoff and the lease that follow it.
const faultPatience = 5 * time.Minute

// life is what one client does with one cluster.
type life struct {
	name, target string
	steps        []cluster.Operation
	// doomed lives find their name taken on the hub once they have been submitted.
	doomed bool

	// acknowledged has each request as it ended.
	acknowledged []apitypes.Request
	// conditions counts the changes of status that were written on the hub. Each has its number as its message.
	conditions int
}

func planLives(random *mathrand.Rand, requests int) (lives []*life) {
	for i := 0; requests > 0; i++ {
		l := &life{name: fmt.Sprint("life-", i), target: []string{"hub", "git"}[i%2], doomed: i%20 == 4}
		l.steps = []cluster.Operation{cluster.Create, cluster.Update, cluster.Delete}[:min(1+random.IntN(3), requests)]
		if l.doomed {
			l.steps = l.steps[:1]
		}
		lives, requests = append(lives, l), requests-len(l.steps)
	}
	return lives
}

// live calls begun once the first request has ended.
func (run *faultRun) live(l *life, begun func()) {
	defer begun()
	for revision, operation := range l.steps {
		body := map[cluster.Operation]fields{
			cluster.Create: starter(l.name, l.target, ""),
			cluster.Update: {"kind": "update", "cluster": l.name, "baseRevision": revision, "values": "controlPlane: {replicas: 3}\n"},
			cluster.Delete: {"kind": "delete", "cluster": l.name, "baseRevision": revision},
		}[operation]
		r := run.insist("dev", "/requests", body)
		if l.doomed {
			theirs := run.clusterObject(l.name)
			theirs.Object["spec"] = fields{"paused": true}
			run.hub.ApplyObject(run.t, theirs)
		}
		for deadline := time.Now().Add(faultPatience); r.State.Open(); r = run.insist("dev", "/requests/"+r.ID, nil) {
			// A deletion that was held up across a restart comes back for another approval.
			if r.State == cluster.Pending {
				run.insist("admin", "/requests/"+r.ID+"/approve", fields{"digest": r.Digest})
			}
			time.Sleep(500 * time.Millisecond)
			if time.Now().After(deadline) {
				run.t.Fatalf("the request does not end: %+v", r)
			}
		}
		l.acknowledged = append(l.acknowledged, r)
		begun()
		if r.State != cluster.Delivered {
			return
		}
		if l.target == "hub" && operation != cluster.Delete {
			run.changeStatus(l)
		}
	}
}

func (run *faultRun) changeStatus(l *life) {
	l.conditions++
	run.setAvailable(l.name, []string{"False", "True"}[l.conditions%2], fmt.Sprint(l.conditions))
}

// insist is insistOn for a path of the org that answers with a request.
func (run *faultRun) insist(as, path string, body fields) (r apitypes.Request) {
	must(run.t, json.Unmarshal(run.insistOn(as, "/orgs/acme"+path, body), &r))
	return r
}

// passingRefusals are what a caller is told while a hub cannot be read, or a killed replica's lease runs out.
var passingRefusals = regexp.MustCompile(`no telling whether|not be read just now|is being changed\. Try again`)

// insistOn calls the replicas in turn, under one idempotency key, until one answers. With no body it only reads.
func (run *faultRun) insistOn(as, path string, body fields) []byte {
	method, key := http.MethodGet, rand.Text()
	var sent []byte
	if body != nil {
		var err error
		sent, err = json.Marshal(body)
		must(run.t, err)
		method = http.MethodPost
	}
	ctx, cancel := context.WithTimeout(run.t.Context(), faultPatience)
	defer cancel()
	impatient := &http.Client{Timeout: 5 * time.Second}
	for i := int(key[0]); ; i++ {
		u := run.replicas[i%len(run.replicas)].as(as)
		request, err := http.NewRequestWithContext(ctx, method, u.url+apitypes.Prefix+path, bytes.NewReader(sent))
		must(run.t, err)
		request.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + u.token}, apitypes.KeyHeader: {key}}
		var text []byte
		reply, err := impatient.Do(request)
		if err == nil {
			text, err = io.ReadAll(reply.Body)
			reply.Body.Close()
		}
		switch {
		case err == nil && reply.StatusCode < http.StatusMultipleChoices:
			return text
		case ctx.Err() == nil && (err != nil || passingRefusals.Match(text)):
		case ctx.Err() == nil && slices.Contains([]int{http.StatusServiceUnavailable, http.StatusTooManyRequests}, reply.StatusCode):
		default:
			run.t.Fatalf("%s %s %s: %v %s", method, path, sent, err, text)
		}
		time.Sleep(250 * time.Millisecond)
	}
}

// repeat calls step again and again. stop waits for the step that is under way.
func (run *faultRun) repeat(pause time.Duration, step func()) (stop func()) {
	ctx, cancel := context.WithCancel(run.t.Context())
	var loop sync.WaitGroup
	loop.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(pause) {
			step()
		}
	})
	stop = func() { cancel(); loop.Wait() }
	run.t.Cleanup(stop)
	return stop
}

// await polls for as long as a fault may take.
func (run *faultRun) await(what string, done func() bool) {
	for deadline := time.Now().Add(faultPatience); !done(); time.Sleep(500 * time.Millisecond) {
		if time.Now().After(deadline) {
			run.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (run *faultRun) create(name string) *life {
	l := &life{name: name, target: "hub", steps: []cluster.Operation{cluster.Create}}
	run.live(l, func() {})
	return l
}

// witness is a cluster whose status changes all through the run, and so during each hand-over of the hub.
type witness struct {
	life *life
	stop func()
}

func (run *faultRun) startWitness() witness {
	l := run.create("witness")
	return witness{l, run.repeat(250*time.Millisecond, func() { run.changeStatus(l) })}
}
