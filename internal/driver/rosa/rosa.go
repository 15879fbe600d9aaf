// Package rosa drives Red Hat OpenShift Service on AWS, with hosted control planes, through Cluster API's AWS provider.
package rosa

import (
	"crypto/sha256"
	"encoding/hex"
	"reflect"

	"k8s.io/apimachinery/pkg/util/validation"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
)

const (
	infrastructureGroup = "infrastructure." + clusterapi.Group
	providerVersion     = "v1beta2"
)

var (
	controlPlaneKind   = driver.GroupKind{Group: clusterapi.ControlPlaneGroup, Kind: "ROSAControlPlane"}
	infrastructureKind = driver.GroupKind{Group: infrastructureGroup, Kind: "ROSACluster"}
	poolKind           = driver.GroupKind{Group: infrastructureGroup, Kind: "ROSAMachinePool"}
	networkKind        = driver.GroupKind{Group: infrastructureGroup, Kind: "ROSANetwork"}
	roleConfigKind     = driver.GroupKind{Group: infrastructureGroup, Kind: "ROSARoleConfig"}
	namespaceKind      = driver.GroupKind{Kind: "Namespace"}
	externalSecretKind = driver.GroupKind{Group: "external-secrets.io", Kind: "ExternalSecret"}
)

// Driver is the ROSA driver.
type Driver struct{ clusterapi.Base }

// Info declares the kinds that the driver reads and writes.
// The provider's kinds and MachinePools are also in the HubSnapshot, so that an edit can be compared with the live objects.
func (Driver) Info() driver.Info {
	reads := []driver.WatchedKind{
		{GroupKind: clusterapi.Cluster, Trim: clusterapi.TrimForCache},
		{GroupKind: clusterapi.MachinePool, Trim: clusterapi.TrimForCache},
		{GroupKind: clusterapi.MachinePool, Trim: clusterapi.TrimForCache, Catalog: true},
	}
	for _, kind := range []driver.GroupKind{controlPlaneKind, poolKind, networkKind, roleConfigKind} {
		reads = append(reads, driver.WatchedKind{GroupKind: kind}, driver.WatchedKind{GroupKind: kind, Catalog: true})
	}
	for _, kind := range identityKinds {
		reads = append(reads, driver.WatchedKind{GroupKind: driver.GroupKind{Group: infrastructureGroup, Kind: kind}, Catalog: true})
	}
	return driver.Info{
		Name: "rosa", Title: "ROSA", Requires: controlPlaneKind, Reads: reads, NeedsCredential: true,
		CredentialSettings: reflect.TypeFor[credentialSettings](),
		Writes: driver.InAnyNamespace(namespaceKind, externalSecretKind, clusterapi.Cluster, clusterapi.MachinePool,
			controlPlaneKind, infrastructureKind, poolKind, networkKind, roleConfigKind),
	}
}

// ManagedValues names the cluster at Red Hat, and sets the references that the credential stands for.
func (Driver) ManagedValues(_ cluster.Template, spec cluster.Spec, env driver.Env) []driver.ManagedValue {
	return append([]driver.ManagedValue{{Path: "rosaClusterName", Value: spec.Name}}, credentialValues(spec.Credential, env.Credentials)...)
}

// namespaceOf gives each cluster its own namespace, because the controller names the default pools' objects alike for all clusters.
// The prefix keeps it clear of the namespaces of the system and of orgs.
func namespaceOf(org, name string) string { return shortened("rosa-" + org + "-" + name) }

func controlPlaneName(clusterName string) string { return clusterName + "-control-plane" }

func poolObjectName(clusterName, pool string) string { return shortened(clusterName + "-" + pool) }

// shortened fits a name into a label, and keeps it distinct.
func shortened(name string) string {
	const digits = 8
	if len(name) <= validation.DNS1123LabelMaxLength {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return name[:validation.DNS1123LabelMaxLength-digits-1] + "-" + hex.EncodeToString(sum[:])[:digits]
}

func specOf(object *driver.Object) map[string]any {
	return driver.Field[map[string]any](object.Object, "spec")
}
