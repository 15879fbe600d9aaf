package hive

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// assessPool finds a pool Ready once every claim has its cluster or, with no claims, once the spares are installed.
func assessPool(main *driver.Object, others members) cluster.Health {
	number := func(keys ...string) int64 { return driver.Field[int64](main.Object, keys...) }
	if main.GetDeletionTimestamp() != nil {
		return healthOf(cluster.Deleting, "Hive is destroying the pool's clusters, with %d left.", len(driver.OfKind(others, deploymentKind)))
	}

	claims := slices.DeleteFunc(driver.OfKind(others, claimKind), func(claim *driver.Object) bool {
		return claim.GetDeletionTimestamp() != nil
	})
	var served []string
	var waiting cluster.Health
	for _, claim := range claims {
		if health := assessClaim(claim, others); health.Phase == cluster.Ready {
			served = append(served, health.Summary)
		} else if waiting.Phase == "" {
			waiting = health
		}
	}
	size := number("spec", "size")
	installed := number("status", "ready") + number("status", "standby")
	spares := fmt.Sprintf("%d of %s installed.", min(installed, size), count(size, "spare"))
	switch {
	case waiting.Phase != "":
	case int64(len(claims)) < number("spec", "runningCount"): // It is written as the number of claims.
		waiting = healthOf(cluster.Updating, "Waiting for the pool's claims to appear on the hub.")
	case len(conditionsOf(main)) == 0:
		waiting = healthOf(cluster.Provisioning, "Waiting for Hive to take up the pool.")
	case len(claims) == 0 && installed < size:
		waiting = healthOf(cluster.Provisioning, "%s", spares)
	case removal(others) != "":
		waiting = healthOf(cluster.Updating, "%s", removal(others))
	case conditionsOf(main).Get("AllClustersCurrent").False():
		waiting = healthOf(cluster.Updating, "Hive is replacing the spares that are out of date.")
	}

	hasCluster := installed > 0 || slices.ContainsFunc(driver.OfKind(others, deploymentKind), isInstalled)
	if failure := failedCluster(others); failure != "" && waiting.Phase != "" && !hasCluster {
		return healthOf(cluster.Failed, "%s", failure)
	} else if failure != "" {
		return healthOf(cluster.Degraded, "%s", failure)
	}
	// Secrets are still on their way when a pool is new, so this is no failure.
	if missing := conditionsOf(main).Get("MissingDependencies"); missing.True() {
		return healthOf(cluster.Provisioning, "%s", cmp.Or(others.missingSecret(), "The pool cannot make clusters: "+explain(missing)))
	}
	if waiting.Phase != "" {
		return waiting
	}
	return healthOf(cluster.Ready, "%s", strings.Join(append(served, spares), "; "))
}

// assessClaim judges a ClusterClaim by its cluster, whose name and namespace Hive records in spec.namespace.
func assessClaim(claim *driver.Object, others members) cluster.Health {
	name := driver.Field[string](claim.Object, "spec", "namespace")
	cd := others.named(deploymentKind, name)
	switch {
	case name == "":
		return healthOf(cluster.Provisioning, "Claim %s is waiting for a cluster to be installed.", claim.GetName())
	case cd == nil:
		return healthOf(cluster.Provisioning, "Claim %s was given the cluster %s, which is not on the hub.", claim.GetName(), name)
	}
	switch health := assessDeployment(cd, others); {
	case health.Phase == cluster.Hibernating:
		return healthOf(cluster.Ready, "%s has the cluster %s, which hibernates", claim.GetName(), name)
	case health.Phase == cluster.Updating:
		return healthOf(cluster.Updating, "Claim %s has the cluster %s. %s", claim.GetName(), name, health.Summary)
	case health.Phase != cluster.Ready:
		return healthOf(cluster.Provisioning, "Claim %s has the cluster %s. %s", claim.GetName(), name, health.Summary)
	case !conditionsOf(claim).Get("ClusterRunning").True():
		return healthOf(cluster.Provisioning, "Hive is handing the cluster %s to claim %s.", name, claim.GetName())
	}
	return healthOf(cluster.Ready, "%s has the cluster %s", claim.GetName(), name)
}

// removal says which of a pool's claims or clusters is still being removed, or returns "".
func removal(others members) string {
	for _, object := range slices.Concat(driver.OfKind(others, claimKind), driver.OfKind(others, deploymentKind)) {
		if object.GetDeletionTimestamp() != nil {
			return fmt.Sprintf("Hive is removing the %s %s.", object.GetKind(), object.GetName())
		}
	}
	return ""
}

// installFaults are the conditions of an attempt that has failed, as opposed to one that waits.
var installFaults = []string{"AuthenticationFailure", "InstallerImageResolutionFailed", "InstallLaunchError", "ProvisionFailed"}

// failedCluster says which of a pool's clusters has a fault, or returns "".
// A failed attempt counts, because Hive tries a pool's installs again without end and so never reports that it has stopped.
func failedCluster(others members) string {
	for _, cd := range driver.OfKind(others, deploymentKind) {
		if health := assessDeployment(cd, others); health.Phase == cluster.Failed || health.Phase == cluster.Degraded {
			return cd.GetName() + ": " + health.Summary
		}
		if isInstalled(cd) || cd.GetDeletionTimestamp() != nil {
			continue
		}
		for _, name := range installFaults {
			if fault := conditionsOf(cd).Get(name); fault.True() {
				return cd.GetName() + ": The install failed, and Hive keeps trying: " + explain(fault)
			}
		}
	}
	return ""
}
