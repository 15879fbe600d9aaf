package giantswarm

import (
	"strings"

	"slipway.dev/slipway/internal/driver"
)

const priorityLabel = "giantswarm.io/service-priority"

// labels returns those that the request and the values give the Cluster and its App.
func (c chart) labels(in driver.Input) map[string]string {
	derived := map[string]string{}
	priority := in.Text(driver.ValueField(c.Metadata.Key("servicePriority")))
	if priority != "" {
		derived[priorityLabel] = priority
	}
	if in.Get(driver.ValueField(c.Metadata.Key("preventDeletion"))) == true {
		derived[preventDeletionLabel] = "true"
	}
	release := in.Text(driver.ValueField(releasePath))
	if c.TakesRelease && release != "" {
		derived[releaseLabel] = strings.TrimPrefix(release, "v")
	}
	inValues := in.LabelsAt(driver.ValueField(c.Metadata.Key("labels")))
	if c.TakesLabels {
		return driver.MergeLabels(derived, inValues, in.Spec.Labels)
	}
	// The request's labels then reach only the App, and selectors look at the Cluster.
	return driver.MergeLabels(in.Spec.Labels, derived, inValues)
}
