package hive

import (
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

const protectedAnnotation = hiveGroup + "/protected-delete"

var (
	powerOption    = driver.OptionField("powerState")
	attemptsOption = driver.OptionField("installAttemptsLimit")
)

// Outline describes a deployment, or each of a pool's clusters. The values have one pool of workers, and no more.
func (Driver) Outline(in driver.Input) driver.Outline {
	s, _ := modeOf(in.Template) // Render reports faulty settings.
	e := newEntry(s, in)
	outline := driver.Outline{
		Version: e.text(string(versionPath)), Hibernating: in.Text(powerOption) == "Hibernating",
		Labels:     driver.MergeLabels(e.placementLabels(clusterSetLabel, e.group)),
		Summarised: []driver.FieldRef{driver.ValueField(versionPath), powerOption, driver.ValueField(claimsPath)},
		Immutable: []driver.ImmutableField{
			{FieldRef: driver.OptionField("group"), Default: in.Org, Reason: "under another name, the cluster would be destroyed and made anew"},
		},
	}
	plane := e.nodes(cluster.ControlPlane, "controlPlane")
	workers := e.nodes(workerPool, "workers")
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

func (e *entry) nodes(name string, role cluster.Path) driver.Pool {
	nodes := e.FixedPool(name, driver.ValueField(role.Key("count")), defaultNodes)
	if e.cloud != nil {
		nodes.Machine = e.cloud.machineType
		nodes = nodes.WithMachine(e.Input, driver.ValueField(role.Key("platform").Key(e.cloud.key).Key("type")))
	}
	return nodes
}

// immutableValues returns the values that Hive does not let a ClusterDeployment or its MachinePool change.
func (e *entry) immutableValues() []driver.ImmutableField {
	fixed := []driver.ImmutableField{
		{FieldRef: driver.ValueField(versionPath), Reason: "Hive does not upgrade, so use the cluster's console or ACM"},
		{FieldRef: driver.ValueField("baseDomain"), Reason: "Hive keeps a cluster's addresses as they were ordered"},
		{FieldRef: driver.ValueField("controlPlane"), Reason: "only the installer reads it", OnceBuilt: true},
	}
	if e.cloud == nil {
		return fixed
	}
	const kept = "Hive keeps a MachinePool's machines as they were made"
	machines := cluster.Path("workers.platform").Key(e.cloud.key)
	return slices.Concat(fixed, []driver.ImmutableField{
		{FieldRef: driver.ValueField(cluster.Path("platform").Key(e.cloud.key).Key("region")), Reason: "a cluster cannot move to another region"},
		{FieldRef: driver.ValueField(machines.Key("type")), Default: e.cloud.machineType, Reason: kept},
		{FieldRef: driver.ValueField(machines.Key("zones")), Reason: kept},
	})
}

// Actions offers a deployment its other power state or another install, and a pool the later versions.
func (d Driver) Actions(c driver.RunningCluster) []driver.Action {
	outline := d.Outline(c.Input)
	if s, _ := modeOf(c.Template); s == pool {
		choices := outline.UpgradeChoices(offeredVersions(c.Hub), versionPath)
		help := "The spares are replaced one by one. Clusters that are claimed keep their version."
		return []driver.Action{driver.UpgradeAction(help, "The hub offers no later version.", choices)}
	}

	power := driver.Action{
		Name: "hibernate", Title: "Hibernate", Help: "Stop all machines. Their disks are kept, and still cost money.",
		Edits: []driver.Edit{{FieldRef: powerOption, Value: "Hibernating"}},
	}
	if outline.Hibernating {
		power = driver.Action{
			Name: "resume", Title: "Resume", Help: "Start the machines again.",
			Edits: []driver.Edit{{FieldRef: powerOption, Value: "Running"}},
		}
	}
	upgrade := driver.UpgradeAction("", "Hive does not upgrade. Use the cluster's console or ACM.", nil)
	live := driver.FirstOfKind(c.Live, deploymentKind)
	if live == nil || driver.Field[bool](live.Object, "spec", "installed") {
		return []driver.Action{power, upgrade}
	}
	if !outline.Hibernating {
		power.Unavailable = "The cluster has not been installed yet."
	}
	if !driver.ReadConditions(live, nil, "status", "conditions").Get("ProvisionStopped").True() {
		return []driver.Action{power, upgrade}
	}
	made := driver.Field[int64](live.Object, "status", "installRestarts")
	return []driver.Action{{
		Name: "retry-install", Title: "Retry the install", Help: "Hive has given up. Mend the cause, and then allow it one more attempt.",
		Edits: []driver.Edit{{FieldRef: attemptsOption, Value: max(made, int64(c.Count(attemptsOption, 1))) + 1}},
	}, power, upgrade}
}

// Protection finds the annotation with which Hive refuses a deletion.
func (Driver) Protection(c driver.RunningCluster) string {
	for _, object := range c.Live {
		if driver.KindOf(object) == deploymentKind && object.GetAnnotations()[protectedAnnotation] == "true" {
			return driver.RefOf(object).String() + " on the hub has the annotation " + protectedAnnotation + ". That has to go first."
		}
	}
	return ""
}
