package hive

import (
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// Locate maps a field of a ClusterDeployment, ClusterPool or MachinePool to the value that it came from.
func (Driver) Locate(object *driver.Object, field string) (cluster.Path, bool) {
	path, err := cluster.ParsePath(strings.TrimPrefix(field, "spec."))
	if err != nil {
		return "", false
	}
	kind := driver.KindOf(object)
	switch main := kind == deploymentKind || kind == poolKind; {
	case kind == machinePoolKind && path == "replicas":
		return "workers.count", true
	case kind == machinePoolKind && path.Within("platform"):
		return "workers." + path, true
	case main && path.WithinAny([]cluster.Path{"imageSetRef", "provisioning.imageSetRef"}):
		return versionPath, true
	case main && (path == "baseDomain" || path == sizePath || path == "platform" || path.Within("platform.*.region")):
		return path, true
	}
	return "", false
}
