package giantswarm

import (
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// Adjust refuses to put a cluster on a release that the hub lacks. A cluster that is already on one keeps it, and its chart's version.
func (Driver) Adjust(in driver.Input, delivered, rendered []*driver.Object) (problems cluster.Problems) {
	c := chartOf(in.Template)
	app := driver.FirstOfKind(rendered, appKind)
	number := app.GetAnnotations()[releaseAnnotation]
	spec := driver.Field[map[string]any](app.Object, "spec")
	// A release's own chart does not pass through the hub's webhook.
	if number == "" || !c.isMissing(number, in.Hub) || strings.HasPrefix(driver.Field[string](spec, "name"), releasePrefix) {
		return nil
	}
	before := driver.FirstOfKind(delivered, appKind)
	if before == nil || before.GetAnnotations()[releaseAnnotation] != number {
		// The webhook that would refuse the App skips dry runs.
		problems.Add(releasePath, "the hub has no Release %s-%s, and cannot build the cluster without it%s",
			c.provider(), number, c.offeredHint())
		return problems
	}
	was := driver.Field[map[string]any](before.Object, "spec")
	if was["name"] == spec["name"] && was["catalog"] == spec["catalog"] {
		spec["version"] = driver.Field[string](was, "version")
		return nil
	}
	_, problems = c.versionToWrite(nil)
	return problems
}
