package observe

import (
	"context"
	"fmt"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// askTime bounds the wait for the loop, which answers between two batches.
const askTime = 10 * time.Second

// Objects returns a cluster's objects as the hub last showed them. They are shared, and must not be changed.
func (o *Observer) Objects(ctx context.Context, c cluster.Cluster) ([]*driver.Object, error) {
	held, err := o.store.Holdings(ctx, c.ID)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, askTime)
	defer cancel()
	answer := make(chan []*driver.Object, 1)
	select {
	case o.questions <- func() { answer <- o.graph.members(c, held) }:
		return <-answer, nil
	case <-o.stopped: // A request can outlast the reload that replaced its observer.
		return o.graph.members(c, held), nil
	case <-ctx.Done():
		return nil, fmt.Errorf("asking for the objects on hub %s: %w", o.client.Name, ctx.Err())
	}
}
