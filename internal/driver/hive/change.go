package hive

import (
	"reflect"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// CheckChange refuses what Hive holds immutable, and a new name, which would replace the cluster.
func (d Driver) CheckChange(current, next driver.Input) (problems cluster.Problems) {
	before := d.objectsOf(current)
	after := d.objectsOf(next)
	if len(after) == 0 {
		return nil
	}
	for _, old := range before {
		kind := driver.KindOf(old)
		updated := after.named(kind, old.GetName())
		switch {
		case updated == nil && kind == clusterSetKind:
			message := "must stay " + old.GetName() + ": under another name, the cluster would be destroyed and made anew"
			return cluster.Problems{{In: cluster.InOptions, Path: "group", Message: message}}
		case updated == nil && kind == claimKind:
			problems.Warn(claimsPath, "no longer lists the claim %s, so its cluster will be destroyed", old.GetName())
		case updated == nil:
		case kind == deploymentKind:
			problems = append(problems, checkDeploymentChange(old, updated)...)
		case kind == machinePoolKind && differs(old.Object, updated.Object, "spec.platform") && cloudIn(old) == cloudIn(updated):
			problems.Add("workers.platform", "cannot be changed: Hive keeps a MachinePool's machines as they were made")
		case kind == secretKind && len(driver.OfKind(before, deploymentKind)) > 0:
			for _, path := range []cluster.Path{"controlPlane", "platform"} {
				if differs(installConfigIn(old), installConfigIn(updated), path) {
					problems.Warn(path, "is used only during an install, so this change does not reach a running cluster")
				}
			}
		}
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

func checkDeploymentChange(old, updated *driver.Object) (problems cluster.Problems) {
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
