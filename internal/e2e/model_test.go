package e2e

import (
	"cmp"
	"database/sql"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/e2e/rig"
)

const (
	modelQuota = 3
	// foreign is on the hub before Slipway is, and counts against the quota too.
	foreign = "theirs"
)

var modelSeed = flag.Uint64("model-seed", 0, "the seed of TestRandomStepsKeepTheRules")

// model is what a site should hold, worked out without asking it.
type model struct {
	*site
	db       *sql.DB
	random   *rand.Rand
	clusters map[string]*modelCluster
	requests []*modelRequest
	// reached counts the outcomes, to show that the walk gets to each.
	reached map[string]int
}

type modelCluster struct {
	revision int
	// delivered is the request in force, and open the one that is pending. Either may be nil.
	delivered, open *modelRequest
}

type modelRequest struct {
	apitypes.RequestDetail
	needed    int
	approvers []string
	// oldDigest is the one before the last edit.
	oldDigest string
	steps     []string
}

func TestRandomStepsKeepTheRules(t *testing.T) {
	t.Parallel()
	s := withPools(t, fmt.Sprintf("quota: {clusters: %d}\nlapseAfter: 1h\n%s\n", modelQuota+1, podsFromPool)+
		`rules: [{name: large, when: nodes > 5, approvals: 2}, {name: tiny, when: nodes == 2, approvals: 0}]`)
	theirs := s.clusterObject(foreign)
	theirs.Object["spec"] = map[string]any{"paused": true}
	s.hub.ApplyObject(t, theirs)
	s.as("dev").awaitDiscovery(foreign)
	m := &model{site: s, db: s.database(), random: rand.New(rand.NewPCG(*modelSeed, 6)), clusters: map[string]*modelCluster{}, reached: map[string]int{}}
	for range 100 {
		pick(m, m.submit, m.submit, m.submit, m.submit, m.edit, m.edit, m.edit, m.approve, m.approve, m.approve, m.approve, m.approve, m.approve, m.reject, m.withdraw, m.rarely)()
		m.check()
	}
	t.Log(m.reached)
	for _, outcome := range []string{"create", "update", "delete", "over quota", "name taken", "Edited", "voided", "stale", "own", "Rejected", "Withdrawn", "Lapsed", "expired", "restart"} {
		if m.reached[outcome] == 0 {
			t.Errorf("no step reached %q", outcome)
		}
	}
}

func pick[T any](m *model, choices ...T) T { return choices[m.random.IntN(len(choices))] }

// order adds random choices to a body, and returns the approvals that they need.
func (m *model) order(body fields) (needed int) {
	replicas := pick(m, 1, 3, 4, 6, 7)
	body["values"], body["lifetime"] = workers(replicas), pick(m, "1h", "300d")
	return map[int]int{1: 0, 3: 1, 4: 1, 6: 2, 7: 2}[replicas]
}

func (m *model) refused(outcome string, reply response, status int, text string) {
	reply.expect(status, text)
	m.reached[outcome]++
}

func (m *model) submit() {
	name, by := pick(m, "a", "b", "c", "d", "e", foreign), m.as(pick(m, "dev", "admin"))
	body := starter(name, "hub", "")
	needed, c := m.order(body), m.clusters[name]
	switch {
	case c != nil && c.open == nil:
		body["kind"], body["baseRevision"] = pick(m, "update", "delete"), c.revision
		if body["kind"] == "delete" {
			needed = c.delivered.needed
		}
	case c != nil:
		m.refused("name taken", by.post("/requests", body), http.StatusConflict, "The name is taken")
		return
	case name == foreign:
		by.post("/requests", body).expect(http.StatusConflict)
		return
	case len(m.clusters) == modelQuota:
		m.refused("over quota", by.post("/requests", body), http.StatusConflict, "Over quota")
		return
	default:
		m.clusters[name] = &modelCluster{}
	}
	m.track(by.submit(body).ID, needed)
}

func (m *model) track(id string, needed int) {
	r := &modelRequest{RequestDetail: m.as("dev").request(id), needed: needed}
	r.State = cluster.Pending
	m.requests, m.clusters[r.Cluster].open = append(m.requests, r), r
	m.record(r, "Submitted")
}

// record notes a step, and the delivery that follows if the request now has its approvals.
func (m *model) record(r *modelRequest, step string) {
	r.steps = append(r.steps, step)
	m.reached[step]++
	c := m.clusters[r.Cluster]
	switch {
	case r.State != cluster.Pending:
		c.open = nil
	case len(r.approvers) >= r.needed:
		r.State, r.steps = cluster.Delivered, append(r.steps, "Delivered")
		c.revision, c.delivered, c.open = c.revision+1, r, nil
		m.reached[string(r.Kind)]++
		if m.random.IntN(10) == 0 {
			m.bounce() // while the delivery is queued or under way
		}
		m.as("dev").awaitState(r.Request, "delivered")
	}
	if r.Kind == cluster.Delete && r.State == cluster.Delivered {
		m.as("dev").awaitPhase(r.Cluster, "Deleted")
		delete(m.clusters, r.Cluster)
	} else if c.delivered == nil && c.open == nil {
		delete(m.clusters, r.Cluster)
	}
}

// anyRequest prefers a pending request, and sometimes returns one that has ended.
func (m *model) anyRequest() *modelRequest {
	isPending := func(r *modelRequest) bool { return r.State == cluster.Pending }
	for !slices.ContainsFunc(m.requests, isPending) {
		m.submit()
	}
	for {
		if r := pick(m, m.requests...); isPending(r) || m.random.IntN(8*len(m.requests)) == 0 {
			return r
		}
	}
}

func (m *model) edit() {
	r, body := m.anyRequest(), fields{}
	if r.Kind == cluster.Delete {
		return
	}
	needed := m.order(body)
	reply := m.as(r.Requester).post("/requests/"+r.ID+"/edit", body)
	if r.State != cluster.Pending {
		reply.expect(http.StatusConflict)
		return
	}
	reply.expect(http.StatusOK)
	before := r.Request
	m.reached["voided"] += len(r.approvers)
	r.RequestDetail, r.needed, r.approvers, r.oldDigest = m.as("dev").request(r.ID), needed, nil, r.Digest
	r.State = cluster.Pending
	equal(m.t, "range after an edit", r.Allocations["pods"][0], before.Allocations["pods"][0])
	m.record(r, "Edited")
}

func (m *model) approve() {
	r, who := m.anyRequest(), pick(m, "admin", "admin2", "platform")
	digest := pick(m, r.Digest, r.Digest, r.Digest, r.Digest, r.oldDigest)
	reply := m.as(who).post("/requests/"+r.ID+"/approve", fields{"digest": digest})
	switch {
	case who == r.Requester:
		m.refused("own", reply, http.StatusForbidden, "their own")
	case r.State != cluster.Pending, slices.Contains(r.approvers, who):
		reply.expect(http.StatusConflict, "already")
	case digest != r.Digest:
		m.refused("stale", reply, http.StatusConflict, "stale")
	default:
		reply.expect(http.StatusOK)
		r.approvers = append(r.approvers, who)
		m.record(r, "Approved")
	}
}

func (m *model) reject() { m.end(m.anyRequest(), "admin2", "/reject", cluster.Rejected, "Rejected") }

func (m *model) withdraw() {
	if r := m.anyRequest(); r.Requester != cluster.Slipway.Name {
		m.end(r, r.Requester, "/withdraw", cluster.Withdrawn, "Withdrawn")
	}
}

func (m *model) end(r *modelRequest, who, verb string, state cluster.State, step string) {
	reply := m.as(who).post("/requests/"+r.ID+verb, fields{})
	if r.State != cluster.Pending {
		reply.expect(http.StatusConflict)
		return
	}
	reply.expect(http.StatusOK)
	r.State = state
	m.record(r, step)
}

func (m *model) rarely() { pick(m, m.expire, m.expire, m.bounce)() }

func (m *model) bounce() {
	m.stop()
	m.restart()
	m.reached["restart"]++
}

// expire lets two hours pass, and then the half hour of a warning.
func (m *model) expire() {
	later := time.Now().Add(2 * time.Hour)
	m.meetDeadlines(later)
	m.meetDeadlines(later.Add(30 * time.Minute))
	for _, name := range slices.Sorted(maps.Keys(m.clusters)) {
		c := m.clusters[name]
		if r := c.open; r != nil {
			r.State = cluster.Withdrawn
			m.record(r, "Lapsed")
		}
		if c.delivered != nil && c.delivered.Lifetime == "1h" {
			m.track(m.as("dev").cluster(name).LastRequest, 0)
			m.reached["expired"]++
		}
	}
}

func (m *model) check() {
	m.checkHub()
	m.checkRecords()
	m.as("dev").get("/quotas").expect(http.StatusOK, fmt.Sprintf(`"used":%d`, len(m.clusters)+1))
	var ranges []string
	for name, c := range m.clusters {
		r := cmp.Or(c.open, c.delivered)
		ranges = append(ranges, r.Allocations["pods"][0])
		equal(m.t, "revision of "+name, m.as("dev").cluster(name).Revision, c.revision)
		stranger := m.as("globex")
		stranger.get("/clusters/" + name).expect(http.StatusNotFound)
		stranger.in("globex").get("/requests/" + r.ID).expect(http.StatusNotFound)
	}
	expectNoOverlap(m.t, ranges)
	if m.t.Failed() {
		m.t.FailNow()
	}
}

// checkHub finds what was approved, in the org's namespace, with the foreign object untouched and nothing else.
func (m *model) checkHub() {
	live := m.clustersOnHub(m.namespace)
	equal(m.t, "the foreign object's generation and labels", fmt.Sprint(live[foreign].GetGeneration(), live[foreign].GetLabels()), "1 map[]")
	delete(live, foreign)
	for name, c := range m.clusters {
		if c.delivered == nil {
			continue
		}
		approved := rig.Objects(m.t, c.delivered.Manifests)[0]
		if live[name] == nil || !reflect.DeepEqual(live[name].Object["spec"], approved.Object["spec"]) || live[name].GetLabels()[cluster.OrgLabel] != "acme" {
			m.t.Fatalf("the hub has %v, and this was approved:\n%s", live[name], c.delivered.Manifests)
		}
		delete(live, name)
	}
	equal(m.t, "other objects on the hub", len(live)+len(m.clustersOnHub(m.namespace+"-globex")), 0)
}

// checkRecords finds each request in its state, and each of its steps in the audit log once.
func (m *model) checkRecords() {
	listed := decode[apitypes.List[apitypes.Request]](m.as("dev").get("/requests?limit=1000")).Items
	equal(m.t, "requests", len(listed), len(m.requests))
	for _, r := range m.requests {
		got := listed[slices.IndexFunc(listed, func(other apitypes.Request) bool { return other.ID == r.ID })]
		equal(m.t, "state and digest", fmt.Sprint(got.State, got.Digest), fmt.Sprint(r.State, r.Digest))
		var steps string
		must(m.t, m.db.QueryRow(`SELECT string_agg(action, ' ' ORDER BY id) FROM audit WHERE request_id = $1`, r.ID).Scan(&steps))
		equal(m.t, "audited steps", steps, strings.Join(r.steps, " "))
	}
}
