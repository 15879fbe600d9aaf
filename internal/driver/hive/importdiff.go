package hive

import (
	"reflect"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

var (
	setByControllers = []cluster.Path{
		"spec.installed", "spec.clusterMetadata", "spec.namespace", "spec.managedClusterClientConfigs", "spec.leaseDurationSeconds",
	}
	setByCredential = []cluster.Path{
		"spec.secretStoreRef", "spec.pullSecretRef", "spec.platform.*.credentialsSecretRef", "spec.provisioning.sshPrivateKeySecretRef",
	}
)

// entrySoFar returns the cluster that the values read until now would give.
func (p *importer) entrySoFar() *entry {
	merged := p.Data(nil)
	if defaults, _ := values.Parse("", p.template.Defaults); defaults != nil {
		merged = values.Merge(defaults.Data(nil), merged)
	}
	e := newEntry(p.mode, driver.Input{
		Env: driver.Env{Org: p.group}, Template: p.template, Spec: p.spec, Merged: merged, Options: p.options, Offline: true,
	})
	e.setName(p.main.GetName())
	return e
}

// differences renders what was read, and lists every pasted field that does not come back, and each setting that is new.
func (p *importer) differences() (notices cluster.Problems) {
	if e := p.entrySoFar(); e.cloud != nil {
		for _, object := range e.objects() {
			kind := driver.KindOf(object.Object)
			m := p.part(kind, object.GetName())
			if m == nil {
				continue
			}
			takeEqual(m, object.Object.Object)
			if kind == machinePoolKind {
				notices = append(notices, machinePoolDifferences(e.cloud, m, object.Object.Object)...)
			}
		}
		if p.config != nil {
			notices = append(notices, p.installConfigDifferences(e)...)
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

// machinePoolDifferences also covers fields that were copied to the values and that a rendered MachinePool has no place for.
func machinePoolDifferences(c *cloud, m *driver.Manifest, rendered map[string]any) (notices cluster.Problems) {
	const platform cluster.Path = "spec.platform"
	for path, value := range values.LeavesWithin(platform, driver.OmitEmpty(m.Object.Object)) {
		if got, _ := values.Get(rendered, path); !reflect.DeepEqual(got, value) {
			m.MarkUsed(path)
			notices = append(notices, m.LostSetting(path, "loses %s: Slipway does not write it", path))
		}
	}
	// A MachinePool needs a type and a root disk. Any other addition changes the workers, so it needs consent.
	defaults := map[string]any{"spec": map[string]any{"platform": map[string]any{c.key: map[string]any{c.disk: c.diskDefaults}}}}
	isFilledIn := func(path cluster.Path, value any) bool {
		usual, _ := values.Get(defaults, path)
		return path == platform.Key(c.key).Key("type") || reflect.DeepEqual(usual, value)
	}
	isNew := func(path cluster.Path, value any) bool { return path.Within(platform) && !isFilledIn(path, value) }
	for _, gain := range additions(m, rendered, isNew) {
		gain.LostSetting = true
		notices = append(notices, gain)
	}
	return append(notices, additions(m, rendered, isFilledIn)...)
}

func (p *importer) installConfigDifferences(e *entry) (notices cluster.Problems) {
	// A field that was copied may since have been overridden, so nothing counts as used yet.
	pasted := &driver.Manifest{Object: p.config.Object, Document: p.config.Document}
	pasted.MarkUsed("kind", "controlPlane.name") // The installer names the control plane itself.
	rendered := p.withWorkersAsPasted(e.installConfig())
	takeEqual(pasted, rendered)
	for path, was := range values.Walk(driver.OmitEmpty(pasted.Object.Object)) {
		if is, _ := values.Get(rendered, path); is != nil && is != "" && path != "controlPlane.name" && !reflect.DeepEqual(was, is) {
			pasted.MarkUsed(path)
			notices = append(notices, pasted.LostSetting(path, "gets another %s: %v", path, is))
		}
	}

	// But for its machine types, the install config of empty values only writes out the installer's defaults.
	bare := &entry{mode: e.mode, cloud: e.cloud}
	usual := p.withWorkersAsPasted(bare.installConfig())
	isNew := func(path cluster.Path, value any) bool {
		if path.WithinAny([]cluster.Path{"controlPlane.platform.*.type", "compute.*.platform.*.type"}) {
			return value != e.defaultMachines()["type"]
		}
		assumed, _ := values.Get(usual, path)
		return !path.WithinAny([]cluster.Path{"metadata", "baseDomain", "platform.*.region"}) && !reflect.DeepEqual(assumed, value)
	}
	return slices.Concat(notices, pasted.LeftOut(), additions(pasted, rendered, isNew))
}

// withWorkersAsPasted moves a rendered install config's workers to the index that the pasted ones have.
func (p *importer) withWorkersAsPasted(config map[string]any) map[string]any {
	config["compute"] = append(make([]any, p.workersIndex()), driver.Field[[]any](config, "compute")...)
	return config
}

// additions returns one notice of the rendered fields that a manifest lacks, and that a function picks.
func additions(m *driver.Manifest, rendered map[string]any, matters func(cluster.Path, any) bool) cluster.Problems {
	var added []string
	for path, value := range values.Walk(rendered) {
		if was, _ := values.Get(m.Object.Object, path); was == nil && value != nil && matters(path, value) {
			added = append(added, string(path)+": "+strings.TrimSpace(values.Marshal(value)))
		}
	}
	if len(added) == 0 {
		return nil
	}
	return cluster.Problems{m.Problem(cluster.Notice, "kind", "gains %s", strings.Join(added, ", "))}
}
