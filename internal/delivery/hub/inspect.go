package hub

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/hub"
)

const parallelReads = 8

// Inspect fetches the objects of a plan, with their field managers. One that is gone is nil.
func (t *Target) Inspect(ctx context.Context, plan cluster.Plan) (map[cluster.Ref]*driver.Object, error) {
	found := make([]*driver.Object, len(plan.Objects))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelReads)
	for i, object := range plan.Objects {
		group.Go(func() error {
			w, err := t.read(ctx, object)
			if errors.Is(err, hub.ErrNotServed) {
				// The version that was written may have been retired.
				w, _, err = t.findOwn(ctx, plan, object)
			}
			found[i] = w.live
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	objects := map[cluster.Ref]*driver.Object{}
	for i, object := range plan.Objects {
		objects[object.Ref] = found[i]
	}
	return objects, nil
}
