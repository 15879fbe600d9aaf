package delivery

import (
	"cmp"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/store"
)

// leasedJob is a delivery that this worker holds.
type leasedJob struct {
	lease   store.Lease
	request cluster.Request
	cluster cluster.Cluster
	job     Job
}

// splitBatch puts jobs in the order of their approval, and sets aside those that must wait for the others' results.
// Of several clusters that give up one shared object, each sees it as still used, so the last waits to learn whether it is.
func splitBatch(jobs []leasedJob) (now, later []leasedJob) {
	slices.SortFunc(jobs, func(a, b leasedJob) int {
		return cmp.Or(a.request.ChangedAt.Compare(b.request.ChangedAt), cmp.Compare(a.request.ID, b.request.ID))
	})
	leavers := map[cluster.Ref][]int{}
	for i, c := range jobs {
		for _, ref := range c.job.StillUsed {
			if !c.job.keeps(ref) {
				leavers[ref] = append(leavers[ref], i)
			}
		}
	}
	waits := map[int]bool{}
	for _, all := range leavers {
		if len(all) > 1 {
			waits[all[len(all)-1]] = true
		}
	}
	for i, c := range jobs {
		if waits[i] {
			later = append(later, c)
		} else {
			now = append(now, c)
		}
	}
	return now, later
}

func (job Job) keeps(ref cluster.Ref) bool {
	return job.Plan.Operation != cluster.Delete && job.Plan.HasObject(ref)
}
