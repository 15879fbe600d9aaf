package giantswarm

import (
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// Recognise takes the Apps of cluster charts.
func (Driver) Recognise(object *driver.Object) driver.MatchConfidence {
	provider := providerOf(driver.Field[string](object.Object, "spec", "name"))
	return driver.OwnClusterIf(driver.KindOf(object) == appKind && slices.Contains(providers, provider))
}

// Parts returns the ConfigMap of an App's own values.
func (Driver) Parts(object *driver.Object, _ []cluster.Ref) []cluster.Ref {
	name := driver.Field[string](object.Object, "spec", "userConfig", "configMap", "name")
	return []cluster.Ref{driver.SiblingRef(object, configMapKind, name)}
}

// ControllerFields returns the chart's version and catalog where the hub's webhook sets them from the release.
func (Driver) ControllerFields(live *driver.Object) []cluster.Path {
	// An App that was adopted from Git has none of Slipway's marks to tell by.
	managed := live.GetAnnotations()[releaseAnnotation] != "" || live.GetLabels()[cluster.OrgLabel] == ""
	byWebhook := slices.Contains(webhookCatalogs, driver.Field[string](live.Object, "spec", "catalog"))
	if managed && byWebhook && strings.HasPrefix(driver.Field[string](live.Object, "spec", "name"), clusterPrefix) {
		return []cluster.Path{"spec.version", "spec.catalog"}
	}
	return nil
}

// ConfigFields returns the ways to give an App more values. The hub fills in spec.config, so that is not among them.
func (Driver) ConfigFields(live *driver.Object) []cluster.Path {
	switch driver.KindOf(live) {
	case appKind:
		return driver.ChildPaths("spec", extraConfigsKey, "userConfig")
	case configMapKind:
		return []cluster.Path{"data"}
	}
	return nil
}
