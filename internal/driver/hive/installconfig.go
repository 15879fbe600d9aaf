package hive

import (
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

const (
	installConfigSuffix = "-install-config"
	installConfigFile   = "install-config.yaml"
	defaultNodes        = 3
)

// installConfigSecret holds nothing secret, and is plain text so that an approver can read it.
func (e *entry) installConfigSecret() driver.RenderedObject {
	object := driver.NewObject(secretKind, "v1", e.namespace, e.name+installConfigSuffix, nil, map[string]any{
		"type":       "Opaque",
		"stringData": map[string]any{installConfigFile: values.Marshal(e.installConfig())},
	})
	return driver.RenderedObject{Object: object, Teardown: cleanUp}
}

func (e *entry) installConfig() map[string]any {
	nodes := func(name, role string) map[string]any {
		nodes := map[string]any{
			"name": name, "architecture": "amd64", "hyperthreading": "Enabled",
			"replicas": e.count(role), "platform": map[string]any{e.cloud.key: e.machines(role)},
		}
		// The chart passes on the machines of a role that is set, and adds no type.
		if given := driver.Field[map[string]any](e.chartEntry, role); len(given) > 0 {
			nodes["platform"] = given["platform"]
		}
		return driver.OmitEmpty(nodes)
	}
	return map[string]any{
		"apiVersion":   "v1",
		"metadata":     map[string]any{"name": e.Spec.Name},
		"baseDomain":   e.text("baseDomain"),
		"controlPlane": nodes("controlPlane", "controlPlane"),
		"compute":      []any{nodes(workerPool, "workers")},
		"networking": map[string]any{
			"networkType":    "OVNKubernetes",
			"clusterNetwork": []any{map[string]any{"cidr": "10.128.0.0/14", "hostPrefix": int64(23)}},
			"machineNetwork": []any{map[string]any{"cidr": "10.0.0.0/16"}},
			"serviceNetwork": []any{"172.30.0.0/16"},
		},
		"platform": e.Merged["platform"],
		// Hive fills in the pull secret. Nothing fills in the key.
		"pullSecret": "",
		"sshKey":     "",
	}
}

// count returns the number of nodes in a role: controlPlane or workers.
func (e *entry) count(role string) int64 {
	if count, given := driver.Field[map[string]any](e.Merged, role)["count"].(int64); given {
		return count
	}
	return defaultNodes
}

func (e *entry) machines(role string) map[string]any {
	return values.Merge(map[string]any{"type": e.cloud.machineType}, driver.Field[map[string]any](e.Merged, role, "platform", e.cloud.key))
}
