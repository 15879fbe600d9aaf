package hive

import (
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// Import finds the deployments and pools in a hub's values file, or among manifests.
func (Driver) Import(t cluster.Template, documents []*values.Document) ([]driver.ImportedCluster, cluster.Problems) {
	own, err := modeOf(t)
	if err != nil {
		return nil, nil // Render reports faulty settings.
	}
	if len(documents) == 0 {
		return nil, nil
	}
	manifests := driver.Manifests(documents)
	if len(manifests) == 0 {
		return importHubValues(own, documents[0])
	}

	var found []driver.ImportedCluster
	var used []*driver.Manifest
	for _, m := range manifests {
		if i := slices.IndexFunc(modes, func(s *mode) bool { return s.kind == driver.KindOf(m.Object) }); i >= 0 {
			p := importer{ValuesBuilder: driver.NewValuesBuilder(), template: t, mode: modes[i], main: m, all: manifests}
			found = append(found, withTemplateFor(own, modes[i], p.read()))
			used = slices.Concat(used, p.parts, p.refused)
		}
	}
	if len(found) == 0 {
		return nil, nil
	}
	return found, driver.SkippedNotices(manifests, used)
}

// withTemplateFor names the right built-in template if a pool was pasted into a template for deployments, or the reverse.
func withTemplateFor(own, needed *mode, imported driver.ImportedCluster) driver.ImportedCluster {
	if needed != own {
		imported.Spec.Template = needed.template
	}
	return imported
}
