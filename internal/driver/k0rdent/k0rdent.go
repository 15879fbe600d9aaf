// Package k0rdent drives k0rdent: a template is a ClusterTemplate, and a cluster is one ClusterDeployment.
package k0rdent

import (
	"strings"

	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
)

const (
	name  = "k0rdent"
	group = "k0rdent.mirantis.com"
)

var (
	deploymentKind      = driver.GroupKind{Group: group, Kind: "ClusterDeployment"}
	clusterTemplateKind = driver.GroupKind{Group: group, Kind: "ClusterTemplate"}
	serviceTemplateKind = driver.GroupKind{Group: group, Kind: "ServiceTemplate"}
	credentialKind      = driver.GroupKind{Group: group, Kind: "Credential"}
	configMapKind       = driver.GroupKind{Kind: "ConfigMap"}
)

// Driver is the k0rdent driver.
type Driver struct{ clusterapi.Base }

// Info declares the kinds that the driver reads and writes.
func (Driver) Info() driver.Info {
	return driver.Info{
		Name:            name,
		Title:           "k0rdent",
		Requires:        deploymentKind,
		NeedsCredential: true,
		Reads: append(clusterapi.WatchedKinds(),
			driver.WatchedKind{GroupKind: deploymentKind, Trim: trimDeployment},
			driver.WatchedKind{GroupKind: sveltosClusterKind, Trim: trimSveltosCluster},
			driver.WatchedKind{GroupKind: clusterTemplateKind, Catalog: true},
			driver.WatchedKind{GroupKind: serviceTemplateKind, Catalog: true},
			driver.WatchedKind{GroupKind: credentialKind, Catalog: true},
			driver.WatchedKind{GroupKind: configMapKind, Catalog: true, Trim: keepSchema}),
		Writes: driver.InOrgNamespace(deploymentKind),
	}
}

// trimDeployment keeps only sizes and ranges of the config, since people put passwords there.
var trimDeployment = driver.KeepFields(
	"spec.template", "spec.dryRun", "status.k8sVersion", "status.services", "status.availableUpgrades",
	"spec.config.controlPlaneNumber", "spec.config.workersNumber", "spec.config.machinePools", "spec.config.machines.scaling",
	"spec.config.enableAutopilot", "spec.config.clusterNetwork", "spec.config.managedSubnets",
)

// keepSchema keeps the schemas of ClusterTemplates, and nothing of a hub's many other ConfigMaps.
func keepSchema(configMap *driver.Object) {
	kept := &driver.Object{}
	if strings.HasPrefix(configMap.GetName(), "schema-ct-") {
		fields := map[string]any{"data": map[string]any{"schema": schemaIn(configMap)}}
		kept = driver.NewObject(configMapKind, "v1", configMap.GetNamespace(), configMap.GetName(), nil, fields)
	}
	*configMap = *kept
}

func schemaIn(configMap *driver.Object) string {
	return driver.Field[string](configMap.Object, "data", "schema")
}
