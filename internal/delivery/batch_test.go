package delivery

import (
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

func TestTheLastClusterToGiveUpASharedObjectWaitsForTheOthers(t *testing.T) {
	shared := cluster.Object{Ref: cluster.Ref{Kind: "ClusterImageSet", Name: "shared"}, Shared: true}
	approved := func(id string, second int64, operation cluster.Operation, objects ...cluster.Object) leasedJob {
		return leasedJob{
			request: cluster.Request{ID: id, ChangedAt: time.Unix(second, 0)},
			job:     Job{Plan: cluster.Plan{Operation: operation, Objects: objects}, StillUsed: []cluster.Ref{shared.Ref}},
		}
	}
	ids := func(jobs []leasedJob) (text string) {
		for _, c := range jobs {
			text += c.request.ID
		}
		return text
	}
	first, dropper, stillUser := approved("a", 1, cluster.Delete, shared), approved("c", 3, cluster.Update), approved("d", 4, cluster.Update, shared)
	for want, jobs := range map[string][]leasedJob{
		"abd c": {stillUser, dropper, approved("b", 2, cluster.Delete, shared), first},
		"ad ":   {first, stillUser},
	} {
		if now, later := splitBatch(jobs); ids(now)+" "+ids(later) != want {
			t.Errorf("got %q now and %q later, want %q", ids(now), ids(later), want)
		}
	}
}
