package hive

import (
	"reflect"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// CheckChange refuses what Hive holds immutable or would ignore, and a new name, which would replace the cluster.
func (d Driver) CheckChange(current, next driver.Input) (problems cluster.Problems) {
	before := d.objectsOf(current)
	after := d.objectsOf(next)
	if len(before) == 0 || len(after) == 0 {
		return nil
	}
	if set := driver.FirstOfKind(before, clusterSetKind); after.named(clusterSetKind, set.GetName()) == nil {
		message := "must stay " + set.GetName() + ": under another name, the cluster would be destroyed and made anew"
		return cluster.Problems{{In: cluster.InOptions, Path: "group", Message: message}}
	}
	if driver.FirstOfKind(before, poolKind) != nil {
		problems = checkPoolChange(before, after)
	} else {
		problems = checkDeploymentChange(before, after)
	}
	if problems.HasBlocker() {
		return problems.Where(cluster.Problem.Blocks)
	}
	return problems
}

func (d Driver) objectsOf(in driver.Input) (objects members) {
	rendered, _ := d.Render(in) // The planner reports the problems.
	for _, r := range rendered {
		objects = append(objects, r.Object)
	}
	return objects
}

func checkDeploymentChange(before, after members) (problems cluster.Problems) {
	old := driver.FirstOfKind(before, deploymentKind)
	updated := after.named(deploymentKind, old.GetName())
	if updated == nil {
		return nil
	}
	problems = checkDeploymentSpec(old, updated)
	if cloudIn(old) != cloudIn(updated) {
		return problems
	}
	changed := changedInstallValues(before, after)
	was := installConfigIn(driver.FirstOfKind(before, secretKind))
	is := installConfigIn(driver.FirstOfKind(after, secretKind))
	oldWorkers := driver.FirstOfKind(before, machinePoolKind)
	workers := driver.FirstOfKind(after, machinePoolKind)
	if differs(oldWorkers.Object, workers.Object, "spec.platform") || differs(was, is, "compute[0].platform") {
		at := cluster.Path("workers.platform")
		if slices.Contains(changed, "platform") {
			at = "platform"
		}
		problems.Add(at, "cannot be changed: %s", machinesKept)
	}
	// Once the cluster is built, the Outline makes these immutable.
	for _, path := range changed {
		if path != workersRole {
			problems.Warn(path, "is used only during an install, so this change does nothing unless Hive has an attempt left")
		}
	}
	return problems
}

func checkDeploymentSpec(old, updated *driver.Object) (problems cluster.Problems) {
	const fixed = "cannot be changed once a cluster has been ordered"
	changed := func(path cluster.Path) bool { return differs(old.Object, updated.Object, path) }
	if changed("spec.provisioning.imageSetRef") {
		problems.Add(versionPath, "%s: Hive does not upgrade, so use the cluster's console or ACM", fixed)
	}
	if changed("spec.baseDomain") {
		problems.Add("baseDomain", fixed)
	}
	switch at := cluster.Path("platform").Key(cloudIn(updated).key); {
	case cloudIn(old) != cloudIn(updated):
		problems.Add("platform", fixed)
	case changed("spec." + at.Key("region")):
		problems.Add(at.Key("region"), fixed)
	case changed("spec." + at.Key("cloudName")):
		problems.Add(at.Key("cloudName"), fixed)
	case changed("spec."+at) || changed("spec.pullSecretRef") || changed("spec.provisioning.sshPrivateKeySecretRef"):
		problems.AddIn(cluster.InCredential, "names other Secrets, which %s", fixed)
	}
	return problems
}

func differs(before, after map[string]any, path cluster.Path) bool {
	was, _ := values.Get(before, path)
	is, _ := values.Get(after, path)
	return !reflect.DeepEqual(was, is)
}

// cloudIn returns the cloud of a ClusterDeployment, ClusterPool or MachinePool, or nil.
func cloudIn(object *driver.Object) *cloud {
	return cloudOf(driver.Field[map[string]any](object.Object, "spec", "platform"))
}

func installConfigIn(secret *driver.Object) map[string]any {
	document, _ := values.Parse("", driver.Field[string](secret.Object, "stringData", installConfigFile))
	if document == nil {
		return nil
	}
	return document.Data(nil)
}
