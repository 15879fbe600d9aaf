package hive

import (
	"reflect"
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
			used = append(used, p.parts...)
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

var (
	setByControllers = []cluster.Path{
		"spec.installed", "spec.clusterMetadata", "spec.namespace", "spec.managedClusterClientConfigs", "spec.leaseDurationSeconds",
	}
	setByCredential = []cluster.Path{
		"spec.secretStoreRef", "spec.pullSecretRef", "spec.platform.*.credentialsSecretRef", "spec.provisioning.sshPrivateKeySecretRef",
	}
)

// leftOut renders what was read, and lists every pasted field that does not come back.
func (p *importer) leftOut() (notices cluster.Problems) {
	e := newEntry(p.mode, driver.Input{Env: driver.Env{Org: p.group}, Spec: p.spec, Merged: p.Data(nil), Options: p.options, Offline: true})
	e.setName(p.main.GetName())
	if e.cloud != nil {
		for _, object := range e.objects() {
			if m := p.part(driver.KindOf(object.Object), object.GetName()); m != nil {
				takeEqual(m, object.Object.Object)
			}
		}
		if p.config != nil {
			takeEqual(p.config, e.installConfig())
			notices = p.config.LeftOut()
		}
	}
	for _, m := range p.parts {
		if p.spec.Credential != "" {
			m.MarkUsed(setByCredential...)
		}
		notices = slices.Concat(notices, m.LeftOut(setByControllers...))
	}
	return notices
}

func takeEqual(m *driver.Manifest, rendered map[string]any) {
	for path, want := range values.Walk(rendered) {
		if got, _ := values.Get(m.Object.Object, path); reflect.DeepEqual(got, want) {
			m.MarkUsed(path)
		}
	}
}
