package k0rdent

import (
	"cmp"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// Outline knows the keys of the stock charts. A chart decides which pools there are, so none can be added or removed.
func (Driver) Outline(in driver.Input) driver.Outline {
	outline := driver.Outline{Pools: poolsOf(in), Labels: labelsOf(in)}
	for _, path := range []cluster.Path{"k0s.version", "kubernetes.version", "version"} {
		if text := in.Text(driver.ValueField(path)); text != "" && outline.Version == "" {
			outline.Version = text
			outline.VersionAt = path
		}
	}
	for _, service := range driver.Items[map[string]any](in.Options, "services") {
		addOn := cmp.Or(driver.Field[string](service, "name"), chartOf(driver.Field[string](service, "template")))
		outline.Parts = append(outline.Parts, "add-on "+addOn)
	}
	// k0rdent admits any change of the config. These would fail later, in the providers.
	outline.Immutable = slices.Concat(
		driver.ImmutableOnceBuilt(driver.CannotMove, "region", "location", "subscriptionID", "project"),
		driver.ImmutableOnceBuilt(driver.CannotReaddress, "clusterNetwork.pods", "clusterNetwork.services"),
		immutableMachines(in),
		[]driver.ImmutableField{
			{FieldRef: driver.OptionField("ipamClaim"), Reason: driver.CannotReaddress, OnceBuilt: true},
			{FieldRef: driver.OptionField("dataSource"), Reason: "nothing would copy the cluster's data to another", OnceBuilt: true},
		},
	)
	return outline
}

// Actions offers the ClusterTemplates that k0rdent lists for the deployment. Its webhook refuses any other.
func (Driver) Actions(c driver.RunningCluster) []driver.Action {
	var choices []driver.Choice
	live := driver.FirstOfKind(c.Live, deploymentKind)
	if live != nil && !driver.IsStatusStale(live) && driver.Field[string](live.Object, "spec", "template") == c.Template.Upstream.Name {
		for _, next := range slices.Backward(driver.Items[string](live.Object, "status", "availableUpgrades")) {
			choice := driver.Choice{Value: next, Unavailable: "is not among the org's templates"}
			if i := slices.IndexFunc(c.Templates, func(t cluster.Template) bool { return t.Upstream.Name == next }); i >= 0 {
				choice.Template = c.Templates[i].Name
				choice.Unavailable = ""
			}
			choices = append(choices, choice)
		}
	}
	help := "Move to another ClusterTemplate. The values are checked against its chart, and take its defaults."
	return []driver.Action{driver.UpgradeAction(help,
		"k0rdent lists no upgrade for "+c.Template.Upstream.Name+". It takes them from the ClusterTemplateChains.", choices)}
}
