package hive

import (
	"maps"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

var (
	powerOption    = driver.OptionField("powerState")
	attemptsOption = driver.OptionField("installAttemptsLimit")
)

const attemptsKept = "Hive ignores a new limit once it has stopped trying, which can happen before a change reaches it"

// Outline describes a deployment, or each of a pool's clusters. The values have one pool of workers, and no more.
func (Driver) Outline(in driver.Input) driver.Outline {
	s, _ := modeOf(in.Template) // Render reports faulty settings.
	e := newEntry(s, in)
	outline := driver.Outline{
		Defaulted: e.withMachineDefaults(),
		Version:   e.text(string(versionPath)), Hibernating: in.Text(powerOption) == "Hibernating",
		Labels:     driver.MergeLabels(e.placementLabels(clusterSetLabel, e.group)),
		Summarised: []driver.FieldRef{driver.ValueField(versionPath), powerOption, driver.ValueField(claimsPath)},
		Immutable: []driver.ImmutableField{
			{FieldRef: driver.OptionField("group"), Default: in.Org, Reason: "under another name, the cluster would be destroyed and made anew"},
		},
	}
	plane := e.nodes(cluster.ControlPlane, controlPlaneRole)
	workers := e.nodes(workerPool, workersRole)
	if s == pool {
		spares, _ := e.spares()
		outline.Copies = len(e.claims()) + in.Count(driver.ValueField(sizePath), int(spares))
		for _, claim := range e.claims() {
			outline.Parts = append(outline.Parts, "the cluster of claim "+e.claimName(claim))
		}
	} else {
		outline.Immutable = append(outline.Immutable, e.immutableValues()...)
	}
	// Only a deployment's workers have a MachinePool. The other counts go to the installer alone.
	plane.MinAt = (driver.FieldRef{})
	plane.MaxAt = (driver.FieldRef{})
	if s == pool {
		workers.MinAt = driver.FieldRef{}
		workers.MaxAt = driver.FieldRef{}
	}
	outline.Summarised = append(outline.Summarised, driver.ValueField("controlPlane.count"), driver.ValueField("workers.count"))
	outline.Pools = []driver.Pool{plane, workers}
	return outline
}

func (e *entry) nodes(name, role string) driver.Pool {
	nodes := e.FixedPool(name, driver.ValueField(cluster.Path(role).Key("count")), defaultNodes)
	if e.cloud != nil {
		nodes.Machine = e.defaultType(role)
		nodes = nodes.WithMachine(e.Input, driver.ValueField(e.machinesPath(role).Key("type")))
	}
	return nodes
}

// immutableValues returns the values that Hive does not let a ClusterDeployment or its MachinePool change.
func (e *entry) immutableValues() []driver.ImmutableField {
	fixed := []driver.ImmutableField{
		{FieldRef: driver.ValueField(versionPath), Reason: "Hive does not upgrade, so use the cluster's console or ACM"},
		{FieldRef: driver.ValueField("baseDomain"), Reason: "Hive keeps a cluster's addresses as they were ordered"},
		{FieldRef: attemptsOption, Default: int64(1), Reason: attemptsKept},
		{FieldRef: driver.OptionField(omitsOption), Reason: machinesKept},
	}
	const installerOnly = "only the installer reads it"
	fixed = append(fixed, driver.ImmutableOnceBuilt(installerOnly, controlPlaneRole, installSettingsPath)...)
	for _, key := range slices.Sorted(maps.Keys(nodeDefaults)) {
		field := driver.ValueField(cluster.Path(workersRole).Key(key))
		fixed = append(fixed, driver.ImmutableField{FieldRef: field, Default: nodeDefaults[key], Reason: installerOnly, OnceBuilt: true})
	}
	if e.cloud == nil {
		return fixed
	}
	machines := e.machinesPath(workersRole)
	return slices.Concat(fixed, []driver.ImmutableField{
		{FieldRef: driver.ValueField(e.platformPath().Key("region")), Reason: "a cluster cannot move to another region"},
		{FieldRef: driver.ValueField(machines.Key("type")), Default: e.defaultType(workersRole), Reason: machinesKept},
		{FieldRef: driver.ValueField(machines.Key("zones")), Reason: machinesKept},
	}, driver.ImmutableOnceBuilt(installerOnly, e.platformPath()))
}

// Actions offers a deployment its other power state, and a pool the later versions.
func (d Driver) Actions(c driver.RunningCluster) []driver.Action {
	outline := d.Outline(c.Input)
	if s, _ := modeOf(c.Template); s == pool {
		choices := outline.UpgradeChoices(offeredVersions(c.Hub), versionPath)
		help := "The spares are replaced one by one. Clusters that are claimed keep their version."
		return []driver.Action{driver.UpgradeAction(help, "The hub offers no later version.", choices)}
	}

	live := driver.FirstOfKind(c.Live, deploymentKind)
	actions := append(powerActions(outline.Hibernating, live),
		driver.UpgradeAction("", "Hive does not upgrade. Use the cluster's console or ACM.", nil))
	if conditionsOf(live).Get("ProvisionStopped").True() {
		actions = append(actions, driver.Action{
			Name: "retry-install", Title: "Retry the install",
			Unavailable: "Hive does not start again once it has stopped. Delete the cluster, and order it anew.",
		})
	}
	return actions
}

// powerActions goes by the hub as well as the request, since Hive's hibernateAfter or a person may have set the power state there.
func powerActions(orderedAsleep bool, live *driver.Object) (actions []driver.Action) {
	hibernate := driver.Action{
		Name: "hibernate", Title: "Hibernate", Help: "Stop all machines. Their disks are kept, and still cost money.",
		Edits: []driver.Edit{{FieldRef: powerOption, Value: "Hibernating"}},
	}
	asleep := orderedAsleep
	if live != nil {
		asleep = isSetToHibernate(live)
		if !isInstalled(live) {
			hibernate.Unavailable = "The cluster has not been installed yet."
		}
	}
	if orderedAsleep || asleep {
		actions = append(actions, driver.Action{
			Name: "resume", Title: "Resume", Help: "Start the machines again.",
			Edits: []driver.Edit{{FieldRef: powerOption, Value: "Running"}},
		})
	}
	if !asleep {
		actions = append(actions, hibernate)
	}
	return actions
}
