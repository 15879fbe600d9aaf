package driver

import "slipway.dev/slipway/internal/cluster"

// Porter knows the ways into a back end's clusters.
type Porter interface {
	// Entrances reads a cluster's main object and all its other live objects.
	Entrances(main *Object, others []*Object) []cluster.Entrance
}
