package driver

import "slipway.dev/slipway/internal/cluster"

// Adjuster is a driver whose objects depend on those that a cluster already has, as when its back end takes a missing field for "no
// change" and only an empty one for "remove".
type Adjuster interface {
	// Adjust edits newly rendered objects in place, so that the back end acts on their differences from the delivered ones, and refuses
	// the settings that it would still ignore. A new cluster has no delivered objects. An adoption changes nothing, and is not adjusted.
	Adjust(in Input, delivered, rendered []*Object) cluster.Problems
}
