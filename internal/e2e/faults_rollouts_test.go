package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
)

var ringClusters = []string{"ring-1", "ring-2", "ring-3"}

// rollouts follow one another all through the run. Each gives the same clusters its number as a label.
type rollouts struct {
	ended []apitypes.RolloutDetail
	stop  func()
}

func (run *faultRun) startRollouts() *rollouts {
	var members []string
	for _, name := range ringClusters {
		run.create(name)
		run.setAvailable(name, "True", "")
		run.replicas[0].as("dev").awaitPhase(name, "Ready")
		members = append(members, "acme/"+name)
	}
	call := func(as, path string, body fields) (r apitypes.RolloutDetail) {
		must(run.t, json.Unmarshal(run.insistOn(as, "/rollouts"+path, body), &r))
		return r
	}
	all := &rollouts{}
	all.stop = run.repeat(time.Second, func() {
		change := fields{"labels": fields{"round": strconv.Itoa(len(all.ended) + 1)}}
		r := call("dev2", "", fields{"clusters": members, "change": change, "waves": []int{1, 2}, "soak": "1s"})
		call("admin2", "/"+r.ID+"/approve", fields{"digest": r.Digest})
		run.await("rollout "+r.ID, func() bool {
			r = call("dev2", "/"+r.ID, nil)
			return r.State != cluster.RolloutRunning
		})
		if r.Counts[cluster.MemberDone] != len(members) {
			run.t.Fatalf("the rollout is %s (%s): %+v", r.State, r.Outcome, r.Clusters)
		}
		all.ended = append(all.ended, r)
	})
	return all
}

// auditRollouts wants each cluster to have had each rollout's change once, and in order.
func (run *faultRun) auditRollouts(all *rollouts) (found complaints) {
	for _, name := range ringClusters {
		var want []string
		for _, r := range all.ended {
			at := slices.IndexFunc(r.Clusters, func(c apitypes.RolloutCluster) bool { return c.Name == name })
			want = append(want, r.Clusters[at].Request)
		}
		var delivered []string
		for _, entry := range run.replicas[0].as("dev").timeline(name, "Delivered") {
			delivered = append(delivered, entry.RequestID)
		}
		found.unless(slices.Equal(delivered[1:], want), "the rollouts opened %v for %s, which got %v", want, name, delivered[1:])
		requests := run.count(`requests r JOIN clusters c ON c.id = r.cluster_id WHERE c.name = $1`, name)
		found.unless(requests == 1+len(want), "after %d rollouts, %s has %d requests", len(want), name, requests)
		live, err := run.hub.Resource(run.t, run.clusterObject(name)).Get(run.t.Context(), name, metav1.GetOptions{})
		must(run.t, err)
		found.unless(live.GetLabels()["round"] == fmt.Sprint(len(want)), "after %d rollouts, %s has the labels %v", len(want), name, live.GetLabels())
	}
	stored := run.count(`rollouts`)
	found.unless(stored == len(all.ended), "%d rollouts were acknowledged, but %d are stored", len(all.ended), stored)
	return found
}
