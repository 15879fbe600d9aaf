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
	}

	if failure := failedSpare(others); failure != "" && waiting.Phase != "" && len(served) == 0 && installed == 0 {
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
	case health.Phase != cluster.Ready:
		return healthOf(cluster.Provisioning, "Claim %s has the cluster %s. %s", claim.GetName(), name, health.Summary)
	case !conditionsOf(claim).Get("ClusterRunning").True():
		return healthOf(cluster.Provisioning, "Hive is handing the cluster %s to claim %s.", name, claim.GetName())
	}
	return healthOf(cluster.Ready, "%s has the cluster %s", claim.GetName(), name)
}

func failedSpare(others members) string {
	for _, cd := range driver.OfKind(others, deploymentKind) {
		if health := assessDeployment(cd, others); health.Phase == cluster.Failed {
			return cd.GetName() + ": " + health.Summary
		}
	}
	return ""
}
