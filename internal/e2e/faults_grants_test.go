package e2e

import (
	"encoding/json"
	"time"

	authorization "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
)

// grants follow one another all through the run: someone asks for cluster-admin, gets it, and gives it back.
type grants struct {
	count int
	token string
	stop  func()
}

func (run *faultRun) startGrants() *grants {
	const path = "/orgs/acme/clusters/door/access"
	run.create("door")
	run.replicas[0].enterable("door")
	all := &grants{}
	all.stop = run.repeat(time.Second, func() {
		var asked apitypes.AccessRequest
		order := fields{"clusterRole": "cluster-admin", "duration": "1h", "reason": "To mend it"}
		must(run.t, json.Unmarshal(run.insistOn("dev2", path+"/requests", order), &asked))
		var credential cluster.Credential
		must(run.t, json.Unmarshal(run.insistOn("dev2", path+"/token", fields{}), &credential))
		all.token = credential.Token
		if run.isClusterAdmin(all.token) {
			run.t.Fatal("the role was there before its approval")
		}
		run.insistOn("admin2", path+"/requests/"+asked.ID+"/approve", fields{})
		run.await("the role to come", func() bool { return run.isClusterAdmin(all.token) })
		run.insistOn("dev2", path+"/requests/"+asked.ID+"/end", fields{})
		run.await("the role to go", func() bool { return !run.isClusterAdmin(all.token) })
		all.count++
	})
	return all
}

// isClusterAdmin asks the cluster's own API server.
func (run *faultRun) isClusterAdmin(token string) bool {
	config := rest.AnonymousClientConfig(run.hub.Config)
	config.BearerToken = token
	client, err := kubernetes.NewForConfig(config)
	must(run.t, err)
	question := &authorization.SelfSubjectAccessReview{}
	question.Spec.ResourceAttributes = &authorization.ResourceAttributes{Verb: "delete", Resource: "namespaces"}
	review, err := client.AuthorizationV1().SelfSubjectAccessReviews().Create(run.t.Context(), question, metav1.CreateOptions{})
	must(run.t, err)
	return review.Status.Allowed
}

func (run *faultRun) auditGrants(all *grants) (found complaints) {
	for _, action := range []string{"AccessRequested", "AccessApproved", "AccessRequestEnded"} {
		rows := run.count(`audit WHERE action = $1`, action)
		found.unless(rows == all.count, "after %d grants, the audit log has %d rows of %s", all.count, rows, action)
	}
	stored := run.count(`access_requests`)
	found.unless(stored == all.count, "%d requests for access were acknowledged, but %d are stored", all.count, stored)
	found.unless(!run.isClusterAdmin(all.token), "the last grant has outlasted its end")
	return found
}
