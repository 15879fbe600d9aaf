package hive

import (
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// Import finds the deployments and pools in a hub's values file, or among manifests.
func (Driver) Import(t cluster.Template, documents []*values.Document) ([]driver.Imported, cluster.Problems) {
	own, err := shapeOf(t)
	if err != nil || len(documents) == 0 {
		return nil, nil
	}
	manifests := driver.Manifests(documents)
	if len(manifests) == 0 {
		return importHubValues(own, documents[0])
	}

	var found []driver.Imported
	used := map[*driver.Manifest]bool{}
	for _, m := range manifests {
		if i := slices.IndexFunc(shapes, func(s *shape) bool { return s.kind == driver.KindOf(m.Object) }); i >= 0 {
			p := paste{ValuesBuilder: driver.NewValuesBuilder(), template: t, shape: shapes[i], main: m, all: manifests}
			found = append(found, forShape(own, shapes[i], p.read()))
			for _, part := range p.parts {
				used[part] = true
			}
		}
	}
	if len(found) == 0 {
		return nil, nil
	}
	var skipped cluster.Problems
	for _, m := range manifests {
		if !used[m] {
			skipped = append(skipped, m.Skipped())
		}
	}
	return found, skipped
}

// forShape sends a pool that was pasted into a template for deployments, or the reverse, to the right one.
func forShape(own, needed *shape, imported driver.Imported) driver.Imported {
	if needed != own {
		imported.Spec.Template = needed.template
	}
	return imported
}
