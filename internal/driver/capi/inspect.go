package capi

import (
	"encoding/json"
	"fmt"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
	"slipway.dev/slipway/internal/driver/jsonedit"
)

// Recognise takes any Cluster, with or without a ClusterClass, unless a more specific driver recognises it too.
func (Driver) Recognise(object *driver.Object) driver.MatchConfidence {
	if driver.KindOf(object) == clusterapi.Cluster {
		return driver.GenericCluster
	}
	return driver.NoCluster
}

// controllers are the field managers of Cluster API's own manager.
var controllers = []string{"manager", "capi-topology"}

// ConfigFields returns the network and the topology, but for the variables to which a controller gave their class's default.
func (Driver) ConfigFields(live *driver.Object) []cluster.Path {
	if driver.KindOf(live) != clusterapi.Cluster {
		return nil
	}
	fields := []cluster.Path{"spec.clusterNetwork", "spec.topology.controlPlane", "spec.topology.workers"}
	for _, v := range driver.Items[map[string]any](live.Object, "spec", "topology", "variables") {
		variable := driver.Field[string](v, "name")
		if !setByController(live, variable) {
			fields = append(fields, cluster.Path("spec.topology.variables").Key(variable))
		}
	}
	return fields
}

func setByController(live *driver.Object, variable string) bool {
	key := fmt.Sprintf(`k:{"name":%q}`, variable)
	for _, entry := range live.GetManagedFields() {
		if entry.FieldsV1 == nil || !slices.Contains(controllers, entry.Manager) {
			continue
		}
		var owned map[string]any
		_ = json.Unmarshal(jsonedit.Encode(entry.FieldsV1), &owned) // The hub wrote it.
		if driver.Field[any](owned, "f:spec", "f:topology", "f:variables", key) != nil {
			return true
		}
	}
	return false
}
