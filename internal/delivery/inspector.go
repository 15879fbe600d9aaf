package delivery

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

// HandEditReader is a Target whose files people can also change by hand.
type HandEditReader interface {
	// Inspect returns those of the files that a plan left in Git which are still there, as they are now,
	// and those that have been added to the cluster's own kustomization.
	// It may answer from a fetch that was made after notBefore.
	Inspect(ctx context.Context, plan cluster.Plan, notBefore time.Time) ([]cluster.File, error)
	// LastRequest returns the id of the request behind Slipway's last commit for a plan's cluster. It returns "" if there is no such
	// commit, or that commit deleted the cluster.
	LastRequest(ctx context.Context, plan cluster.Plan, notBefore time.Time) (string, error)
}
