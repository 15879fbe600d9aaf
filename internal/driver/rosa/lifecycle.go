package rosa

import (
	"maps"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

const (
	// defaultWorkers is what ROSA gives a cluster in one zone. In several, each zone gets one.
	defaultWorkers = 2

	immutableReason = "ROSA sets it once, at creation"
	ignoredReason   = "the hub would accept a change, and never pass it on to ROSA"
	poolReason      = "ROSA sets it once for a pool, so remove the pool and add one of another name"
)

// Outline counts the default workers, which cannot be changed from the hub, and the pools. Red Hat runs the control plane.
func (Driver) Outline(in driver.Input) driver.Outline {
	outline := driver.Outline{
		Version: in.Text(driver.ValueField("version")), VersionAt: "version",
		Pools:  unlistedPools(in),
		Labels: driver.MergeLabels(in.Spec.Labels),
		NewPool: &driver.NewPool{
			At: poolsField, MinKey: "replicas", MaxKey: "replicas", MachineKey: "instanceType", MachineLabel: "Instance type",
		},
	}
	fix := func(like driver.ImmutableField, at cluster.Path, fields []cluster.Path) {
		for _, field := range fields {
			like.Path = at.Join(field.Segments()...)
			like.Default = hubDefaults[field]
			outline.Immutable = append(outline.Immutable, like)
		}
	}
	fix(driver.ImmutableField{Reason: immutableReason}, "", immutable[controlPlaneKind])
	fix(driver.ImmutableField{Reason: ignoredReason, OnceBuilt: true}, "", ignoredOnceCreated[controlPlaneKind])
	outline.Immutable = append(outline.Immutable,
		driver.ImmutableField{FieldRef: driver.OptionField("roles"), Reason: ignoredReason, OnceBuilt: true})
	for _, f := range prerequisites {
		option := driver.ImmutableField{FieldRef: driver.OptionField(""), Reason: f.reason, OnceBuilt: true}
		fields := slices.DeleteFunc(slices.Concat(immutable[f.kind], ignoredOnceCreated[f.kind]), func(field cluster.Path) bool {
			return slices.Contains(f.inherited, string(field))
		})
		fix(option, cluster.Path(f.option), fields)
	}
	for _, name := range slices.Sorted(maps.Keys(driver.Field[map[string]any](in.Merged, poolsField))) {
		at := cluster.Path(poolsField).Key(name)
		pool := in.FixedPool(name, driver.ValueField(at.Key("replicas")), 1)
		if in.Get(driver.ValueField(at+".autoscaling.maxReplicas")) != nil {
			pool = in.ElasticPool(name, driver.ValueField(at+".autoscaling.minReplicas"), driver.ValueField(at+".autoscaling.maxReplicas"))
		}
		pool.At = driver.ValueField(at)
		outline.Pools = append(outline.Pools, pool.WithMachine(in, driver.ValueField(at.Key("instanceType"))))
		if in.Text(driver.ValueField(at.Key("version"))) != "" {
			outline.Overrides = append(outline.Overrides, driver.Override{Group: name, Of: "version", At: at.Key("version")})
		}
		fix(driver.ImmutableField{Reason: poolReason}, at, immutable[poolKind])
		if !awaitsCreation(in, name) {
			fix(driver.ImmutableField{Reason: poolReason, OnceBuilt: true}, at, ignoredOnceCreated[poolKind])
		}
		fix(driver.ImmutableField{Reason: poolReason}, at, []cluster.Path{"availabilityZone"})
	}
	return outline
}

// awaitsCreation reports whether the hub shows a pool that ROSA has not created. One that it does not show may exist.
func awaitsCreation(in driver.Input, pool string) bool {
	namespace := namespaceOf(in.Org, in.Spec.Name)
	live := ownLive(in, driver.NewObject(poolKind, providerVersion, namespace, poolObjectName(in.Spec.Name, pool), nil, nil))
	return live != nil && !isCreated(live)
}

// unlistedPools returns the default workers and, if it is on, Karpenter. Its limits are set inside the cluster.
func unlistedPools(in driver.Input) []driver.Pool {
	pools := []driver.Pool{defaultPool(in)}
	if in.Text(driver.ValueField("autoNode.mode")) == "Enabled" {
		pools = append(pools, driver.Pool{Pool: cluster.Pool{Name: "(karpenter)", Unlimited: true}})
	}
	return pools
}

func defaultPool(in driver.Input) driver.Pool {
	const at cluster.Path = "defaultMachinePoolSpec"
	named := driver.Field[[]any](in.Merged, "availabilityZones")
	ofNewVPC := driver.Field[[]any](in.Options, "network", "availabilityZones")
	zones := max(len(named), len(ofNewVPC),
		in.Count(driver.OptionField("network.availabilityZoneCount"), 0))
	least := in.Count(driver.ValueField(at+".autoscaling.minReplicas"), max(defaultWorkers, zones))
	pool := cluster.Pool{Name: "(default)", Min: least, Max: max(least, in.Count(driver.ValueField(at+".autoscaling.maxReplicas"), least))}
	return driver.Pool{Pool: pool}.WithMachine(in, driver.ValueField(at.Key("instanceType")))
}

// Actions offers the versions that ROSA lists for the control plane and, once that has got there, its version for the pools.
func (d Driver) Actions(c driver.RunningCluster) []driver.Action {
	outline := d.Outline(c.Input)
	var status map[string]any
	if live := driver.FirstOfKind(c.Live, controlPlaneKind); live != nil {
		status = driver.Field[map[string]any](live.Object, "status")
	}
	running := driver.Field[string](status, "version")
	choices := outline.UpgradeChoices(driver.Items[string](status, "availableUpgrades"), "version")
	for i, choice := range choices {
		from := parseVersion(outline.Version)
		to := parseVersion(choice.Value)
		if from != nil && to != nil && to.Minor() > from.Minor() && c.Merged["versionGate"] != "AlwaysAcknowledge" {
			choices[i].Label = choice.Value + ", acknowledging the changes of a new minor version"
			choices[i].Edits = append(choices[i].Edits, driver.Edit{FieldRef: driver.ValueField("versionGate"), Value: "Acknowledge"})
		}
	}
	upgrade := driver.UpgradeAction("This upgrades the control plane. The pools follow in a step of their own.",
		"ROSA lists no upgrade for this cluster.", choices)
	if running != "" && running != outline.Version {
		upgrade.Unavailable = "The control plane is still on its way to " + outline.Version + "."
		return []driver.Action{upgrade}
	}

	upgradePools := driver.Action{
		Name: "upgrade-pools", Title: "Upgrade the pools",
		Help: "Bring the pools to the control plane's " + running + ". Their nodes are replaced.",
	}
	for _, pool := range outline.Pools {
		if pool.At.Path != "" && driver.CompareVersions(poolVersion(c, pool), running) < 0 {
			upgradePools.Edits = append(upgradePools.Edits, driver.Edit{FieldRef: driver.ValueField(pool.At.Path.Key("version")), Value: running})
		}
	}
	if len(upgradePools.Edits) == 0 {
		return []driver.Action{upgrade}
	}
	// Left as it is, the gate would let the next upgrade through unasked.
	if c.Merged["versionGate"] == "Acknowledge" {
		upgradePools.Edits = append(upgradePools.Edits, driver.Edit{FieldRef: driver.ValueField("versionGate"), Value: "WaitForAcknowledge"})
	}
	return []driver.Action{upgrade, upgradePools}
}

// poolVersion returns a pool's version in the values. A pool with none stays at the version that it was made with.
// The hub does not show that version, so a pool that is offered the control plane's counts as the oldest possible.
func poolVersion(c driver.RunningCluster, pool driver.Pool) string {
	if written := c.Text(driver.ValueField(pool.At.Path.Key("version"))); written != "" {
		return written
	}
	if slices.ContainsFunc(c.Live, func(object *driver.Object) bool {
		return driver.KindOf(object) == poolKind && specOf(object)["nodePoolName"] == pool.Name &&
			slices.Contains(driver.Items[string](object.Object, "status", "availableUpgrades"), c.Text(driver.ValueField("version")))
	}) {
		return oldestVersion.String()
	}
	return ""
}
