package capi

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	kubejson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/version"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
)

// Outline counts the control plane's machines and each group of workers. A group with no replicas starts with one.
func (Driver) Outline(in driver.Input) driver.Outline {
	c, _ := classOf(in.Template)
	outline := driver.Outline{VersionAt: "version", NewPool: c.newPool(), Labels: driver.MergeLabels(in.Spec.Labels)}
	outline.Defaulted = c.withDefaults(in.Merged)
	if text := in.Text(driver.ValueField("version")); text != "" {
		outline.Version = withV(text)
	}
	// A class that lists its versions is taken through those in between.
	if parsed, err := version.ParseSemantic(outline.Version); err == nil && len(c.Versions) == 0 {
		tooFar := fmt.Sprintf("%d.%d", parsed.Major(), parsed.Minor()+2)
		outline.UpgradeLimit = driver.UpgradeLimit{Below: tooFar, Reason: "Cluster API upgrades by one minor version at a time"}
	}
	if c.ControlPlane.Machines {
		outline.Pools = append(outline.Pools, in.FixedPool(cluster.ControlPlane, driver.ValueField("controlPlane.replicas"), 1))
	}
	taken := map[string]bool{cluster.ControlPlane: c.ControlPlane.Machines}
	for _, g := range groupsOf(in.Merged) {
		if g.list == "" {
			outline.Overrides = append(outline.Overrides, g.overrides(cluster.ControlPlane)...)
			continue
		}
		pool := g.pool(c, in)
		// A deployment and a machine pool may have the same name.
		if taken[pool.Name] {
			pool.Name = g.list + "/" + pool.Name
		}
		taken[pool.Name] = true
		outline.Pools = append(outline.Pools, pool)
		outline.Overrides = append(outline.Overrides, g.overrides(pool.Name)...)
	}
	c.MachineTypes.fillIn(&outline)
	outline.Immutable = driver.ImmutableOnceBuilt(driver.CannotReaddress,
		"clusterNetwork.pods", "clusterNetwork.services", "clusterNetwork.serviceDomain", "clusterNetwork.apiServerPort")
	for _, v := range c.Variables {
		var rules map[string]any
		_ = kubejson.Unmarshal(v.Schema, &rules) // The class was read from JSON.
		outline.Immutable = append(outline.Immutable, immutableParts(in, cluster.Path("variables").Key(v.Name), rules)...)
	}
	return outline
}

func (g *group) pool(c class, in driver.Input) driver.Pool {
	pool := in.FixedPool(driver.Field[string](g.fields, "name"), driver.ValueField(g.path("replicas")), 1)
	worker, _ := c.worker(g.list, driver.Field[string](g.fields, "class"))
	annotations := g.path("metadata.annotations")
	least := driver.ValueField(annotations.Key(clusterapi.AutoscalerMin))
	most := driver.ValueField(annotations.Key(clusterapi.AutoscalerMax))
	if worker.Autoscaled || autoscaled(g.fields) {
		if g.fields["replicas"] == nil {
			pool.MinAt = least
			pool.MaxAt = most
			pool.SizeAsText = true
			pool.Min = in.Count(least, worker.Min)
		}
		// The webhook lets a machine pool have both replicas and an autoscaler.
		pool.Max = max(pool.Max, in.Count(least, worker.Min), in.Count(most, worker.Max))
	}
	// Such an autoscaler takes its bounds from the provider's objects, which the values do not show.
	external := in.Get(driver.ValueField(annotations.Key(clusterapi.ManagedBy)))
	pool.Unlimited = g.list == pools && external != nil && external != "false"
	pool.At = driver.ValueField(g.at)
	return pool.WithMachine(in, driver.ValueField(g.path("class")))
}

// overrides returns the variables that the group sets for itself, under the name of its pool.
func (g *group) overrides(pool string) (overrides []driver.Override) {
	for i, item := range driver.Items[map[string]any](g.fields, "variables", "overrides") {
		variable := driver.Field[string](item, "name")
		if variable == "" {
			continue
		}
		at := g.path("variables.overrides").Index(i).Key("value")
		overrides = append(overrides, driver.Override{Group: pool, Of: cluster.Path("variables").Key(variable), At: at})
	}
	return overrides
}

// newPool leaves out the classes that have an autoscaler, which take no replicas.
func (c class) newPool() *driver.NewPool {
	list := c.firstWorkerList()
	form := &driver.NewPool{
		At: cluster.Path("workers").Key(list), NameKey: "name", MinKey: "replicas", MaxKey: "replicas",
		MachineKey: "class", MachineLabel: "Worker class",
	}
	for _, worker := range c.Workers[list] {
		if !worker.Autoscaled {
			form.Machines = append(form.Machines, worker.Name)
		}
	}
	if len(form.Machines) == 0 {
		return nil
	}
	return form
}

// immutableParts returns the parts of a variable that have the class's CEL rule self == oldSelf. That rule has no effect on a value
// that is unset.
func immutableParts(in driver.Input, at cluster.Path, rules map[string]any) (fixed []driver.ImmutableField) {
	for _, check := range driver.Items[map[string]any](rules, "x-kubernetes-validations") {
		rule := strings.Join(strings.Fields(driver.Field[string](check, "rule")), "")
		reason := cmp.Or(driver.Field[string](check, "message"), "the class lets it be set only once")
		whole := driver.ImmutableField{FieldRef: driver.ValueField(at), Default: rules["default"], Reason: reason}
		if (rule == "self==oldSelf" || rule == "oldSelf==self") && whole.ValueIn(in) != nil {
			return []driver.ImmutableField{whole}
		}
	}
	fields := driver.Field[map[string]any](rules, "properties")
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		fixed = append(fixed, immutableParts(in, at.Key(key), driver.Field[map[string]any](fields, key))...)
	}
	return fixed
}

// Actions offers the later versions that the template lists, and the hub's other classes.
func (d Driver) Actions(c driver.RunningCluster) []driver.Action {
	own, _ := classOf(c.Template)
	outline := d.Outline(c.Input)
	choices := outline.UpgradeChoices(own.offeredVersions(), "version")
	upgrade := driver.UpgradeAction("The control plane goes first, and then the workers. Every machine is replaced.",
		"The template lists no version that can follow "+outline.Version+".", choices)
	if len(choices) > 0 && c.Hub.Known && !runsVersion(c.Live, outline.Version) {
		upgrade.Unavailable = "Cluster API takes another version only once all of the cluster runs " + outline.Version + "."
	}
	if rebase := rebaseAction(c); len(rebase.Choices) > 0 {
		return []driver.Action{upgrade, rebase}
	}
	return []driver.Action{upgrade}
}

// runsVersion reports whether the control plane and all workers have reached a version. The webhook refuses another upgrade until they
// have.
func runsVersion(live []*driver.Object, wanted string) (reported bool) {
	for _, object := range live {
		switch kind := driver.KindOf(object); {
		case kind.Group == clusterapi.ControlPlaneGroup:
			running := driver.Field[string](object.Object, "status", "version")
			reported = running != "" && driver.CompareVersions(running, wanted) >= 0
		case kind == clusterapi.MachineDeployment, kind == clusterapi.MachinePool:
			if driver.CompareVersions(driver.Field[string](object.Object, "spec", "template", "spec", "version"), wanted) < 0 {
				return false
			}
		}
	}
	return reported
}
