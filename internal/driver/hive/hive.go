// Package hive drives OpenShift Hive and Open Cluster Management. Its values are one entry of the
// Validated Patterns chart's clusterDeployments or clusterPools, and it names objects as that chart does.
package hive

import (
	"reflect"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

const (
	hiveGroup = "hive.openshift.io"
	ocmGroup  = "cluster.open-cluster-management.io"
)

var (
	deploymentKind     = driver.GroupKind{Group: hiveGroup, Kind: "ClusterDeployment"}
	poolKind           = driver.GroupKind{Group: hiveGroup, Kind: "ClusterPool"}
	claimKind          = driver.GroupKind{Group: hiveGroup, Kind: "ClusterClaim"}
	machinePoolKind    = driver.GroupKind{Group: hiveGroup, Kind: "MachinePool"}
	imageSetKind       = driver.GroupKind{Group: hiveGroup, Kind: "ClusterImageSet"}
	managedClusterKind = driver.GroupKind{Group: ocmGroup, Kind: "ManagedCluster"}
	clusterSetKind     = driver.GroupKind{Group: ocmGroup, Kind: "ManagedClusterSet"}
	addonConfigKind    = driver.GroupKind{Group: "agent.open-cluster-management.io", Kind: "KlusterletAddonConfig"}
	externalSecretKind = driver.GroupKind{Group: "external-secrets.io", Kind: "ExternalSecret"}
	namespaceKind      = driver.GroupKind{Kind: "Namespace"}
	secretKind         = driver.GroupKind{Kind: "Secret"}
)

const (
	clusterSetLabel = ocmGroup + "/clusterset"
	groupLabel      = "clusterGroup"
	claimLabel      = "clusterClaimName"
)

// Driver is the Hive driver.
type Driver struct{ driver.Defaults }

// Info declares the kinds that the driver reads and writes.
func (Driver) Info() driver.Info {
	return driver.Info{
		Name:              "hive",
		Title:             "Hive",
		Requires:          deploymentKind,
		NeedsCredential:   true,
		SettingsInSecrets: []string{installConfigFile},
		Reads: []driver.WatchedKind{
			{GroupKind: deploymentKind, Trim: driver.KeepFields(
				"spec.installed", "spec.powerState", "spec.clusterPoolRef", "spec.clusterMetadata.adminKubeconfigSecretRef",
				"status.installVersion", "status.installRestarts", "status.apiURL", "status.webConsoleURL")},
			{GroupKind: machinePoolKind, Trim: driver.KeepFields(
				"spec.clusterDeploymentRef", "spec.name", "spec.replicas", "spec.autoscaling",
				"status.replicas", "status.machineSets")},
			{GroupKind: poolKind, Trim: driver.KeepFields(
				"spec.imageSetRef", "spec.size", "spec.maxSize", "spec.runningCount", "spec.platform", "spec.pullSecretRef",
				"status.ready", "status.standby")},
			{GroupKind: claimKind, Trim: driver.KeepFields("spec.clusterPoolName", "spec.namespace")},
			{GroupKind: managedClusterKind, Trim: driver.KeepFields()},
			{GroupKind: externalSecretKind, Trim: driver.KeepFields()},
			{GroupKind: imageSetKind, Catalog: true},
		},
		Writes: append(driver.InOrgNamespace(poolKind, claimKind),
			driver.InAnyNamespace(namespaceKind, secretKind, externalSecretKind, deploymentKind, machinePoolKind,
				clusterSetKind, managedClusterKind, addonConfigKind)...),
		Admission: []driver.RBACRight{
			{Verb: "update", Group: "register.open-cluster-management.io", Resource: "managedclusters/accept"},
			{Verb: "create", Group: ocmGroup, Resource: "managedclustersets/join"},
		},
		OrgSettings: reflect.TypeFor[orgSettings](), CredentialSettings: reflect.TypeFor[credentialSettings](),
		// The patterns layout puts the text into a values file.
		SendsValuesAsText: true,
	}
}

// ManagedValues gives the entry the cluster's name.
func (Driver) ManagedValues(_ cluster.Template, spec cluster.Spec, _ driver.Env) []driver.ManagedValue {
	return []driver.ManagedValue{{Path: "name", Value: spec.Name}}
}
