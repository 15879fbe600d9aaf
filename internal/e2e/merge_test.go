package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const twoPools = `workers:
  machineDeployments:
    - {name: web, class: general, replicas: 3}
    - {name: jobs, class: batch, replicas: 1}
`

func TestEditsFromOneRevisionMergeUnlessTheyTouchTheSameField(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	dev, other, admin := s.as("dev"), s.as("dev2"), s.as("admin")
	admin.deliver(dev.submit(starter("shared", "git", twoPools)))
	mine, theirs, rival := dev.rewrite("shared", "replicas: 3", "replicas: 5"), other.rewrite("shared", "replicas: 1", "replicas: 2"), other.rewrite("shared", "replicas: 3", "replicas: 4")
	labelled, removal := fields{"kind": "update", "cluster": "shared", "baseRevision": 1, "labels": fields{"team": "web"}}, dev.deletion("shared")
	admin.deliver(dev.submit(mine))

	const field = "workers.machineDeployments.web.replicas has been changed to 5"
	other.post("/requests", rival).expect(http.StatusConflict, field)
	other.post("/requests", mine).expect(http.StatusConflict, field)
	other.post("/requests", removal).expect(http.StatusConflict, "now at revision 2")
	other.post("/requests", fields{"kind": "update", "cluster": "shared", "baseRevision": 1}).expect(http.StatusConflict, "now at revision 2")
	form := url.Values{"revision": {"1"}, "values": {rival["values"].(string)}, "do": {"review"}}
	other.toDraft(other.send(http.MethodPost, "/orgs/acme/clusters/shared/edit", form.Encode())).expect(http.StatusUnprocessableEntity, field)
	other.post("/clusters/shared/actions/scale", fields{"baseRevision": 1, "answers": fields{"web.nodes": "9"}}).expect(http.StatusConflict, "has changed since revision 1")
	withSecret := fields{"kind": "update", "cluster": "shared", "baseRevision": 1, "values": theirs["values"].(string) + "password: hunter2-marker\n"}
	if refusal := other.post("/requests", withSecret).expect(http.StatusUnprocessableEntity, "password"); strings.Contains(refusal.body, "hunter2") {
		t.Errorf("the secret is in: %s", refusal.body)
	}

	r := other.submit(theirs)
	equal(t, "the revision that it now starts from", r.BaseRevision, 2)
	equal(t, "summary", summaryOf(r), "pool jobs: 1 -> 2 nodes")
	if diff := admin.deliver(r).ValuesDiff; !strings.Contains(diff, "+    - {name: jobs, class: batch, replicas: 2}") {
		t.Errorf("the values diff is:\n%s", diff)
	}
	admin.deliver(other.submit(labelled))
	c := dev.cluster("shared")
	equal(t, "values", c.Values, strings.NewReplacer("replicas: 3", "replicas: 5", "replicas: 1", "replicas: 2").Replace(twoPools))
	equal(t, "label", c.Labels["team"], "web")
}

func TestAProtectionThatOnlyTheHubKnowsStopsADelete(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	dev, admin := s.as("dev"), s.as("admin")
	admin.deliver(dev.submit(starter("guarded", "hub", "")))
	r := dev.submit(dev.deletion("guarded"))
	s.hub.Apply(t, strings.ReplaceAll(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: SITE}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [cluster.x-k8s.io], apiVersions: ["*"], operations: [DELETE], resources: [clusters]}]
  validations: [{expression: "request.namespace != 'SITE'", message: the auditors need it}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: SITE}
spec: {policyName: SITE, validationActions: [Deny]}
`, "SITE", s.namespace))
	eventually(t, "a hub that would delete it", func() bool {
		return s.hub.Resource(t, s.clusterObject("guarded")).Delete(t.Context(), "guarded", metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}}) != nil
	})
	admin.approve(r).expect(http.StatusOK)
	if outcome := dev.awaitState(r, "failed").Outcome; !strings.Contains(outcome, "the auditors need it") {
		t.Errorf("the outcome is %q", outcome)
	}
	dev.post("/requests", dev.deletion("guarded")).expect(http.StatusConflict, "the auditors need it")
	dev.act("guarded", "scale", fields{"workers.nodes": "3"})
}
