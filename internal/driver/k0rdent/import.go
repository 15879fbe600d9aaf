package k0rdent

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// formerGroup is from when k0rdent was called HMC.
const formerGroup = "hmc.mirantis.com"

const configField cluster.Path = "spec.config"

var importedKinds = []driver.GroupKind{
	deploymentKind, {Group: formerGroup, Kind: "ClusterDeployment"}, {Group: formerGroup, Kind: "ManagedCluster"},
}

// Import reads ClusterDeployments, and the ManagedClusters that came before them.
func (Driver) Import(t cluster.Template, documents []*values.Document) ([]driver.ImportedCluster, cluster.Problems) {
	return driver.ImportEach(t, documents, importDeployment, importedKinds...)
}

func importDeployment(t cluster.Template, m *driver.Manifest) driver.ImportedCluster {
	imported := driver.ImportedCluster{Spec: cluster.Spec{
		Org:        m.Org(),
		Name:       m.GetName(),
		Credential: m.TakeText("spec.credential"),
		Labels:     m.TakeLabels("metadata.labels", group+"/component", "kustomize.toolkit.fluxcd.io/"),
	}}
	upstream, mismatch := importUpstream(t, m)
	config, configProblems := importConfig(m, imported.Spec.Labels)
	options, optionProblems := importOptions(m)
	imported.Upstream = upstream
	imported.Spec.Values = config.Text()
	imported.Locate = config.Locate
	imported.Spec.Options = options
	leftOut := m.LeftOut(cluster.Path("metadata.labels").Key(group + "/component"))
	imported.Problems = slices.Concat(mismatch, configProblems, optionProblems, gainedLabels(m, imported.Spec.Labels), leftOut)
	return imported
}

// importUpstream reads the name of the ClusterTemplate. If the template is named after a chart alone, any version of that chart
// matches it.
func importUpstream(t cluster.Template, m *driver.Manifest) (cluster.TemplateSource, cluster.Problems) {
	const field cluster.Path = "spec.template"
	named := m.TakeText(field)
	if named == t.Upstream.Name || chartOf(named) != t.Upstream.Name {
		return cluster.TemplateSource{Name: named}, nil
	}
	return cluster.TemplateSource{Name: t.Upstream.Name}, cluster.Problems{{
		In: cluster.InTemplate, Source: m.Document.Source(), Line: m.Document.Line(field), Severity: cluster.Warning,
		Message: fmt.Sprintf("the input was written for %s, and this template is %s", named, t.Upstream.Name), LostSetting: true,
	}}
}

// importConfig returns spec.config as it was written, less the clusterLabels that Render adds.
func importConfig(m *driver.Manifest, labels map[string]string) (*values.Document, cluster.Problems) {
	m.MarkUsed(configField)
	none := driver.NewValuesBuilder().Document.Relocated(func(cluster.Path) (string, int) { return m.Document.Locate(configField) })
	switch config := driver.Field[any](m.Object.Object, "spec", "config"); {
	case len(m.Document.Keys(configField)) > 0:
	case len(driver.OmitEmpty(map[string]any{"config": config})) == 0:
		return none, nil
	default:
		return none, cluster.Problems{m.Problem(cluster.Blocker, configField, "must have a map of the chart's values in %s", configField)}
	}
	config := m.Document.Subtree(configField)
	for _, key := range config.Keys(clusterLabels) {
		path := cluster.Path(clusterLabels).Key(key)
		if value, repeated := labels[key]; !strings.HasPrefix(key, cluster.MarkPrefix) && (!repeated || value != config.Scalar(path)) {
			continue
		}
		err := config.ExpandAliases(path)
		if err == nil {
			err = config.Prune(path)
		}
		if err != nil {
			return none, cluster.Problems{m.Problem(cluster.Blocker, configField, "has clusterLabels that cannot be imported: %v", err)}
		}
	}
	return config, nil
}

// gainedLabels names the deployment's labels that did not reach its Cluster, and now will. Add-ons are selected by them.
// k0rdent passes them on only where config has no clusterLabels, and Slipway always does.
func gainedLabels(m *driver.Manifest, labels map[string]string) (notices cluster.Problems) {
	field := configField.Key(clusterLabels)
	if !m.Document.Has(field) {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if at := field.Key(key); !m.Document.Has(at) || m.Document.Scalar(at) != labels[key] {
			notices = append(notices, m.LostSetting(field, "passes its label %s on to the Cluster, in %s", key, field))
		}
	}
	return notices
}

func importOptions(m *driver.Manifest) (string, cluster.Problems) {
	options := driver.NewValuesBuilder()
	if m.Document.Has("spec.serviceSpec.services") {
		options.Copy(servicesOption, m, "spec.serviceSpec.services")
	} else {
		options.Copy(servicesOption, m, "spec.services") // HMC's place for them.
	}
	for _, key := range specOptions {
		options.Copy(cluster.Path(key), m, cluster.Path("spec").Key(key))
	}
	m.MarkUsed("spec.dryRun")
	if driver.Field[bool](m.Object.Object, "spec", "dryRun") {
		warning := m.Problem(cluster.Warning, "spec.dryRun", "loses spec.dryRun: once approved, this request builds a cluster")
		warning.LostSetting = true
		options.Problems = append(options.Problems, warning)
	}
	return options.Text(), options.Problems
}
