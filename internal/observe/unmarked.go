package observe

import (
	"context"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/drift"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/store"
)

// expectUnmarked notes the names under which an object with no label of Slipway's is worth looking up.
func (o *Observer) expectUnmarked(c cluster.Cluster, held []cluster.Ref) {
	if !c.Unmarked {
		return
	}
	for _, ref := range held {
		o.unmarked[ref] = true
	}
}

// arrived reports whether a cluster's main object is that of its revision. With no annotation to say so, its fields do.
func arrived(ctx context.Context, tx *store.Tx, c cluster.Cluster, backEnd driver.Driver, main *driver.Object) (bool, error) {
	switch {
	case main == nil:
		return false, nil
	case !c.Unmarked:
		return driver.RevisionOf(main) >= c.Revision, nil
	case c.Revision == 1, c.ReadyRevision == c.Revision:
		return true, nil
	}
	current, err := tx.Revision(ctx, c.ID, c.Revision)
	return err == nil && drift.Reflects(backEnd, main, current.Plan), err
}
