package delivery

import (
	"context"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// GitAdoptionSource is a Target that clusters can be adopted from.
type GitAdoptionSource interface {
	// Find reads a cluster that Slipway did not write. It refuses a path outside the org's place.
	Find(ctx context.Context, search GitAdoptionQuery) (FoundCluster, error)
	// Written returns the path, by name, of each of the org's clusters that Slipway has committed and that is still there.
	Written(ctx context.Context, search GitAdoptionQuery) (map[string]string, error)
}

// GitAdoptionQuery says where in a repository an admin expects a cluster to adopt.
type GitAdoptionQuery struct {
	Org, Path string
	// Name picks a cluster from a file that is meant to hold several.
	Name string
	// Others are the other orgs, whose folders must not be read.
	Others []string
	// Env is the org as a driver sees it, for a file that orgs share.
	Env func(driver string) driver.Env
}

// FoundCluster is a cluster that has been read from a repository, for adoption.
type FoundCluster struct {
	// Text is the cluster's manifests or values, for a driver to import.
	Text string
	// Plan has the Files, the Index and any Origin.
	Plan cluster.Plan
	// SharedFiles are the paths of the files that Slipway has written for the org's clusters to share.
	SharedFiles []string
}
