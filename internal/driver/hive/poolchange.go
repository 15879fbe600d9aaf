package hive

import (
	"maps"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// replacesSpares are the fields from which Hive tells that a spare is out of date. The install config's content is not among them.
var replacesSpares = []cluster.Path{"spec.platform", "spec.baseDomain", "spec.imageSetRef"}

// checkPoolChange refuses a change that the pool's existing clusters would not get.
func checkPoolChange(before, after members) (problems cluster.Problems) {
	old := driver.FirstOfKind(before, poolKind)
	updated := after.named(poolKind, old.GetName())
	if updated == nil {
		return nil
	}
	keepsClaims := false
	for _, claim := range driver.OfKind(before, claimKind) {
		next := after.named(claimKind, claim.GetName())
		if next == nil {
			problems.Warn(claimsPath, "no longer lists the claim %s, so its cluster will be destroyed", claim.GetName())
			continue
		}
		if !keepsClaims && !maps.Equal(claim.GetLabels(), next.GetLabels()) {
			problems.AddIn(cluster.InLabels, "cannot be changed while the pool has claims: %s. Label the ManagedCluster on the hub",
				labelsCopiedOnce)
		}
		keepsClaims = true
	}

	replaced := slices.ContainsFunc(replacesSpares, func(path cluster.Path) bool { return differs(old.Object, updated.Object, path) })
	if replaced && keepsClaims {
		problems.Warn(claimsPath, "stay as they were installed: Hive replaces only the spares")
	}
	keepsSpares := !replaced && driver.Field[int64](old.Object, "spec", "size") > 0
	if !keepsClaims && !keepsSpares {
		return problems
	}
	for _, path := range changedInstallValues(before, after) {
		problems.Add(path, "cannot be changed while the pool has clusters: Hive would leave them as they are. "+
			"Order a new pool, or first remove the claims and set size to 0")
	}
	for _, secret := range driver.OfKind(before, externalSecretKind) {
		if next := after.named(externalSecretKind, secret.GetName()); next != nil && differs(secret.Object, next.Object, "spec") {
			problems.Warn("", "the pool's clusters keep their own copies of the Secret %s, so only later ones get the new one", secret.GetName())
		}
	}
	return problems
}

// changedInstallValues returns the values behind each difference between two install configs. It passes over the base domain and the
// region, which the ClusterPool or ClusterDeployment has too.
func changedInstallValues(before, after members) (paths []cluster.Path) {
	was := installConfigIn(driver.FirstOfKind(before, secretKind))
	is := installConfigIn(driver.FirstOfKind(after, secretKind))
	for _, c := range clouds {
		delete(driver.Field[map[string]any](was, "platform", c.key), "region")
		delete(driver.Field[map[string]any](is, "platform", c.key), "region")
	}
	for _, key := range slices.Sorted(maps.Keys(values.Merge(was, is))) {
		if key == "baseDomain" || !differs(was, is, cluster.Path("").Key(key)) {
			continue
		}
		switch key {
		case "compute":
			paths = append(paths, workersRole)
		case "controlPlane", "platform":
			paths = append(paths, cluster.Path(key))
		default:
			paths = append(paths, installSettingsPath.Key(key))
		}
	}
	return paths
}
