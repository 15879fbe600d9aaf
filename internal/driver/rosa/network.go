package rosa

import (
	"net/netip"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// renderNetwork takes either a ROSANetwork or both subnets and zones, as the webhook does.
func (r *renderer) renderNetwork() {
	var zones int
	if spec := r.renderPrerequisite(network); spec != nil {
		zones = r.checkNewNetwork(spec)
	} else {
		zones = r.checkSubnets()
	}
	var overlaps driver.OverlapCheck // The schema reports a range that does not parse.
	for _, field := range []string{"machineCIDR", "podCIDR", "serviceCIDR"} {
		overlaps.Add(driver.Field[string](r.controlPlane, "network", field), cluster.Path("network").Key(field), &r.problems)
	}

	const at cluster.Path = "defaultMachinePoolSpec.autoscaling"
	autoscaling := driver.Field[map[string]any](r.controlPlane, "defaultMachinePoolSpec", "autoscaling")
	r.checkAutoscaling(at, autoscaling)
	for _, bound := range []string{"minReplicas", "maxReplicas"} {
		if zones > 0 && int(driver.Field[int64](autoscaling, bound))%zones != 0 {
			r.problems.Warn(at.Key(bound), "should be a multiple of %d, since each zone gets an equal share", zones)
		}
	}
}

func (r *renderer) checkNewNetwork(spec map[string]any) (zones int) {
	for _, field := range []string{"subnets", "availabilityZones"} {
		if r.controlPlane[field] != nil {
			r.problems.Add(cluster.Path(field), "cannot be set along with rosaNetworkRef: use a new VPC or existing subnets, not both")
		}
	}
	named := driver.Items[string](spec, "availabilityZones")
	count := driver.Field[int64](spec, "availabilityZoneCount")
	if len(named) > 0 && count > 0 {
		r.refuse(cluster.InOptions, "network.availabilityZoneCount", "cannot be set along with a list of zones")
	}
	r.checkZones(cluster.InOptions, "network.availabilityZones", named)

	machines, machinesErr := netip.ParsePrefix(machineRange(r.controlPlane))
	vpc, vpcErr := netip.ParsePrefix(driver.Field[string](spec, "cidrBlock"))
	if machinesErr == nil && vpcErr == nil && !machines.Overlaps(vpc) {
		r.problems.Warn("network.machineCIDR", "should cover the new VPC's range, %s", vpc)
	}
	return max(len(named), int(count))
}

func (r *renderer) checkSubnets() (zones int) {
	subnets := driver.Items[string](r.controlPlane, "subnets")
	named := driver.Items[string](r.controlPlane, "availabilityZones")
	switch {
	case len(subnets) == 0 && len(named) == 0:
		r.problems.Add("rosaNetworkRef.name", "is needed for a new VPC. For an existing one, give subnets and availabilityZones")
	case len(subnets) == 0:
		r.problems.Add("subnets", "is required along with availabilityZones")
	case len(named) == 0:
		r.problems.Add("availabilityZones", "is required along with subnets")
	case r.controlPlane["endpointAccess"] == "Private":
		if len(subnets) != len(named) {
			r.problems.Warn("subnets", "should hold one private subnet for each zone, and no public ones: %d in all", len(named))
		}
	case len(subnets) != 2*len(named):
		r.problems.Warn("subnets", "should hold a private and a public subnet for each zone: %d in all", 2*len(named))
	}
	r.checkZones(cluster.InValues, "availabilityZones", named)
	return len(named)
}

func (r *renderer) checkZones(in cluster.InputPart, at cluster.Path, zones []string) {
	region := driver.Field[string](r.controlPlane, "region")
	for i, zone := range zones {
		if zone != "" && !strings.HasPrefix(zone, region) {
			warning := cluster.Problem{In: in, Path: at.Index(i), Severity: cluster.Warning, Message: "is not a zone of " + region}
			r.problems = append(r.problems, warning)
		}
	}
}
