package clusterapi

import (
	"slipway.dev/slipway/internal/cluster"
)

// CheckBounds refuses an autoscaler's minimum, at a path of the values, that is above its maximum.
// No webhook of a Cluster, a ClusterDeployment or an App looks for that, so the pool would fail later.
func CheckBounds(at cluster.Path, least, most int) (problems cluster.Problems) {
	if least > most {
		problems.Add(at, "the minimum, %d, must not be above the maximum, %d", least, most)
	}
	return problems
}
