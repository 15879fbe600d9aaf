package rosa

import (
	"reflect"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// The checks in this file refuse a setting that the hub would accept and that would never take effect.
// They pass one that the cluster already has, so that it can still be edited in other ways.

// droppedVolumeSize is the smallest size that the CRD allows for a pool. The controller sends only larger ones.
const droppedVolumeSize int64 = 75

func (a *adjuster) checkControlPlane(c specChange) {
	privateInNewVPC := c.after["endpointAccess"] == "Private" && c.after[network.reference] != nil
	if privateInNewVPC && (c.changes("endpointAccess") || c.changes(network.reference)) {
		a.problems.Add("endpointAccess", "cannot be Private with a new VPC, whose public subnets the hub would give to the cluster too: "+
			"remove rosaNetworkRef, and give private subnets and their availabilityZones")
	}
	for _, field := range []string{"allowedRegistriesForImport", "additionalTrustedCAs"} {
		if c.removes("clusterRegistryConfig", field) {
			a.problems.Add(cluster.Path("clusterRegistryConfig").Key(field), "must keep an entry: with none, ROSA would keep the old ones")
		}
	}
	if c.removes("autoNode", "roleARN") && driver.Field[string](c.after, "autoNode", "mode") == "Enabled" {
		a.problems.Add("autoNode.roleARN", "cannot be removed while Karpenter is on: ROSA would keep the role")
	}
	a.checkChannel(c)
	a.checkIdentityProvider(c)
}

func (a *adjuster) checkChannel(c specChange) {
	const kept = "cannot be removed, because ROSA would keep it: name the one that the cluster should follow"
	hasChannel := c.after["channel"] != nil
	hasGroup := c.after["channelGroup"] != nil
	switch {
	case c.before == nil:
	case hasChannel && hasGroup && c.changes("channelGroup") && !c.changes("channel"):
		a.problems.Add("channelGroup", "has no effect while channel is set: change that instead")
	case hasChannel, hasGroup:
	case c.removes("channel"):
		a.problems.Add("channel", kept)
	case c.removes("channelGroup") && c.before["channelGroup"] != "stable":
		a.problems.Add("channelGroup", kept)
	}
}

// checkIdentityProvider looks at the one provider that a cluster can have.
func (a *adjuster) checkIdentityProvider(controlPlane specChange) {
	const at cluster.Path = "externalAuthProviders[0]"
	first := func(spec map[string]any) map[string]any {
		if providers := driver.Items[map[string]any](spec, "externalAuthProviders"); len(providers) > 0 {
			return providers[0]
		}
		return nil
	}
	c := specChange{before: first(controlPlane.before), after: first(controlPlane.after)}
	unsentRules := c.after["claimValidationRules"] != nil && c.after["claimMappings"] == nil
	if unsentRules && (c.changes("claimValidationRules") || c.changes("claimMappings")) {
		a.problems.Add(at.Key("claimValidationRules"), "needs claimMappings, without which the hub does not pass the rules on to ROSA")
	}
	for i, client := range driver.Items[map[string]any](c.after, "oidcClients") {
		hadThem := slices.ContainsFunc(driver.Items[map[string]any](c.before, "oidcClients"), func(old map[string]any) bool {
			return old["componentName"] == driver.Field[string](client, "componentName") &&
				reflect.DeepEqual(old["extraScopes"], client["extraScopes"])
		})
		if client["extraScopes"] != nil && !hadThem {
			a.problems.Add(at.Key("oidcClients").Index(i).Key("extraScopes"), "has no effect: the hub never passes it on to ROSA")
		}
	}
}

func (a *adjuster) checkPool(at cluster.Path, c specChange) {
	if c.before == nil {
		a.checkNewPool(at, c.after)
		return
	}
	if c.removes("taints") {
		a.problems.Add(at.Key("taints"), "must keep one taint, because the hub never sends ROSA an empty list: "+
			"change its effect to PreferNoSchedule, or replace the pool with one of another name")
	}
	was := driver.Field[string](c.before, "version")
	if driver.CompareVersions(driver.Field[string](c.after, "version"), was) < 0 {
		a.problems.Add(at.Key("version"), "cannot go back from %s", was)
	}
}

func (a *adjuster) checkNewPool(at cluster.Path, pool map[string]any) {
	if driver.Field[int64](pool, "volumeSize") == droppedVolumeSize {
		a.problems.Add(at.Key("volumeSize"), "must be at least %d: the hub drops %d, and the nodes would get 300 GiB",
			droppedVolumeSize+1, droppedVolumeSize)
	}
	zone := driver.Field[string](pool, "availabilityZone")
	if zone == "" || pool["subnet"] != nil {
		return
	}
	zones, subnet := a.zonesAndSubnet(zone)
	const unsent = "does not place the pool, because the hub never sends it to ROSA: set subnet to "
	switch {
	case slices.Equal(zones, []string{zone}):
	case subnet != "":
		a.problems.Add(at.Key("availabilityZone"), unsent+"%s, the private one in that zone", subnet)
	default:
		a.problems.Add(at.Key("availabilityZone"), unsent+"a private one in that zone")
	}
}

// zonesAndSubnet returns the cluster's zones as far as they are known, and the private subnet that the hub has built in one zone.
func (a *adjuster) zonesAndSubnet(zone string) (zones []string, subnet string) {
	vpc := driver.FirstOfKind(a.rendered, networkKind)
	if vpc == nil {
		return driver.Items[string](a.Merged, "availabilityZones"), ""
	}
	if live := ownLive(a.Input, vpc); live != nil {
		for _, built := range driver.Items[map[string]any](live.Object, "status", "subnets") {
			zones = append(zones, driver.Field[string](built, "availabilityZone"))
			if built["availabilityZone"] == zone {
				subnet = driver.Field[string](built, "privateSubnet")
			}
		}
	}
	if len(zones) == 0 {
		zones = driver.Items[string](specOf(vpc), "availabilityZones")
	}
	return zones, subnet
}

// checkPoolRemoval keeps the pools of a protected cluster. The controller would let go of their objects, and leave their nodes running.
func (a *adjuster) checkPoolRemoval(controlPlane *driver.Object, c specChange) {
	live := ownLive(a.Input, controlPlane)
	if !isProtected(c.before) && !isProtected(c.after) && (live == nil || !isProtected(specOf(live))) {
		return
	}
	for _, pool := range driver.OfKind(a.delivered, poolKind) {
		if named(a.rendered, poolKind, pool.GetName()) == nil {
			_, at := sourceOf(pool, "")
			a.problems.Add(at, "cannot be removed while deleteProtection is Enabled, because its nodes would keep running: "+
				"set that to Disabled first, in a change of its own")
		}
	}
}
