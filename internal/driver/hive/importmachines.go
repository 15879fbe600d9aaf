package hive

import (
	"maps"
	"reflect"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// readNodes prefers the MachinePool to the install config, which a cluster outgrows.
func (p *importer) readNodes(c *cloud) {
	if p.config != nil {
		p.readInstallerPool(c, controlPlaneRole, "controlPlane")
		p.readInstallerPool(c, workersRole, cluster.Path("compute").Index(p.workersIndex()))
	}
	if p.mode == pool {
		return
	}
	if m := p.part(machinePoolKind, p.main.GetName()+"-"+workerPool); m != nil {
		p.readMachinePool(c, m)
	}
	for _, m := range driver.OfKind(p.all, machinePoolKind) {
		isOwn := m.Document.Scalar("spec.clusterDeploymentRef.name") == p.main.GetName() && m.MayBeIn(p.main.GetNamespace())
		if isOwn && !slices.Contains(p.parts, m) {
			p.refused = append(p.refused, m)
			p.Problems = append(p.Problems, m.LostSetting("kind", "is left out: the values hold only the pool named %s", workerPool))
		}
	}
}

// workersIndex finds the workers among the install config's compute pools. With none, it is the index after the last.
func (p *importer) workersIndex() int {
	pools := driver.Items[map[string]any](p.config.Object.Object, "compute")
	for i, nodes := range pools {
		if nodes["name"] == workerPool || nodes["name"] == nil {
			return i
		}
	}
	return len(pools)
}

func (p *importer) readInstallerPool(c *cloud, role string, at cluster.Path) {
	p.Copy(cluster.Path(role).Key("count"), p.config, at.Key("replicas"))
	for _, key := range slices.Sorted(maps.Keys(nodeDefaults)) {
		p.copyUnlessUsual(cluster.Path(role).Key(key), p.config, at.Key(key), nodeDefaults[key])
	}
	if e := p.entrySoFar(); e.cloud == c {
		p.copyUnlessUsual(e.machinesPath(role), p.config, at.Key("platform").Key(c.key), map[string]any{"type": e.defaultType(role)})
	}
}

func (p *importer) readMachinePool(c *cloud, m *driver.Manifest) {
	p.Copy("workers.count", m, "spec.replicas")
	const least, most cluster.Path = "spec.autoscaling.minReplicas", "spec.autoscaling.maxReplicas"
	if minimum := driver.CountAt(m.Object.Object, least, 0); minimum > driver.CountAt(m.Object.Object, most, minimum) {
		p.Problems = append(p.Problems, m.Problem(cluster.Blocker, least, "has a minReplicas above its maxReplicas, which Hive refuses"))
	}
	e := p.entrySoFar()
	if e.cloud != c {
		return
	}
	if pasted := driver.Field[map[string]any](m.Object.Object, "spec", "platform", c.key); pasted != nil {
		if omitted := e.omittedFrom(pasted); len(omitted) > 0 {
			p.options[omitsOption] = omitted
		}
	}
	implied, _ := p.entrySoFar().machinePoolPlatform()
	p.copyUnlessUsual(e.machinesPath(workersRole), m, cluster.Path("spec.platform").Key(c.key), implied)
}

// copyUnlessUsual copies the parts of a field that differ from what would be rendered anyway, or that a template's default would replace.
func (p *importer) copyUnlessUsual(to cluster.Path, m *driver.Manifest, field cluster.Path, usual any) {
	pasted, _ := values.Get(m.Object.Object, field)
	usualFields, byKey := usual.(map[string]any)
	switch {
	case pasted == nil, pasted == "":
	case byKey:
		for _, key := range m.Document.Keys(field) {
			p.copyUnlessUsual(to.Key(key), m, field.Key(key), usualFields[key])
		}
	case !reflect.DeepEqual(pasted, usual) || p.hasDefault(to):
		p.Copy(to, m, field)
	}
}

// readInstallSettings keeps the rest of the install config, such as publish, fips and the networks.
func (p *importer) readInstallSettings() {
	if p.config == nil {
		return
	}
	usual := map[string]any{"networking": defaultNetworking()}
	for _, key := range p.config.Document.Keys("") {
		if slices.Contains(installSettings, key) {
			p.copyUnlessUsual(installSettingsPath.Key(key), p.config, cluster.Path(key), usual[key])
		}
	}
}
