package e2e

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/request"
)

// atOnce makes the calls simultaneously and returns their statuses, sorted.
func atOnce(calls ...func() response) []int {
	statuses := make([]int, len(calls))
	var group sync.WaitGroup
	start := make(chan struct{})
	for i, call := range calls {
		group.Go(func() { <-start; statuses[i] = call().status })
	}
	close(start)
	group.Wait()
	slices.Sort(statuses)
	return statuses
}

func (s *site) live(name string) *unstructured.Unstructured {
	s.t.Helper()
	live, err := s.hub.Resource(s.t, s.clusterObject(name)).Get(s.t.Context(), name, metav1.GetOptions{})
	must(s.t, err)
	return live
}

func (s *site) edit(as string, r apitypes.Request, change func(*request.Draft)) error {
	caller, err := s.app.Services().Identity.ByToken(s.t.Context(), s.tokens[as])
	must(s.t, err)
	draft, _ := s.app.Services().Requests.DraftOfRequest(s.t.Context(), caller, "acme", r.ID)
	change(&draft)
	_, err = s.app.Services().Requests.Submit(s.t.Context(), caller, draft, "")
	return err
}

func TestAnEditVoidsApprovalsAndTheOldDigest(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t), "approvals: 1", "approvals: 2")
	old := s.as("dev").submit(starter("edited", "hub", ""))
	s.as("admin").approve(old).expect(http.StatusOK, `"pending"`)
	s.as("admin").approve(old).expect(http.StatusConflict, "already approved")
	must(t, s.edit("dev", old, func(d *request.Draft) { d.Spec.Values = "version: v1.33.5\n" }))

	s.as("admin2").approve(old).expect(http.StatusConflict, "stale")
	s.as("admin2").post("/requests/"+old.ID+"/approve", fields{}).expect(http.StatusConflict)
	edited := s.as("dev").request(old.ID)
	equal(t, "approvals after the edit", len(edited.Approvers), 0)
	s.as("admin2").approve(edited.Request).expect(http.StatusOK, `"pending"`)
	s.as("admin").deliver(edited.Request)
	version, _, _ := unstructured.NestedString(s.live("edited").Object, "spec", "topology", "version")
	equal(t, "version on the hub", version, "v1.33.5")

	var audit string
	must(t, s.database().QueryRow(`SELECT string_agg(actor_name || ':' || action, ' ' ORDER BY id) FROM audit WHERE request_id = $1`, old.ID).Scan(&audit))
	equal(t, "audit", audit, "dev:Submitted admin:Approved dev:Edited admin2:Approved admin:Approved :Delivered")
}

func TestSimultaneousApprovalsDeliverOnce(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	for i := range 6 {
		name, target := fmt.Sprint("twice-", i), []string{"hub", "git"}[i%2]
		r := s.as("dev").submit(starter(name, target, ""))
		statuses := atOnce(func() response { return s.as("admin").approve(r) }, func() response { return s.as("admin2").approve(r) })
		equal(t, "statuses", fmt.Sprint(statuses), "[200 409]")
		s.as("dev").awaitState(r, "delivered")
		equal(t, "deliveries", len(s.as("dev").timeline(name, "Delivered")), 1)
	}
	equal(t, "commits, with the first", runGit(t, s.repository(), "rev-list", "--count", "main"), "4")
}

func TestSimultaneousRequestsForOneNameLeaveOne(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	var calls []func() response
	for i := range 8 {
		who, target := []string{"dev", "dev2"}[i%2], []string{"hub", "git"}[i/2%2]
		calls = append(calls, func() response { return s.as(who).post("/requests", starter("wanted", target, "")) })
	}
	equal(t, "statuses", fmt.Sprint(atOnce(calls...)), "[201 409 409 409 409 409 409 409]")
	requests := decode[apitypes.List[apitypes.Request]](s.as("dev").get("/requests")).Items
	equal(t, "requests", len(requests), 1)
	s.as("admin").deliver(requests[0])
}

func TestANameOnTheHubIsNeverTakenOver(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	plant := func(name string) string {
		theirs := s.clusterObject(name)
		theirs.Object["spec"] = map[string]any{"paused": true}
		return s.hub.ApplyObject(t, theirs).GetResourceVersion()
	}
	plant("early")
	for _, target := range []string{"hub", "git"} {
		s.as("dev").post("/requests", starter("early", target, "")).expect(http.StatusConflict, "early already exists on hub")
	}

	r := s.as("dev").submit(starter("late", "hub", ""))
	untouched := plant("late")
	s.as("admin").approve(r).expect(http.StatusOK)
	if failed := s.as("dev").awaitState(r, "failed"); !strings.Contains(failed.Outcome, "already exists on hub") {
		t.Errorf("the cause reads %q", failed.Outcome)
	}
	equal(t, "their resourceVersion", s.live("late").GetResourceVersion(), untouched)
	equal(t, "phase", s.as("dev").cluster("late").Phase, "Failed")

	must(t, s.hub.Resource(t, s.clusterObject("late")).Delete(t.Context(), "late", metav1.DeleteOptions{}))
	s.as("dev").post("/requests/"+r.ID+"/retry", fields{}).expect(http.StatusOK)
	s.as("dev").awaitState(r, "delivered")
}

func TestARejectedOrWithdrawnRequestFreesItsName(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	dev := s.as("dev")
	r := dev.submit(starter("again", "hub", ""))
	s.as("admin").post("/requests/"+r.ID+"/reject", fields{"reason": "Too big"}).expect(http.StatusOK, `"rejected"`, "Too big")
	s.as("admin").approve(r).expect(http.StatusConflict, "already been rejected")
	dev.get("/clusters/again").expect(http.StatusNotFound)

	r = dev.submit(starter("again", "git", ""))
	s.as("dev2").post("/requests/"+r.ID+"/withdraw", fields{}).expect(http.StatusForbidden)
	dev.send(http.MethodPost, dev.api("/requests/"+r.ID+"/withdraw"), "").expect(http.StatusOK, `"withdrawn"`)
	dev.get("/clusters").expect(http.StatusOK, `"items":[]`)
	s.as("admin").deliver(dev.submit(starter("again", "hub", "")))
}

func TestOnlyTheApprovedBytesAreDelivered(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	dev := s.as("dev")
	r := dev.submit(starter("exact", "git", "# why\nversion: v1.33.5\n"))
	delivered := s.as("admin").deliver(r)
	files := strings.Fields(runGit(t, s.repository(), "show", "--format=", "--name-only", delivered.Commit))
	equal(t, "files in the commit", len(files), 3)
	equal(t, "the committed manifest", runGit(t, s.repository(), "show", "main:"+files[0])+"\n", delivered.Manifests)
	equal(t, "values", dev.cluster("exact").Values, "# why\nversion: v1.33.5\n")
	if message := runGit(t, s.repository(), "log", "-1", "--format=%B"); !strings.Contains(message, "by: dev") || !strings.Contains(message, "by: admin") {
		t.Errorf("the commit does not name both people:\n%s", message)
	}

	r = dev.submit(starter("altered", "hub", ""))
	_, err := s.database().Exec(`UPDATE requests SET plan = replace(plan, 'v1.34.1', 'v1.30.0') WHERE id = $1`, r.ID)
	must(t, err)
	s.as("admin").approve(r).expect(http.StatusOK)
	if failed := dev.awaitState(r, "failed"); !strings.Contains(failed.Outcome, "not the ones that were approved") {
		t.Errorf("the cause reads %q", failed.Outcome)
	}
}

func TestUpdateAndDeleteFollowTheRevision(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	dev, admin := s.as("dev"), s.as("admin")
	admin.deliver(dev.submit(starter("life", "hub", "variables: {environment: staging}\n")))
	s.patch("life", "", `{"spec":{"controlPlaneEndpoint":{"host":"api.example.com","port":6443}}}`)

	update := fields{"kind": "update", "cluster": "life", "values": "controlPlane: {replicas: 3}\n", "baseRevision": 1}
	r := dev.submit(update)
	s.as("dev2").post("/requests", update).expect(http.StatusConflict, "already has an open request")
	if diff := admin.deliver(r).Diff; !strings.Contains(diff, "+      replicas: 3") || !strings.Contains(diff, "-      - name: environment") && !strings.Contains(diff, "-    - name: environment") {
		t.Errorf("the diff is:\n%s", diff)
	}
	live := s.live("life").Object
	_, kept, _ := unstructured.NestedSlice(live, "spec", "topology", "variables")
	equal(t, "the removed variable is on the hub", kept, false)
	host, _, _ := unstructured.NestedString(live, "spec", "controlPlaneEndpoint", "host")
	equal(t, "the controller's field", host, "api.example.com")
	dev.post("/requests", update).expect(http.StatusConflict, "now at revision 2")

	s.patch("life", "", `{"metadata":{"finalizers":["cluster.cluster.x-k8s.io"]}}`)
	admin.deliver(dev.submit(fields{"kind": "delete", "cluster": "life", "baseRevision": 2}))
	equal(t, "phase while the finalizer holds", dev.cluster("life").Phase, "Deleting")
	dev.post("/requests", starter("life", "hub", "")).expect(http.StatusConflict)
	s.patch("life", "", `{"metadata":{"finalizers":null}}`)
	dev.awaitPhase("life", "Deleted")
	dev.submit(starter("life", "hub", ""))
	equal(t, "the new cluster's revision", dev.cluster("life").Revision, 0)
}

func TestBadInputGetsEveryProblemWithItsLine(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	dev := s.as("dev")
	const marker = "marker-7f3a"
	reply := dev.post("/requests", starter("Bad_Name", "nowhere", "version: banana\nvariables:\n  environment: moon\n  password: "+marker+"\n"+
		"  imageCleanup: {startPercent: 50, stopPercent: 60}\n")).expect(http.StatusUnprocessableEntity)
	equal(t, "content type", reply.header.Get("Content-Type"), "application/problem+json")
	equal(t, "the reply holds the secret", strings.Contains(reply.body, marker), false)
	lines := map[string]int{}
	for _, finding := range decode[apitypes.Problem](reply).Errors {
		lines[finding.Path] = finding.Line
	}
	equal(t, "problems", fmt.Sprint(lines), "map[cluster:0 target:0 variables.environment:3 variables.imageCleanup.stopPercent:5 variables.password:4 version:1]")

	dev.post("/requests", starter("big", "hub", strings.Repeat("#", 1<<20+1))).expect(http.StatusRequestEntityTooLarge)
	dev.post("/requests", starter("big", "hub", strings.Repeat("#", 4<<20))).expect(http.StatusRequestEntityTooLarge)
	reply = dev.post("/requests", fields{"kind": "make", "cluster": "c", "namespace": marker}).expect(http.StatusUnprocessableEntity, `"path":"kind"`, `"path":"namespace"`)
	equal(t, "the reply echoes the input", strings.Contains(reply.body, marker), false)
	dev.send(http.MethodPost, dev.api("/requests"), "{").expect(http.StatusBadRequest)
	dev.get("/requests").expect(http.StatusOK, `"items":[]`)
}

func TestTheHubsRefusalsAndWarningsShowAtTheirFields(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	for name, rule := range map[string]string{"Deny": "object.spec.topology.version != 'v1.32.9'", "Warn": "object.spec.topology.version != 'v1.33.5'"} {
		s.hub.Apply(t, strings.NewReplacer("NAME", s.namespace+"-"+strings.ToLower(name), "ACTION", name, "RULE", rule, "SPACE", s.namespace).Replace(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: NAME}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [cluster.x-k8s.io], apiVersions: ["*"], operations: [CREATE], resources: [clusters]}]
  validations: [{expression: "RULE", message: "spec.topology.version: is too old", reason: Forbidden}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: NAME}
spec:
  policyName: NAME
  validationActions: [ACTION]
  matchResources: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: SPACE}}}
`))
	}
	// The API server takes a moment to load a policy.
	tries, atVersion := 0, func(f apitypes.Finding) bool {
		return f.Path == "version" && f.Line == 2 && strings.Contains(f.Message, "too old")
	}
	var reply response
	ask := func(version string) response {
		tries++
		return s.as("dev").post("/requests", starter(fmt.Sprint("old-", tries), "hub", "# old\nversion: "+version+"\n"))
	}
	eventually(t, &reply, func() bool { reply = ask("v1.32.9"); return reply.status == http.StatusUnprocessableEntity })
	if !slices.ContainsFunc(decode[apitypes.Problem](reply).Errors, atVersion) {
		t.Errorf("the refusal is not at its field: %s", reply.body)
	}
	eventually(t, &reply, func() bool { reply = ask("v1.33.5"); return strings.Contains(reply.body, "too old") })
	if !slices.ContainsFunc(decode[apitypes.Request](reply.expect(http.StatusCreated)).Warnings, atVersion) {
		t.Errorf("the warning is not at its field: %s", reply.body)
	}

	// A namespace that is missing holds no Role, so it takes wider rights than the chart's to be told so.
	s.stop()
	must(t, os.WriteFile(s.configFile(), s.changedConfig("-globex\n", "-missing\n", s.hub.Account(t).Kubeconfig, s.hub.Kubeconfig), 0o600))
	s.restart()
	globex := s.as("globex")
	globex.org = "globex"
	globex.post("/requests", starter("homeless", "hub", "")).expect(http.StatusUnprocessableEntity, "does not exist on hub")
	globex.post("/requests", starter("homeless", "git", "")).expect(http.StatusCreated, `"unchecked"`)
}

func TestTheFleetIsSearchedFilteredAndPaged(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	dev := s.as("dev")
	for _, name := range []string{"web-2", "db-1", "web-1", "web-3"} {
		if r := dev.submit(starter(name, "hub", "")); name == "web-3" {
			s.as("admin").deliver(r)
		}
	}
	names := func(query string) (all []string) {
		for after := ""; ; {
			page := decode[apitypes.List[apitypes.Cluster]](dev.get("/clusters?limit=2&after=" + after + query).expect(http.StatusOK))
			for _, c := range page.Items {
				all = append(all, c.Name)
			}
			after = page.Next
			if after == "" {
				return all
			}
		}
	}
	for query, want := range map[string]string{
		"": "[db-1 web-1 web-2 web-3]", "&q=WEB+starter": "[web-1 web-2 web-3]", "&q=%25": "[]", "&q=web_": "[]", "&phase=Provisioning": "[web-3]",
	} {
		equal(t, "clusters for "+query, fmt.Sprint(names(query)), want)
	}
}
