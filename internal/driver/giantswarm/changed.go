package giantswarm

import (
	"maps"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// configPriority is where an App's spec.config lies among its extra configs.
const configPriority = 50

// changedSettings names what Render will write otherwise than a pasted App has it. configMaps counts those that were imported with it.
func (p *importer) changedSettings(
	app *driver.Manifest, document *values.Document, labels map[string]string, configMaps int,
) (changed cluster.Problems) {
	note := func(field cluster.Path, format string, args ...any) {
		changed = append(changed, app.LostSetting(field, format, args...))
	}
	if version := app.TakeText(labelField(operatorLabel)); version != "" && version != hubOperator {
		note(labelField(operatorLabel), "changes the label %s to %s, which hands it to the hub's own operator", operatorLabel, hubOperator)
	}
	const secretNamespace = "spec.userConfig.secret.namespace"
	if namespace := app.TakeText(secretNamespace); !app.MayBeIn(namespace) {
		note(secretNamespace, "loses %s: the Secret is read from the org's namespace", secretNamespace)
	}
	const valuesName = "spec.userConfig.configMap.name"
	if name := app.Document.Scalar(valuesName); name != "" && name != app.GetName()+valuesSuffix {
		note(valuesName, "changes %s from %s to %s", valuesName, name, app.GetName()+valuesSuffix)
	}
	if configMaps == len(configFields) || configMaps > 0 && app.Document.Scalar(valuesName) == "" {
		note("spec.config", "loses spec.config.configMap: its values move to spec.userConfig")
		for i, config := range driver.Items[map[string]any](app.Object.Object, "spec", extraConfigsKey) {
			priority := driver.CountAt(config, "priority", 0)
			if priority > configPriority && priority <= userPriority && config["kind"] != "secret" {
				at := cluster.Path("spec").Key(extraConfigsKey).Index(i)
				note(at, "changes the order of its values: %s no longer wins over those of spec.config", at)
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if p.chart.TakesLabels && !document.Has(labelsPath.Key(key)) {
			note(labelField(key), "passes its label %s on to the Cluster, in %s", key, labelsPath)
		}
	}
	return changed
}
