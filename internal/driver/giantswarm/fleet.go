package giantswarm

import (
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// Recognise takes the Apps of cluster charts.
func (Driver) Recognise(object *driver.Object) driver.Recognition {
	return driver.OwnClusterIf(driver.KindOf(object) == appKind && slices.Contains(providers, providerOf(driver.Field[string](object.Object, "spec", "name"))))
}

// Parts returns the ConfigMap of an App's own values.
func (Driver) Parts(object *driver.Object, _ []cluster.Ref) []cluster.Ref {
	return []cluster.Ref{driver.Beside(object, configMapKind, driver.Field[string](object.Object, "spec", "userConfig", "configMap", "name"))}
}
