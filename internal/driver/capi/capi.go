// Package capi drives Cluster API: a template is a ClusterClass, and a cluster is one Cluster with a topology.
package capi

import (
	"reflect"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
)

const name = "capi"

var (
	classKind           = driver.GroupKind{Group: clusterapi.Group, Kind: "ClusterClass"}
	kubeadmTemplateKind = driver.GroupKind{Group: clusterapi.ControlPlaneGroup, Kind: "KubeadmControlPlaneTemplate"}
)

// Driver is the Cluster API driver.
type Driver struct{ clusterapi.Base }

// Info declares the kinds that the driver reads and writes.
func (Driver) Info() driver.Info {
	return driver.Info{
		Name:     name,
		Title:    "Cluster API",
		Requires: clusterapi.Cluster,
		Reads: append(clusterapi.WatchedKinds(),
			driver.WatchedKind{GroupKind: classKind, Catalog: true},
			driver.WatchedKind{GroupKind: kubeadmTemplateKind, Catalog: true, Trim: keepEtcdKind}),
		Writes:      driver.InOrgNamespace(clusterapi.Cluster),
		OrgSettings: reflect.TypeFor[orgSettings](),
	}
}

// ManagedValues returns nothing: the cluster's name and namespace lie outside the values.
func (Driver) ManagedValues(cluster.Template, cluster.Spec, driver.Env) []driver.ManagedValue {
	return nil
}
