package hive

import (
	"cmp"
	"fmt"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// members are a cluster's live objects, beside the main one.
type members []*driver.Object

func (ms members) named(kind driver.GroupKind, name string) *driver.Object {
	for _, object := range driver.OfKind(ms, kind) {
		if object.GetName() == name {
			return object
		}
	}
	return nil
}

// missingSecret says which secret cannot be fetched, which Hive's own conditions do not.
func (ms members) missingSecret() string {
	for _, object := range driver.OfKind(ms, externalSecretKind) {
		if ready := conditionsOf(object).Get("Ready"); ready.False() {
			return fmt.Sprintf("Waiting for the secret %s: %s", object.GetName(), explain(ready))
		}
	}
	return ""
}

func healthOf(phase cluster.Phase, format string, args ...any) cluster.Health {
	return cluster.Health{Phase: phase, Summary: fmt.Sprintf(format, args...)}
}

// Assess judges a ClusterDeployment or a ClusterPool.
func (Driver) Assess(main *driver.Object, others []*driver.Object) cluster.Health {
	if driver.KindOf(main) != poolKind {
		return assessDeployment(main, others)
	}
	health := assessPool(main, others)
	health.Version = versionOf(driver.Field[string](main.Object, "spec", "imageSetRef", "name"))
	return health
}

func assessDeployment(cd *driver.Object, others members) (health cluster.Health) {
	switch {
	case cd.GetDeletionTimestamp() != nil:
		health = assessTeardown(cd)
	case driver.Field[bool](cd.Object, "spec", "installed"):
		health = assessInstalled(cd, others)
	default:
		health = assessInstall(cd, others)
	}
	health.Version = cmp.Or(cd.GetLabels()[hiveGroup+"/version"], driver.Field[string](cd.Object, "status", "installVersion"))
	return health
}

func assessTeardown(cd *driver.Object) cluster.Health {
	conditions := conditionsOf(cd)
	launch := conditions.Get("DeprovisionLaunchError")
	if provisioned := conditions.Get("Provisioned"); provisioned.Reason == "DeprovisionFailed" {
		return healthOf(cluster.Failed, "Hive could not destroy the cloud resources: %s", explain(provisioned))
	} else if launch.True() {
		return healthOf(cluster.Deleting, "Hive cannot start to destroy the cloud resources: %s", explain(launch))
	}
	return healthOf(cluster.Deleting, "Hive is destroying the cloud resources.")
}

// assessInstall takes a failed attempt as final only once Hive has stopped trying.
func assessInstall(cd *driver.Object, others members) cluster.Health {
	conditions := conditionsOf(cd)
	stopped := conditions.Get("ProvisionStopped")
	attempt := conditions.Get("ProvisionFailed")
	requirements := conditions.Get("RequirementsMet")
	switch {
	case stopped.True() && attempt.True():
		return healthOf(cluster.Failed, "The install failed: %s", explain(attempt))
	case stopped.True():
		return healthOf(cluster.Failed, "The install was stopped: %s", explain(stopped))
	case requirements.False():
		return healthOf(cluster.Failed, "The install cannot start: %s", explain(requirements))
	case others.missingSecret() != "":
		return healthOf(cluster.Provisioning, "%s", others.missingSecret())
	case faultOf(cd) != "":
		return healthOf(cluster.Provisioning, "Hive is still trying: %s", faultOf(cd))
	case conditions.Get("Provisioned").Reason == "Provisioning":
		return healthOf(cluster.Provisioning, "Hive is installing OpenShift.")
	}
	return healthOf(cluster.Provisioning, "Waiting for Hive to start the install.")
}

func assessInstalled(cd *driver.Object, others members) cluster.Health {
	conditions := conditionsOf(cd)
	switch ready, unreachable := conditions.Get("Ready"), conditions.Get("Unreachable"); {
	case !ready.True() && driver.Field[string](cd.Object, "spec", "powerState") == "Hibernating":
		return healthOf(cluster.Hibernating, "The cluster is set to hibernate, with its machines stopped.")
	case ready.False():
		return healthOf(cluster.Provisioning, "Waiting for the cluster to run: %s", explain(ready))
	case !ready.True():
		return healthOf(cluster.Provisioning, "OpenShift is installed, and Hive has yet to see it running.")
	case unreachable.True():
		return healthOf(cluster.Provisioning, "Hive cannot reach the cluster: %s", explain(unreachable))
	}

	if workers := others.named(machinePoolKind, cd.GetName()+"-"+workerPool); workers != nil {
		wanted := driver.Field[int64](workers.Object, "spec", "replicas")
		if fault := faultOf(workers); fault != "" {
			return healthOf(cluster.Degraded, "Hive cannot manage the workers: %s", fault)
		}
		machineSets := driver.Field[[]any](workers.Object, "status", "machineSets")
		if len(machineSets) > 0 && driver.Field[int64](workers.Object, "status", "replicas") != wanted {
			return healthOf(cluster.Updating, "Scaling to %s.", count(wanted, "worker"))
		}
	}
	switch managed := conditionsOf(others.named(managedClusterKind, cd.GetName())); {
	case managed.Get("ManagedClusterConditionAvailable").True():
	case managed.Get("ManagedClusterJoined").True():
		return healthOf(cluster.Ready, "The cluster is running, but its agent is not reporting to the hub.")
	default:
		return healthOf(cluster.Ready, "The cluster is running, and has yet to join the hub.")
	}
	if console := driver.Field[string](cd.Object, "status", "webConsoleURL"); console != "" {
		return healthOf(cluster.Ready, "The cluster is running, with its console at %s", console)
	}
	return healthOf(cluster.Ready, "The cluster is running.")
}
