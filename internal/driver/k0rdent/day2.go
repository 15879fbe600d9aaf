package k0rdent

import (
	"cmp"
	"maps"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// Outline knows the keys of the stock charts. A chart decides which pools there are, so none can be added or removed.
func (Driver) Outline(in driver.Input) driver.Outline {
	var outline driver.Outline
	for _, path := range []cluster.Path{"k0s.version", "kubernetes.version", "version"} {
		if text := in.Text(driver.Value(path)); text != "" && outline.Version == "" {
			outline.Version, outline.VersionAt = text, path
		}
	}
	add := func(pool driver.Pool, at cluster.Path) {
		if in.Get(pool.MaxAt) != nil {
			pool.At, pool.Permanent = driver.Value(at), true
			outline.Pools = append(outline.Pools, pool.WithMachine(in,
				driver.Value(at.Key("instanceType")), driver.Value(at.Key("vmSize")), driver.Value(at.Key("flavor")), driver.Value(at.Key("machineType"))))
		}
	}
	add(in.FixedPool(cluster.ControlPlane, driver.Value("controlPlaneNumber"), 0), "controlPlane")
	switch scaling := driver.Field[map[string]any](in.Merged, "machines", "scaling"); {
	case scaling == nil:
		add(in.FixedPool("workers", driver.Value("workersNumber"), 0), "worker")
	case scaling["enableAutoscaling"] == true && scaling["maxCount"] != nil:
		add(in.ElasticPool("workers", driver.Value("machines.scaling.minCount"), driver.Value("machines.scaling.maxCount")), "machines")
	default:
		add(in.FixedPool("workers", driver.Value("workersNumber"), 0), "machines")
	}
	for _, name := range slices.Sorted(maps.Keys(driver.Field[map[string]any](in.Merged, "machinePools"))) {
		at := cluster.Path("machinePools").Key(name)
		if in.Get(driver.Value(at+".autoscaling.enabled")) == true {
			add(in.ElasticPool(name, driver.Value(at+".autoscaling.minCount"), driver.Value(at+".autoscaling.maxCount")), at)
		} else {
			add(in.FixedPool(name, driver.Value(at.Key("count")), 0), at)
		}
	}
	for _, service := range driver.Items[map[string]any](in.Options, "services") {
		outline.Parts = append(outline.Parts, "add-on "+cmp.Or(driver.Field[string](service, "name"), chartOf(driver.Field[string](service, "template"))))
	}
	// k0rdent admits any change of the config. These would fail later, in the providers.
	outline.Fixed = slices.Concat(
		driver.Fix(driver.Fixed{Reason: "a cluster cannot move to another place", OnceBuilt: true}, "region", "location", "subscriptionID", "project"),
		driver.Fix(driver.Fixed{Reason: "a running cluster cannot be given other addresses", OnceBuilt: true}, "clusterNetwork.pods", "clusterNetwork.services"),
	)
	return outline
}

// Actions offers the ClusterTemplates that k0rdent lists for the deployment. Its webhook refuses any other.
func (Driver) Actions(c driver.Running) []driver.Action {
	var choices []driver.Choice
	if live := c.Find(deploymentKind); live != nil && !driver.Stale(live) && driver.Field[string](live.Object, "spec", "template") == c.Template.Basis.Name {
		for _, next := range slices.Backward(driver.Items[string](live.Object, "status", "availableUpgrades")) {
			choice := driver.Choice{Value: next, Unavailable: "is not among the org's templates"}
			if i := slices.IndexFunc(c.Templates, func(t cluster.Template) bool { return t.Basis.Name == next }); i >= 0 {
				choice.Template, choice.Unavailable = c.Templates[i].Name, ""
			}
			choices = append(choices, choice)
		}
	}
	return []driver.Action{driver.UpgradeAction("Move to another ClusterTemplate. The values are checked against its chart, and take its defaults.",
		"k0rdent lists no upgrade for "+c.Template.Basis.Name+". It takes them from the ClusterTemplateChains.", choices)}
}

// Protection finds none. The hub itself refuses to delete a deployment that a Region refers to.
func (Driver) Protection(driver.Running) string { return "" }
