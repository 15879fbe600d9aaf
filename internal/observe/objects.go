package observe

import (
	"context"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// Objects returns a cluster's objects as the hub last showed them.
func (o *Observer) Objects(ctx context.Context, c cluster.Cluster) ([]*driver.Object, error) {
	held, err := o.store.ReservedObjects(ctx, c.ID)
	if err != nil {
		return nil, err
	}
	return o.shown.Load().members(c, held), nil
}
