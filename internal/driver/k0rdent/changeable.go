package k0rdent

import (
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// Changeable lists what k0rdent passes to Helm or Sveltos on every change. The Outline names the values in config that must stay.
// It leaves out ipamClaim, whose addresses the machines keep, and dataSource, since nothing copies the cluster's data to another.
func (Driver) Changeable() driver.ChangeTable {
	fields := driver.ChildPaths("spec",
		"template", "credential", "config", "cleanupOnDeletion", "propagateCredentials", "clusterAuth", "auditPolicy")
	return driver.ChangeTable{deploymentKind: {
		Fields: slices.Concat(driver.MetadataFields, fields, []cluster.Path{"spec.serviceSpec.services"}),
		Reason: "k0rdent cannot apply that to a cluster that exists",
	}}
}

// CheckChange refuses what the webhook would, on a Git target too, and a credential that leads to another cluster.
func (Driver) CheckChange(current, next driver.Input) (problems cluster.Problems) {
	has := func(in driver.Input) bool { return driver.Field[string](in.Options, "dataSource") != "" }
	if has(current) != has(next) {
		problems = cluster.Problems{{In: cluster.InOptions, Path: "dataSource", Message: "cannot be added or removed once the cluster exists"}}
	}
	was := current.Spec.Credential
	before := next.Hub.Get(credentialKind, next.Namespace, was)
	after := next.Hub.Get(credentialKind, next.Namespace, next.Spec.Credential)
	providers := infrastructureProviders(next.Hub.Get(clusterTemplateKind, next.Namespace, current.Template.Upstream.Name))
	switch {
	case was == next.Spec.Credential:
	case adopts(current.Template.Upstream.Name), slices.Contains(providers, "infrastructure-internal"):
		problems.AddIn(cluster.InCredential, "must stay %s: it holds the kubeconfig of the cluster that was adopted", was)
	case before != nil && after != nil && regionOf(before) != regionOf(after):
		problems.AddIn(cluster.InCredential, "must be in the same k0rdent Region as %s: a cluster cannot move to another hub", was)
	}
	return problems
}

func regionOf(credential *driver.Object) string {
	return driver.Field[string](credential.Object, "spec", "region")
}
