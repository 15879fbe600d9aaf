package hive

import (
	"reflect"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

var (
	setByControllers = []cluster.Path{"spec.installed", "spec.clusterMetadata", "spec.namespace", "spec.managedClusterClientConfigs", "spec.leaseDurationSeconds"}
	setByCredential  = []cluster.Path{"spec.secretStoreRef", "spec.pullSecretRef", "spec.platform.*.credentialsSecretRef", "spec.provisioning.sshPrivateKeySecretRef"}
)

// leftOut renders what was read, and lists every pasted field that does not come back.
func (p *paste) leftOut() (notices cluster.Problems) {
	e := newEntry(p.shape, driver.Input{Env: driver.Env{Org: p.group}, Spec: p.spec, Merged: p.Data(nil), Options: p.options, Offline: true})
	e.call(p.main.GetName())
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
			m.Take(setByCredential...)
		}
		notices = slices.Concat(notices, m.LeftOut(setByControllers...))
	}
	return notices
}

func takeEqual(m *driver.Manifest, rendered map[string]any) {
	for path, want := range values.Walk(rendered) {
		if got, _ := values.Get(m.Object.Object, path); reflect.DeepEqual(got, want) {
			m.Take(path)
		}
	}
}
