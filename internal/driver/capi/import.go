package capi

import (
	"cmp"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
	"slipway.dev/slipway/internal/values"
)

const topologyField cluster.Path = "spec.topology"

var setByControllers = []cluster.Path{
	"spec.controlPlaneRef", "spec.infrastructureRef",
	cluster.Path("metadata.labels").Key(clusterapi.NameLabel), cluster.Path("metadata.labels").Key(ownedLabel),
}

const ownedLabel = "topology." + clusterapi.Group + "/owned"

// Import reads Clusters of either version.
func (Driver) Import(t cluster.Template, documents []*values.Document) ([]driver.ImportedCluster, cluster.Problems) {
	return driver.ImportEach(t, documents, importCluster, clusterapi.Cluster)
}

func importCluster(t cluster.Template, m *driver.Manifest) driver.ImportedCluster {
	imported := driver.ImportedCluster{Spec: cluster.Spec{
		Org:    m.Org(),
		Name:   m.GetName(),
		Labels: m.TakeLabels("metadata.labels", clusterapi.NameLabel, ownedLabel),
	}}
	if !m.Document.Has(topologyField) {
		const message = "has no spec.topology: only a cluster that is made from a ClusterClass can be imported"
		imported.Problems = cluster.Problems{m.Problem(cluster.Blocker, "spec", message)}
		return imported
	}
	imported.Upstream = cluster.TemplateSource{
		Name:      cmp.Or(m.TakeText("spec.topology.classRef.name"), m.TakeText("spec.topology.class")),
		Namespace: cmp.Or(m.TakeText("spec.topology.classRef.namespace"), m.TakeText("spec.topology.classNamespace")),
	}

	builder := driver.NewValuesBuilder()
	for _, key := range []cluster.Path{"version", "controlPlane", "workers"} {
		builder.Copy(key, m, topologyField.Key(string(key)))
	}
	problems := importVariables(builder, m)
	builder.Copy("clusterNetwork", m, "spec.clusterNetwork")
	problems = append(problems, cancelDefaults(builder, t, m)...)

	imported.Spec.Values = builder.Text()
	imported.Locate = builder.Locate
	imported.Problems = slices.Concat(problems, builder.Problems, m.LeftOut(setByControllers...))
	return imported
}

func importVariables(builder *driver.ValuesBuilder, m *driver.Manifest) cluster.Problems {
	list := topologyField.Key("variables")
	switch variables, _ := values.Get(m.Object.Object, list); variables.(type) {
	case nil, []any:
	default:
		m.MarkUsed(list)
		return cluster.Problems{m.Problem(cluster.Blocker, list, "must have a list of names and values in %s", list)}
	}

	var problems cluster.Problems
	seen := map[string]bool{}
	for i := range driver.Field[[]any](m.Object.Object, "spec", "topology", "variables") {
		entry := list.Index(i)
		name := m.TakeText(entry.Key("name"))
		switch {
		case name == "" || !m.Document.Has(entry.Key("value")):
			problems = append(problems, m.Problem(cluster.Blocker, entry, "needs a name and a value in %s", entry))
			m.MarkUsed(entry)
		case seen[name]:
			problems = append(problems, m.Problem(cluster.Blocker, entry, "sets the variable %s twice", name))
			m.MarkUsed(entry)
		default:
			builder.Copy(cluster.Path("variables").Key(name), m, entry.Key("value"))
		}
		seen[name] = true
	}
	return problems
}

// cancelDefaults writes a null for each of the template's defaults that the Cluster does without. Otherwise a cluster with only
// pools would gain the default workers. The version and the variables may be required, so those are named instead.
func cancelDefaults(builder *driver.ValuesBuilder, t cluster.Template, m *driver.Manifest) (problems cluster.Problems) {
	defaults, _ := values.Parse("", t.Defaults)
	if defaults == nil {
		return nil
	}
	for _, section := range []cluster.Path{"controlPlane", "workers", "clusterNetwork"} {
		for _, path := range missingDefaults(builder, defaults, section) {
			if err := builder.Set(path, nil); err != nil {
				problems = append(problems, m.Problem(cluster.Blocker, topologyField, "cannot be imported: %v", err))
			}
		}
	}
	gained := missingDefaults(builder, defaults, "variables")
	if defaults.Has("version") && !builder.Has("version") {
		gained = append(gained, "version")
	}
	for _, path := range gained {
		problems = append(problems, m.LostSetting(topologyField, "gains %s from the template's defaults", path))
	}
	return problems
}

// missingDefaults returns the topmost keys below a path that the defaults have and the import lacks.
func missingDefaults(builder *driver.ValuesBuilder, defaults *values.Document, at cluster.Path) (missing []cluster.Path) {
	for _, key := range defaults.Keys(at) {
		if path := at.Key(key); builder.Has(path) {
			missing = append(missing, missingDefaults(builder, defaults, path)...)
		} else {
			missing = append(missing, path)
		}
	}
	return missing
}
