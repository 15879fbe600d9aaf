package hub

import (
	"context"

	"golang.org/x/sync/errgroup"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

const parallelReads = 8

// Twin is an object as it was written, and as it is. Live is nil if it is gone.
type Twin struct {
	cluster.Object
	Wrote, Live *driver.Object
}

// Inspect fetches the objects of a plan, with their field managers.
func (t *Target) Inspect(ctx context.Context, plan cluster.Plan) ([]Twin, error) {
	twins := make([]Twin, len(plan.Objects))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelReads)
	for i, object := range plan.Objects {
		group.Go(func() error {
			w, err := t.read(ctx, object)
			twins[i] = Twin{object, w.desired, w.live}
			return err
		})
	}
	return twins, group.Wait()
}
