package driver

import "slipway.dev/slipway/internal/cluster"

// EndpointLister knows the ways into a back end's clusters.
type EndpointLister interface {
	// Endpoints reads a cluster's main object and all its other live objects.
	Endpoints(main *Object, others []*Object) []cluster.Endpoint
}
