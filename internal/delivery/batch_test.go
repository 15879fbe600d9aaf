package delivery

import (
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

func TestTheLastClusterToGiveUpASharedObjectWaitsForTheOthers(t *testing.T) {
	shared := cluster.Object{Ref: cluster.Ref{Kind: "ClusterImageSet", Name: "shared"}, Shared: true}
	approved := func(id string, second int64, operation cluster.Operation, objects ...cluster.Object) claim {
		return claim{
			request: cluster.Request{ID: id, ChangedAt: time.Unix(second, 0)},
			job:     Job{Plan: cluster.Plan{Operation: operation, Objects: objects}, StillUsed: []cluster.Ref{shared.Ref}},
		}
	}
	ids := func(claims []claim) (text string) {
		for _, c := range claims {
			text += c.request.ID
		}
		return text
	}
	first, dropper, keeper := approved("a", 1, cluster.Delete, shared), approved("c", 3, cluster.Update), approved("d", 4, cluster.Update, shared)
	for want, claims := range map[string][]claim{
		"abd c": {keeper, dropper, approved("b", 2, cluster.Delete, shared), first},
		"ad ":   {first, keeper},
	} {
		if now, later := together(claims); ids(now)+" "+ids(later) != want {
			t.Errorf("got %q now and %q later, want %q", ids(now), ids(later), want)
		}
	}
}
