package request_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/hub/hubtest"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/internal/usecasetest"
	"slipway.dev/slipway/internal/values"
)

var histories = flag.Int("histories", 4, "how many random histories to run")

// Whatever happens, Slipway writes only what the config allows at that moment, and what its approvers were shown.
func TestRandomHistories(t *testing.T) {
	t.Parallel()
	for seed := range uint64(*histories) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			run(t, func(t *testing.T, p *Portal) {
				h := &history{Portal: p, t: t, random: rand.New(rand.NewPCG(seed, 0)), shown: map[string]shown{}, lostRole: map[string]bool{}}
				h.credentials = p.Requests.Config.Orgs[0].Credentials
				for range 60 {
					h.step()
				}
				if h.writes == 0 {
					t.Error("nothing was written, so nothing was checked")
				}
			})
		})
	}
}

// history keeps its own account of the config and the people, so that it does not take the gate's word for them.
type history struct {
	*Portal
	t      *testing.T
	random *rand.Rand

	prodRule, locked, revoked bool
	nodeLimit                 int
	lostRole                  map[string]bool
	credentials               []config.Credential

	backup usecasetest.Backup
	// shown is what the page showed at the last approval of each request.
	shown  map[string]shown
	writes int
}

type shown struct {
	digest  string
	changes []string
	uid     string
}

var clusterTargets = map[string]string{"on-hub": hub, "in-git": git}

func pick[T any](h *history, from ...T) T { return from[h.random.IntN(len(from))] }

// step has a request made, approved and delivered, with disturbances before each.
func (h *history) step() {
	name := pick(h, "on-hub", "in-git")
	for _, act := range []func(string){h.submit, h.approve, h.approve, h.deliver} {
		if h.random.IntN(4) == 0 {
			pick(h, h.reconfigure, h.changeRole, h.editHub, h.editHub, h.editGit, h.restart, h.restore, h.withdrawOrRetry, h.breakHub)(name)
		}
		act(name)
	}
}

// refusable takes a refusal as an answer, and anything else as a fault.
func (h *history) refusable(err error) {
	h.t.Helper()
	if err != nil && cluster.CodeOf(err) == "" {
		h.t.Fatal(err)
	}
	h.Tick()
}

func (h *history) last(name string) cluster.Request {
	c, err := h.Store.Cluster(h.t.Context(), acme, name)
	if err != nil {
		return cluster.Request{}
	}
	r, err := h.Store.LastRequest(h.t.Context(), c)
	expect.NoError(h.t, err)
	return r
}

func (h *history) submit(name string) {
	ctx, caller := h.t.Context(), h.As(dev)
	draft, err := h.Requests.DraftOfCluster(ctx, caller, acme, name, pick(h, cluster.Update, cluster.Update, cluster.Update, cluster.Delete))
	if err != nil {
		draft, err = h.Create(name, clusterTargets[name]), nil
	}
	switch h.random.IntN(6) {
	case 0:
		draft = withLabel(draft, "env", pick(h, "prod", "test"))
	case 1:
		draft.Set = []string{"variables.environment=" + pick(h, "development", "staging")}
	case 2:
		draft, err = h.Requests.DraftOfDrift(ctx, caller, acme, name, pick(h, request.RestoreDrift, request.AcceptDrift))
	case 3:
		draft, err = h.Requests.DraftOfDrift(ctx, caller, acme, name, request.AcceptHandEdits)
	default:
		draft = withValues(draft, workers(strconv.Itoa(1+h.random.IntN(8))))
	}
	if err == nil {
		_, err = h.Requests.Submit(ctx, caller, draft, "")
	}
	h.t.Logf("submit %s %s: %v", draft.Operation, name, err)
	h.refusable(err)
}

func (h *history) approve(name string) {
	r, by := h.last(name), pick(h, admin, admin2, admin3)
	if r.State != cluster.Pending || h.lostRole[by] {
		return
	}
	page := h.Detail(r, by)
	seen := shown{page.Digest, destructiveChanges(page.Plan), h.state(name).uid}
	if h.random.IntN(8) == 0 {
		h.editHub(name)
	}
	_, err := h.TryApprove(page.Request, by)
	h.t.Logf("approve %s by %s, seeing %v: %v", name, by, seen.changes, err)
	h.refusable(err)
	if err == nil {
		h.shown[r.ID+seen.digest] = seen
	} else if page.Obstacle != "" {
		h.withdrawOrRetry(name)
	}
}

func (h *history) withdrawOrRetry(name string) {
	r := h.last(name)
	act := pick(h, h.Requests.Withdraw, h.Requests.Retry)
	_, err := act(h.t.Context(), h.As(pick(h, dev, admin)), acme, r.ID)
	h.t.Logf("withdraw or retry %s: %v", name, err)
	h.refusable(err)
}

func (h *history) reconfigure(string) {
	h.prodRule, h.locked, h.revoked, h.nodeLimit = pick(h, true, false), pick(h, true, false), h.random.IntN(5) == 0, pick(h, 6, 10, 100)
	h.t.Logf("config: rule %t, locked %t, revoked %t, %d nodes", h.prodRule, h.locked, h.revoked, h.nodeLimit)
	h.Configure(func(_ *config.Config, org *config.Org) {
		org.Rules, org.Presets, org.Credentials, org.Quota.Nodes = nil, nil, h.credentials, new(h.nodeLimit)
		if h.prodRule {
			org.Rules = []config.ApprovalRule{production}
		}
		if h.locked {
			org.Presets = []config.ValuesLayer{{Templates: []string{"capi-starter"}, Locked: []cluster.Path{"variables.environment"}}}
		}
		if h.revoked {
			org.Credentials = []config.Credential{{Name: "other", Driver: "capi"}}
		}
	})
}

func (h *history) changeRole(string) {
	clear(h.lostRole)
	h.lostRole[pick(h, dev, admin, admin2, admin3, "nobody")] = true
	h.t.Logf("lost role: %v", h.lostRole)
	h.signIn()
}

func (h *history) signIn() {
	for person, group := range map[string]string{dev: "acme-devs", admin: "acme-admins", admin2: "acme-admins", admin3: "acme-admins"} {
		if h.lostRole[person] {
			group = "acme-viewers"
		}
		h.SetGroups(person, group)
	}
}

func mainOf(name string) cluster.Ref {
	return cluster.Ref{Group: "cluster.x-k8s.io", Kind: "Cluster", Namespace: usecasetest.Namespace, Name: name}
}

func (h *history) editHub(name string) {
	if h.Hub.Get(mainOf(name)) != nil {
		replicas := 1 + h.random.Int64N(12)
		h.t.Logf("scale %s to %d on the hub", name, replicas)
		h.EditOnHub(mainOf(name), liveWorkers, replicas)
	}
}

var workerReplicas = regexp.MustCompile(`(?s)(machineDeployments:.*replicas: )\d+`)

func (h *history) editGit(string) {
	file, text := h.fileOf("in-git")
	edited := workerReplicas.ReplaceAllString(text, "${1}"+strconv.Itoa(1+h.random.IntN(12)))
	if edited != text {
		h.t.Log("scale in Git")
		h.Commit(map[string]string{file: edited})
		h.Sync()
	}
}

func (h *history) fileOf(name string) (path, text string) {
	for path, text := range h.Files() {
		if regexp.MustCompile(`(?m)^kind: Cluster\n(?s:.*)name: ` + name + `$`).MatchString(text) {
			return path, text
		}
	}
	return "", ""
}

func (h *history) restart(string) {
	h.t.Log("restart")
	h.Restart(pick(h, time.Second, time.Hour))
}

func (h *history) restore(string) {
	if h.backup == nil {
		h.t.Log("back up")
		h.backup = h.Backup()
		return
	}
	h.t.Log("restore")
	h.Restore(h.backup)
	h.backup = nil
	h.signIn()
}

// breakHub fails the next write, before or after it has been made.
func (h *history) breakHub(string) {
	fault := pick(h, hubtest.ErrAnswerLost, errors.New("connection reset"))
	h.t.Logf("the next write fails: %v", fault)
	h.Hub.Intercept(func(call hubtest.Call) error {
		if call.DryRun {
			return nil
		}
		h.Hub.Intercept(nil)
		return fault
	})
}

// clusterState is what the checks need of a Cluster. It is the zero value for one that is not there.
type clusterState struct {
	uid, env, environment string
	workers               int64
}

func stateOf(object *driver.Object) (state clusterState) {
	if object == nil {
		return state
	}
	replicas, _ := values.Get(object.Object, liveWorkers)
	state = clusterState{uid: string(object.GetUID()), env: object.GetLabels()["env"], environment: "development", workers: replicas.(int64)}
	for _, variable := range driver.Items[map[string]any](object.Object, "spec", "topology", "variables") {
		if variable["name"] == "environment" {
			state.environment = variable["value"].(string)
		}
	}
	return state
}

func (h *history) state(name string) clusterState { return stateOf(h.Hub.Get(mainOf(name))) }

// written changes with each write of Slipway's for a cluster.
func (h *history) written(name string) string {
	if clusterTargets[name] == git {
		_, text := h.fileOf(name)
		return text
	}
	if object := h.Hub.Get(mainOf(name)); object != nil {
		return object.GetResourceVersion()
	}
	return ""
}

func (h *history) deliver(string) {
	type attempt struct {
		request cluster.Request
		before  clusterState
		written string
		refusal string
	}
	h.Wait(2 * time.Second)
	attempts := map[string]attempt{}
	for name := range clusterTargets {
		a := attempt{request: h.last(name), before: h.state(name), written: h.written(name)}
		if a.request.State.InDeliveryQueue() {
			admission, err := h.Requests.Admit(h.t.Context(), a.request, time.Now())
			expect.NoError(h.t, err)
			a.refusal = admission.Wait
			if admission.Stop != nil {
				a.refusal = admission.Stop.Cause
			}
		}
		attempts[name] = a
	}
	h.Deliver()
	for _, name := range []string{"on-hub", "in-git"} {
		a := attempts[name]
		if h.written(name) == a.written {
			continue
		}
		if clusterTargets[name] == git {
			h.Sync()
		}
		h.writes++
		h.t.Logf("wrote %s: %+v -> %+v", name, a.before, h.state(name))
		if a.refusal != "" || a.request.State != cluster.Approved || a.request.Stopping() {
			h.t.Fatalf("a request that was %s was written, and the gate said: %s", a.request.State, a.refusal)
		}
		h.checkAllowed(a.request, a.before, h.state(name))
		h.checkShown(a.request, a.before, h.state(name))
		if h.Hub.Get(mainOf(name)) != nil {
			h.MarkReady(mainOf(name))
		}
	}
}

func (h *history) checkAllowed(r cluster.Request, before, after clusterState) {
	needed := 1
	if h.prodRule && (before.env == "prod" || after.env == "prod") {
		needed = 2
	}
	approvals := slices.DeleteFunc(slices.Clone(r.Approvals), func(a cluster.Approval) bool { return h.lostRole[a.Name] })
	deletes := r.Plan.Operation == cluster.Delete
	switch {
	case h.lostRole[dev]:
		h.t.Fatal("its requester had lost their role")
	case len(approvals) < needed:
		h.t.Fatalf("it had %d of %d approvals", len(approvals), needed)
	case deletes:
	case h.revoked && r.Spec.Credential == "demo":
		h.t.Fatal("its credential had been revoked")
	case h.locked && after.environment != "development" && after.environment != before.environment:
		h.t.Fatalf("it changed a locked value to %s", after.environment)
	case h.nodeLimit > 0 && int(after.workers)+1 > h.nodeLimit && after.workers > before.workers && !h.wasApproved(r, after.workers):
		h.t.Fatalf("it went over the quota of %d nodes", h.nodeLimit)
	}
}

// wasApproved reports whether the revision before a request had that many workers, which a lowered quota leaves it.
func (h *history) wasApproved(r cluster.Request, workers int64) bool {
	previous, err := h.Store.Revision(h.t.Context(), r.ClusterID, r.Plan.BaseRevision)
	expect.NoError(h.t, err)
	return previous.Plan.Shape.Nodes() > int(workers)
}

func (h *history) checkShown(r cluster.Request, before, after clusterState) {
	seen, approved := h.shown[r.ID+r.Digest]
	if !approved {
		h.t.Fatal("nobody approved this digest")
	}
	if r.Plan.Operation == cluster.Delete {
		if before.uid != "" && before.uid != seen.uid {
			h.t.Fatal("it deleted another cluster than the one that was reviewed")
		}
		return
	}
	manifests, _ := values.Read(values.Source{Bytes: []byte(r.Plan.MainObject().Manifest)})
	reviewed := stateOf(&driver.Object{Object: manifests[0].Data(nil)})
	reviewed.uid = after.uid
	if reviewed != after {
		h.t.Fatalf("the review showed %+v, and the hub has %+v", reviewed, after)
	}
	if after.workers < before.workers {
		expect.Contains(h.t, seen.changes, fmt.Sprintf("pool workers: %d -> %d node", before.workers, after.workers))
	}
}
