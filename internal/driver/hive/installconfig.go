package hive

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

const (
	installConfigSuffix = "-install-config"
	installConfigFile   = "install-config.yaml"
	defaultNodes        = 3

	// installSettingsPath holds the settings of the install config that the chart's values have no place for.
	installSettingsPath cluster.Path = "installConfig"
)

// installSettings are the keys allowed at installSettingsPath. None adds a machine, which quotas would not count.
var installSettings = strings.Fields(`
	publish fips networking sshKey proxy additionalTrustBundle additionalTrustBundlePolicy imageContentSources imageDigestSources
	operatorPublishingStrategy cpuPartitioningMode credentialsMode capabilities featureSet featureGates osImageStream pki`)

// nodeDefaults are the settings that a role has beside its count and platform.
var nodeDefaults = map[string]string{"architecture": "amd64", "hyperthreading": "Enabled"}

// olderNetworkKeys gives the older name of each key, which the installer reads only while the newer is missing.
var olderNetworkKeys = map[string]string{
	"networkType": "type", "clusterNetwork": "clusterNetworks", "machineNetwork": "machineCIDR", "serviceNetwork": "serviceCIDR",
}

// defaultNetworking is the chart's, and also the installer's.
func defaultNetworking() map[string]any {
	return map[string]any{
		"networkType":    "OVNKubernetes",
		"clusterNetwork": []any{map[string]any{"cidr": "10.128.0.0/14", "hostPrefix": int64(23)}},
		"machineNetwork": []any{map[string]any{"cidr": "10.0.0.0/16"}},
		"serviceNetwork": []any{"172.30.0.0/16"},
	}
}

// installConfigSecret holds nothing secret, and is plain text so that an approver can read it.
func (e *entry) installConfigSecret() driver.RenderedObject {
	object := driver.NewObject(secretKind, "v1", e.namespace, e.name+installConfigSuffix, nil, map[string]any{
		"type":       "Opaque",
		"stringData": map[string]any{installConfigFile: values.Marshal(e.installConfig())},
	})
	return driver.RenderedObject{Object: object, Teardown: cleanUp}
}

func (e *entry) installConfig() map[string]any {
	settings := e.givenInstallSettings()
	networking := defaultNetworking()
	for key, older := range olderNetworkKeys {
		if driver.Field[any](settings, "networking", older) != nil {
			delete(networking, key)
		}
	}
	return values.Merge(map[string]any{
		"apiVersion":   "v1",
		"metadata":     map[string]any{"name": e.Spec.Name},
		"baseDomain":   e.text("baseDomain"),
		"controlPlane": e.installerPool("controlPlane", controlPlaneRole),
		"compute":      []any{e.installerPool(workerPool, workersRole)},
		"networking":   networking,
		"platform":     e.Merged["platform"],
		// Hive fills in the pull secret. Nothing fills in the key.
		"pullSecret": "",
		"sshKey":     "",
	}, settings)
}

func (e *entry) givenInstallSettings() map[string]any {
	if e.fromFirstRelease {
		return nil
	}
	return driver.Field[map[string]any](e.Merged, string(installSettingsPath))
}

// installerPool returns the install config's entry for the machines of a role.
func (e *entry) installerPool(name, role string) map[string]any {
	machines := e.ownMachines(role)
	if role == workersRole && e.mode == deployment && !e.fromFirstRelease {
		maps.DeleteFunc(machines, func(key string, _ any) bool { return slices.Contains(e.cloud.machinePoolFields, key) })
	}
	nodes := map[string]any{"name": name, "replicas": e.count(role), "platform": map[string]any{e.cloud.key: machines}}
	for key := range nodeDefaults {
		nodes[key] = e.nodeSetting(role, key)
	}
	// The chart passes on the machines of a role that is set, and adds no type. For any other role it writes its own type.
	if given := driver.Field[map[string]any](e.chartEntry, role); len(given) > 0 {
		nodes["platform"] = given["platform"]
	} else if e.chartEntry != nil {
		machines["type"] = e.cloud.machineType
	}
	return driver.OmitEmpty(nodes)
}

// nodeSetting returns a role's value for one of the keys of nodeDefaults.
func (e *entry) nodeSetting(role, key string) string {
	if e.fromFirstRelease {
		return nodeDefaults[key]
	}
	return cmp.Or(e.text(role, key), nodeDefaults[key])
}

// count returns the number of nodes in a role.
func (e *entry) count(role string) int64 {
	if count, given := driver.Field[map[string]any](e.Merged, role)["count"].(int64); given {
		return count
	}
	return defaultNodes
}

func (e *entry) checkInstallSettings() {
	for key := range e.givenInstallSettings() {
		if !slices.Contains(installSettings, key) {
			e.problems.Add(installSettingsPath.Key(key), "cannot be set here, where only these can: %s", strings.Join(installSettings, ", "))
		}
	}
	var ranges driver.OverlapCheck
	config := e.installConfig()
	patterns := []cluster.Path{"networking.clusterNetwork.*.cidr", "networking.serviceNetwork.*", "networking.machineNetwork.*.cidr"}
	for _, pattern := range patterns {
		for path, value := range values.LeavesWithin(pattern, config) {
			at := installSettingsPath.Join(path.Segments()...)
			if text, _ := value.(string); !ranges.Add(text, at, &e.problems) {
				e.problems.Add(at, "must be an address range, such as 10.0.0.0/16")
			}
		}
	}
}
