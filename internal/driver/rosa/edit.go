package rosa

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// ignoredOnceCreated are the fields whose change the hub accepts, and which have no effect once ROSA or AWS has what they describe.
var ignoredOnceCreated = map[driver.GroupKind][]cluster.Path{
	controlPlaneKind: {
		"region", "subnets", "availabilityZones", "rosaNetworkRef.name", "rosaRoleConfigRef.name",
		"network.machineCIDR", "network.podCIDR", "network.serviceCIDR", "network.hostPrefix", "network.networkType",
		"defaultMachinePoolSpec.instanceType", "defaultMachinePoolSpec.autoscaling", "defaultMachinePoolSpec.volumeSize",
		"endpointAccess", "etcdEncryptionKMSARN", "additionalTags", "installerRoleARN", "supportRoleARN", "workerRoleARN", "rolesRef",
	},
	poolKind:    {"instanceType", "imageType", "capacityReservationID"},
	networkKind: {"cidrBlock", "stackTags"},
	roleConfigKind: {
		"oidcProviderType", "accountRoleConfig.path", "accountRoleConfig.permissionsBoundaryARN", "accountRoleConfig.sharedVPCConfig",
		"operatorRoleConfig.permissionsBoundaryARN", "operatorRoleConfig.sharedVPCConfig",
	},
}

// immutable are the fields that the hub refuses to change.
var immutable = map[driver.GroupKind][]cluster.Path{
	controlPlaneKind: {
		"domainPrefix", "oidcID", "billingAccount", "fips", "enableExternalAuthProviders", "provisionShardID", "trustPolicyExternalID",
	},
	poolKind:    {"subnet", "volumeSize", "additionalSecurityGroups", "additionalTags"},
	networkKind: {"region", "stackName", "availabilityZones", "availabilityZoneCount"},
	roleConfigKind: {
		"accountRoleConfig.prefix", "accountRoleConfig.version", "accountRoleConfig.trustPolicyExternalID",
		"operatorRoleConfig.prefix", "operatorRoleConfig.oidcID",
	},
}

var hubDefaults = map[cluster.Path]any{
	"fips": "Disabled", "enableExternalAuthProviders": false, "network.hostPrefix": int64(23), "network.networkType": "OVNKubernetes",
	"endpointAccess": "Public", "availabilityZoneCount": int64(1), "oidcProviderType": "Managed",
}

// checkEdit compares the objects with those that the cluster already has on the hub.
func (r *renderer) checkEdit() {
	for _, object := range r.objects {
		kind := driver.KindOf(object.Object)
		live := ownLive(r.Input, object.Object)
		if live == nil {
			continue
		}
		r.checkFixed(object.Object, live, immutable[kind])
		if kind == controlPlaneKind {
			r.checkUpgrade(live)
		}
		// Until then, an edit of these is the way to fix what was refused.
		if isCreated(live) {
			r.checkFixed(object.Object, live, ignoredOnceCreated[kind])
		}
	}
}

// ownLive returns a rendered object as the hub has it, or nil.
func ownLive(in driver.Input, object *driver.Object) *driver.Object {
	live := in.Hub.Get(driver.KindOf(object), object.GetNamespace(), object.GetName())
	// Another org's cluster can have the same namespace, and nothing of it may show.
	if live == nil || live.GetLabels()[cluster.OrgLabel] != in.Org || live.GetLabels()[cluster.ClusterLabel] != in.Spec.Name {
		return nil
	}
	return live
}

// isCreated reports whether ROSA or AWS has accepted what a live object describes.
func isCreated(live *driver.Object) bool {
	built := conditionsOf(live).Get(prerequisiteReady...)
	return driver.Field[string](live.Object, "status", "id") != "" || built.True() || built.Reason == "Creating"
}

func (r *renderer) checkFixed(object, live *driver.Object, fields []cluster.Path) {
	for _, field := range fields {
		if reflect.DeepEqual(effective(object, field), effective(live, field)) {
			continue
		}
		in, at := sourceOf(object, field)
		r.refuse(in, at, "cannot be changed once it has been created")
	}
}

func effective(object *driver.Object, field cluster.Path) any {
	// A controller's write can leave an empty map behind.
	if value, found := values.Get(driver.OmitEmpty(specOf(object), "additionalTags.*", "stackTags.*"), field); found {
		return value
	}
	return hubDefaults[field]
}

func (r *renderer) checkUpgrade(live *driver.Object) {
	status := driver.Field[map[string]any](live.Object, "status")
	channel := driver.Field[string](r.controlPlane, "channel")
	channels := driver.Items[string](status, "availableChannels")
	if channel != "" && len(channels) > 0 && !slices.Contains(channels, channel) {
		r.problems.Add("channel", "must be one that the cluster is offered: %s", strings.Join(channels, ", "))
	}

	wanted := parseVersion(driver.Field[string](r.controlPlane, "version"))
	running := parseVersion(driver.Field[string](status, "version"))
	if wanted == nil || running == nil || wanted.EqualTo(running) || r.controlPlane["version"] == specOf(live)["version"] {
		return
	}
	switch upgrades := driver.Items[string](status, "availableUpgrades"); {
	case wanted.LessThan(running):
		r.problems.Add("version", "cannot go back from %s", running)
	case !slices.Contains(upgrades, wanted.String()):
		offered := cmp.Or(strings.Join(upgrades, ", "), "there are none")
		r.problems.Warn("version", "is not among the upgrades that the cluster is offered: %s", offered)
	}
	if gate := r.controlPlane["versionGate"]; wanted.Minor() > running.Minor() && gate != "Acknowledge" && gate != "AlwaysAcknowledge" {
		r.problems.Warn("versionGate", "must be Acknowledge or AlwaysAcknowledge, or the upgrade to a new minor version may wait")
	}
}
