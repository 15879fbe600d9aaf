package driver

import "slipway.dev/slipway/internal/cluster"

// ChangeChecker is a Renderer with rules about how a cluster may change.
// They hold for a Git target too, where no hub may be there to refuse the change.
type ChangeChecker interface {
	// CheckChange compares the current revision with an update of it.
	CheckChange(current, next Input) cluster.Problems
}
