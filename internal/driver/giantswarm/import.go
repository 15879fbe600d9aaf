package giantswarm

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// providers are the known suffixes of cluster charts. They tell cluster-aws from a chart such as cluster-autoscaler.
var providers = []string{"aws", "azure", "aks", "eks", "vsphere", "cloud-director", "proxmox"}

// hubLabels are the prefixes of labels that operators and GitOps engines put on Apps.
var hubLabels = []string{
	"giantswarm.io/", "app-operator.giantswarm.io/", "application.giantswarm.io/", "release.giantswarm.io/", "policy.giantswarm.io/",
	"app.kubernetes.io/", "kustomize.toolkit.fluxcd.io/",
}

// configFields are where an App names the ConfigMaps of its values, the weaker first.
var configFields = []cluster.Path{"spec.config.configMap", "spec.userConfig.configMap"}

// Import reads cluster Apps of either shape with their ConfigMaps or, where there is no App, ConfigMaps of values.
func (Driver) Import(t cluster.Template, documents []*values.Document) ([]driver.ImportedCluster, cluster.Problems) {
	p := &importer{chart: chartOf(t), manifests: driver.Manifests(documents)}
	apps := driver.OfKind(p.manifests, appKind)
	var found []driver.ImportedCluster
	for _, app := range apps {
		name := app.Document.Scalar("spec.name")
		if provider := providerOf(name); provider == p.chart.provider() || slices.Contains(providers, provider) {
			found = append(found, p.importApp(app))
		} else if name == "" {
			p.refuse(app, "kind", "names no chart, so it is only a patch for another App: paste what `kustomize build` makes of the two")
		}
	}
	for _, configMap := range driver.OfKind(p.manifests, configMapKind) {
		if len(apps) == 0 && slices.Equal(configMap.Document.Keys("data"), []string{valuesKey}) {
			found = append(found, p.importConfigMap(configMap))
		}
	}
	if len(found) == 0 || p.problems.HasBlocker() {
		return nil, p.problems
	}
	return found, append(p.problems, driver.SkippedNotices(p.manifests, p.used)...)
}

// importer holds the pasted manifests, and what has been read from them so far.
type importer struct {
	chart           chart
	manifests, used []*driver.Manifest
	// problems stop the whole import.
	problems cluster.Problems
}

func (p *importer) refuse(m *driver.Manifest, field cluster.Path, format string, args ...any) {
	p.problems = append(p.problems, m.Problem(cluster.Blocker, field, format, args...))
}

func orgOf(m *driver.Manifest) string {
	return cmp.Or(m.Org(), strings.TrimPrefix(m.TakeText("metadata.namespace"), namespacePrefix))
}

func (p *importer) importConfigMap(configMap *driver.Manifest) driver.ImportedCluster {
	imported := driver.ImportedCluster{Spec: cluster.Spec{Org: orgOf(configMap), Name: configMap.TakeText(labelField(clusterLabel))}}
	if document := p.valuesIn(configMap); document != nil {
		imported.Spec.Values = document.Text()
		imported.Locate = document.Locate
		imported.Problems = leftOut(configMap, document)
	}
	return imported
}

func (p *importer) importApp(app *driver.Manifest) driver.ImportedCluster {
	p.used = append(p.used, app)
	document, configMaps := p.valuesOf(app)
	if document == nil {
		return driver.ImportedCluster{}
	}
	imported := driver.ImportedCluster{Spec: cluster.Spec{
		Org: orgOf(app), Name: app.GetName(), Labels: app.TakeLabels("metadata.labels", hubLabels...),
		Credential: app.TakeText("spec.userConfig.secret.name"),
	}}
	app.MarkUsed(cluster.Path("metadata.annotations").Key(releaseAnnotation))
	if driver.Field[bool](app.Object.Object, "spec", "kubeConfig", "inCluster") {
		app.MarkUsed("spec.kubeConfig.inCluster")
	}
	if namespace := app.TakeText("spec.namespace"); namespace != app.GetNamespace() {
		imported.Problems = append(imported.Problems, app.LostSetting("spec.namespace",
			"installs into %q rather than its own namespace, which a hub refuses: the org's is used", namespace))
	}
	imported.Problems = append(imported.Problems, p.changedSettings(app, document, imported.Spec.Labels, len(configMaps))...)
	chartErr := p.importChart(app, document, &imported)
	labelsErr := dropRequestLabels(app, document, imported.Spec.Labels)
	optionsErr := importOptions(app, &imported)
	if err := errors.Join(chartErr, labelsErr, optionsErr); err != nil {
		p.refuse(app, "spec", "cannot be imported: %v", err)
	}
	imported.Spec.Values = document.Text()
	imported.Locate = document.Locate
	for _, m := range append(configMaps, app) {
		imported.Problems = append(imported.Problems, leftOut(m, document)...)
	}
	return imported
}

// importChart puts the release of either shape in the same place, and reports what the template decides instead.
func (p *importer) importChart(app *driver.Manifest, document *values.Document, imported *driver.ImportedCluster) error {
	name := app.TakeText("spec.name")
	version := app.Document.Scalar("spec.version")
	app.MarkUsed("spec.version")
	note := func(field cluster.Path, format string, args ...any) {
		imported.Problems = append(imported.Problems, app.LostSetting(field, format, args...))
	}
	catalog := app.TakeText("spec.catalog")
	if catalog != p.chart.Catalog {
		note("spec.catalog", "loses the catalog %q: the template's is %q", catalog, p.chart.Catalog)
	}
	imported.Upstream.Name = clusterPrefix + providerOf(name)
	switch {
	case version == "":
	case strings.HasPrefix(name, releasePrefix):
		if release := driver.ParseVersion(version); release != nil && release.Major() < firstReleaseChart && !p.chart.isRelease() {
			note("spec.name", "changes spec.name from %s to %s, which the template installs for this release", name, p.chart.Chart)
		}
		return errors.Join(document.ExpandAliases(releasePath), document.Set(releasePath, version))
	case p.chart.TakesRelease && document.Has(releasePath) && slices.Contains(webhookCatalogs, catalog):
		// The hub's webhook wrote this version, and will write it again.
		imported.Upstream.Version = version
	case p.chart.TakesRelease && app.Org() == "":
		note("spec.version", "loses the chart version %s: the release decides it", version)
		imported.Upstream.Version = version
	default:
		imported.Upstream.Version = version
		if !p.chart.TakesRelease && version != p.chart.Version {
			note("spec.version", "loses the chart version %s: the template decides it", version)
		}
	}
	return nil
}

// dropRequestLabels undoes what Render adds to the values, so that a label is kept in one place.
func dropRequestLabels(app *driver.Manifest, document *values.Document, labels map[string]string) (err error) {
	for key, value := range labels {
		if path := labelsPath.Key(key); app.Org() != "" && document.Has(path) && document.Scalar(path) == value {
			err = errors.Join(err, document.Prune(path))
		}
	}
	return err
}

// importOptions takes the extra configs. Those beside the App move with it to the org's namespace.
func importOptions(app *driver.Manifest, imported *driver.ImportedCluster) (err error) {
	options := driver.NewValuesBuilder()
	field := cluster.Path("spec").Key(extraConfigsKey)
	if !app.Document.Has(field.Index(0)) {
		return nil
	}
	options.Copy(extraConfigsKey, app, field)
	for i := 0; app.Document.Has(field.Index(i)); i++ {
		namespace := cluster.Path(extraConfigsKey).Index(i).Key("namespace")
		if options.Has(namespace) && options.Scalar(namespace) == app.GetNamespace() {
			err = errors.Join(err, options.Delete(namespace))
		}
	}
	imported.Spec.Options = options.Text()
	imported.Problems = append(imported.Problems, options.Problems...)
	return err
}

func labelField(key string) cluster.Path { return cluster.Path("metadata.labels").Key(key) }

// leftOut lists what an App or a ConfigMap loses. A label that the values bring back is not lost.
func leftOut(m *driver.Manifest, document *values.Document) cluster.Problems {
	if values.ReadScalar(document.Scalar(preventDeletionPath), values.Boolean) == true {
		m.MarkUsed(labelField(preventDeletionLabel))
	}
	return m.LeftOut(labelField("app-operator.giantswarm.io/watching"), labelField("app.kubernetes.io/name"))
}
