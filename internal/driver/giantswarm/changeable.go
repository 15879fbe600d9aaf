package giantswarm

import (
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// Changeable lists the chart and every source of values, since Helm runs again whenever one changes.
// The values are one text here. The Outline names those among them that must stay.
func (Driver) Changeable() driver.ChangeTable {
	const reason = "an App stays where it was installed"
	sources := driver.ChildPaths("spec", "catalog", "name", "version", "userConfig", extraConfigsKey)
	return driver.ChangeTable{
		appKind:       {Fields: slices.Concat(driver.MetadataFields, sources), Reason: reason},
		configMapKind: {Fields: slices.Concat(driver.MetadataFields, []cluster.Path{"data." + valuesKey}), Reason: reason},
	}
}

// CheckChange refuses another provider's chart, with which Helm would delete the cluster's infrastructure.
func (Driver) CheckChange(current, next driver.Input) (problems cluster.Problems) {
	if provider := chartOf(current.Template).provider(); provider != chartOf(next.Template).provider() {
		problems.AddIn(cluster.InTemplate, "must be one for %s: a cluster cannot move to another provider", provider)
	}
	return problems
}
