package hive

import (
	"cmp"
	"fmt"
	"strconv"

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
	case isInstalled(cd):
		health = assessInstalled(cd, others)
	default:
		health = assessInstall(cd, others)
	}
	if annotation := pausedBy(cd); annotation != "" {
		health = whilePaused(cd, health, annotation)
	}
	health.Version = cmp.Or(cd.GetLabels()[hiveGroup+"/version"], driver.Field[string](cd.Object, "status", "installVersion"))
	return health
}

func isInstalled(cd *driver.Object) bool { return driver.Field[bool](cd.Object, "spec", "installed") }

func isSetToHibernate(cd *driver.Object) bool {
	return driver.Field[string](cd.Object, "spec", "powerState") == "Hibernating"
}

// pausedBy returns the annotation that keeps Hive from acting on a ClusterDeployment, or "".
func pausedBy(cd *driver.Object) string {
	pauses := []string{"reconcile-pause"}
	if isInstalled(cd) && cd.GetDeletionTimestamp() == nil {
		// The first also stops Hive from scaling, and the second from hibernating and resuming.
		pauses = append(pauses, "syncset-pause", "powerstate-pause")
	}
	for _, name := range pauses {
		annotation := hiveGroup + "/" + name
		if paused, _ := strconv.ParseBool(cd.GetAnnotations()[annotation]); paused { // Hive also takes any other text for false.
			return annotation
		}
	}
	return ""
}

// whilePaused keeps a failure and a deletion in view. What else Hive last reported may no longer be true.
func whilePaused(cd *driver.Object, last cluster.Health, annotation string) cluster.Health {
	paused := "The cluster is paused by the annotation " + annotation + ", so changes wait until that is removed."
	switch {
	case last.Phase == cluster.Failed:
		return healthOf(last.Phase, "%s %s", last.Summary, paused)
	case last.Phase == cluster.Deleting, !isInstalled(cd):
		return healthOf(last.Phase, "%s", paused)
	}
	return healthOf(cluster.Degraded, "%s", paused)
}

// assessHibernation goes by Hibernating alone: Ready turns False before any machine has stopped.
func assessHibernation(hibernating driver.Condition) cluster.Health {
	switch {
	case hibernating.True():
		return healthOf(cluster.Hibernating, "The cluster hibernates, with its machines stopped.")
	case hibernating.Reason == failedToStop, hibernating.Reason == "Unsupported":
		return healthOf(cluster.Degraded, "Hive cannot hibernate the cluster, so its machines still run: %s", explain(hibernating))
	}
	return healthOf(cluster.Updating, "Waiting for Hive to stop the machines.")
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
	case isSetToHibernate(cd):
		return assessHibernation(conditions.Get("Hibernating"))
	case ready.Reason == "FailedToStartMachines":
		return healthOf(cluster.Degraded, "Hive cannot resume the cluster: %s", explain(ready))
	case ready.False():
		return healthOf(cluster.Provisioning, "Waiting for the cluster to run: %s", explain(ready))
	case !ready.True():
		return healthOf(cluster.Provisioning, "OpenShift is installed, and Hive has yet to see it running.")
	case unreachable.True():
		return healthOf(cluster.Provisioning, "Hive cannot reach the cluster: %s", explain(unreachable))
	}

	if workers := assessWorkers(cd, others); workers.Phase != "" {
		return workers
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
