package rosa

import (
	"cmp"
	"reflect"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
	"slipway.dev/slipway/internal/values"
)

const (
	specField        cluster.Path = "spec"
	annotationsField cluster.Path = "metadata.annotations"
	replicasField    cluster.Path = "spec.replicas"
)

// setByControllers are the fields that a running cluster gains.
var setByControllers = []cluster.Path{
	"spec.controlPlaneEndpoint", "spec.providerIDList",
	cluster.Path("metadata.labels").Key(clusterapi.NameLabel), annotationsField.Key(clusterapi.ManagedBy),
	annotationsField.Key(clusterapi.ControlPlaneGroup + "/rosacontrolplane-last-applied-external-auth-provider"),
}

// Import reads each ROSAControlPlane, and the objects that belong to it.
func (Driver) Import(_ cluster.Template, documents []*values.Document) ([]driver.ImportedCluster, cluster.Problems) {
	manifests := driver.Manifests(documents)
	var found []driver.ImportedCluster
	var used []*driver.Manifest
	for _, m := range driver.OfKind(manifests, controlPlaneKind) {
		i := &importer{manifests: manifests, controlPlane: m, values: driver.NewValuesBuilder(), options: driver.NewValuesBuilder()}
		found = append(found, i.run())
		used = slices.Concat(used, i.own, i.supportingObjects())
	}
	if len(found) > 0 {
		return found, driver.SkippedNotices(manifests, used)
	}
	var problems cluster.Problems
	for _, m := range manifests {
		if slices.Contains([]driver.GroupKind{infrastructureKind, poolKind, networkKind, roleConfigKind}, driver.KindOf(m.Object)) {
			const message = "is only a part of a cluster: add the ROSAControlPlane that it belongs to"
			problems = append(problems, m.Problem(cluster.Blocker, "kind", message))
		}
	}
	return nil, problems
}

// importer reads one cluster out of pasted manifests.
type importer struct {
	manifests []*driver.Manifest
	// own are those of the manifests that this cluster was read from.
	own             []*driver.Manifest
	controlPlane    *driver.Manifest
	values, options *driver.ValuesBuilder
	spec            cluster.Spec
	problems        cluster.Problems
}

func (i *importer) run() driver.ImportedCluster {
	i.own = append(i.own, i.controlPlane)
	i.spec.Org = i.controlPlane.Org()
	i.spec.Credential = i.controlPlane.TakeText(annotationsField.Key(driver.CredentialAnnotation))
	i.copySpec(i.values, "", i.controlPlane, "controlPlaneEndpoint")
	i.importCluster()
	i.importNaming()
	for _, f := range prerequisites {
		i.importPrerequisite(f)
	}
	i.importPools()
	i.spec.Values = i.values.Text()
	i.spec.Options = i.options.Text()
	problems := slices.Concat(i.problems, i.values.Problems, i.options.Problems)
	for _, m := range i.own {
		problems = append(problems, m.LeftOut(setByControllers...)...)
	}
	return driver.ImportedCluster{Spec: i.spec, Locate: i.values.Locate, Problems: problems}
}

// all returns the manifests of a kind in the control plane's namespace.
func (i *importer) all(kind driver.GroupKind) []*driver.Manifest {
	return slices.DeleteFunc(driver.OfKind(i.manifests, kind), func(m *driver.Manifest) bool {
		return !m.MayBeIn(i.controlPlane.GetNamespace())
	})
}

// take finds the first manifest of a kind that has a text at a path, and counts it as part of this cluster. It may return nil.
func (i *importer) take(kind driver.GroupKind, path cluster.Path, text string) *driver.Manifest {
	for _, m := range i.all(kind) {
		if text != "" && m.Document.Scalar(path) == text {
			i.own = append(i.own, m)
			return m
		}
	}
	return nil
}

func (i *importer) copySpec(into *driver.ValuesBuilder, to cluster.Path, m *driver.Manifest, except ...string) {
	for _, key := range m.Document.Keys(specField) {
		if !slices.Contains(except, key) {
			into.Copy(to.Key(key), m, specField.Key(key))
		}
	}
}

func (i *importer) importCluster() {
	main := i.take(clusterapi.Cluster, "spec.controlPlaneRef.name", i.controlPlane.GetName())
	if main == nil {
		i.spec.Name = cmp.Or(i.controlPlane.GetLabels()[clusterapi.NameLabel], i.values.Scalar("rosaClusterName"))
		return
	}
	i.spec.Name = main.GetName()
	i.spec.Labels = main.TakeLabels("metadata.labels", clusterapi.NameLabel)
	main.MarkUsed("spec.controlPlaneRef", "spec.infrastructureRef")
	i.noteNewName(i.controlPlane, controlPlaneName(i.spec.Name))
	infrastructure := i.take(infrastructureKind, "metadata.name", main.Document.Scalar("spec.infrastructureRef.name"))
	if infrastructure != nil {
		i.noteNewName(infrastructure, i.spec.Name)
	}
	if atRedHat := i.values.Scalar("rosaClusterName"); atRedHat != "" && atRedHat != i.spec.Name {
		i.problems = append(i.problems,
			i.controlPlane.LostSetting("spec.rosaClusterName", "loses spec.rosaClusterName: ROSA will know the cluster by the Cluster's name"))
	}
}

// noteNewName tells of an object that Render names differently. That changes nothing at ROSA.
func (i *importer) noteNewName(m *driver.Manifest, name string) {
	if m.GetName() != name {
		i.problems = append(i.problems, m.Problem(cluster.Notice, "metadata.name", "gets another metadata.name: %s", name))
	}
}

// importNaming turns derived ARNs back into the option that they came from.
func (i *importer) importNaming() {
	annotation := annotationsField.Key(namingAnnotation)
	n := parseNaming(i.controlPlane.Document.Scalar(annotation))
	if !n.complete() {
		return
	}
	i.controlPlane.MarkUsed(annotation)
	i.check(i.options.Set("roles", n.option()))
	i.prune(i.values, "", specOf(i.controlPlane.Object), n.arns(i.values.Scalar("region")))
}

// prune removes from the imported values or options the fields of a spec that Render would derive anyway.
func (i *importer) prune(from *driver.ValuesBuilder, at cluster.Path, spec, derived map[string]any) {
	for path, value := range values.Walk(derived) {
		if given, _ := values.Get(spec, path); reflect.DeepEqual(given, value) {
			i.check(from.Prune(at.Join(path.Segments()...)))
		}
	}
}

func (i *importer) check(err error) {
	if err != nil {
		i.problems = append(i.problems, i.controlPlane.Problem(cluster.Blocker, specField, "cannot be imported: %v", err))
	}
}

func (i *importer) importPrerequisite(f prerequisite) {
	reference := specField.Key(f.reference).Key("name")
	name := i.controlPlane.Document.Scalar(reference)
	m := i.take(f.kind, "metadata.name", name)
	if m == nil {
		if name != "" {
			missing := i.controlPlane.LostSetting(reference,
				"refers to the %s %s, which is not in the input: a new one is written, from the option %s", f.kind.Kind, name, f.option)
			missing.Severity = cluster.Warning
			i.problems = append(i.problems, missing)
		}
		return
	}
	own := specOf(m.Object)
	controlPlane := specOf(i.controlPlane.Object)
	i.copySpec(i.options, cluster.Path(f.option), m, f.inherited...)
	for _, field := range f.inherited {
		m.MarkUsed(specField.Key(field))
		if own[field] != nil && !reflect.DeepEqual(own[field], controlPlane[field]) {
			i.problems = append(i.problems, m.LostSetting(specField.Key(field), "loses spec.%s: it follows the control plane's", field))
		}
	}
	// A copy of one of Slipway's own clusters must get a stack and roles of its own.
	if m.Org() != "" {
		i.prune(i.options, cluster.Path(f.option), own, f.defaults(m.GetNamespace(), controlPlane, own))
	}
}

func (i *importer) importPools() {
	alone := len(i.all(controlPlaneKind)) == 1
	for _, m := range i.all(poolKind) {
		machinePool := i.machinePoolOf(m)
		owner := m.GetLabels()[clusterapi.NameLabel]
		if machinePool != nil {
			owner = machinePool.Document.Scalar("spec.clusterName")
		}
		if owner != i.spec.Name && (owner != "" || !alone) {
			continue
		}
		i.own = append(i.own, m)
		name := m.TakeText("spec.nodePoolName")
		at := cluster.Path(poolsField).Key(name)
		if name == "" || i.values.Has(at) {
			m.MarkUsed(specField)
			i.problems = append(i.problems, m.Problem(cluster.Blocker, "spec.nodePoolName", "needs a spec.nodePoolName that no other pool has"))
			continue
		}
		i.copySpec(i.values, at, m, "nodePoolName", "providerIDList")
		i.noteNewName(m, poolObjectName(i.spec.Name, name))
		if machinePool != nil {
			i.noteNewName(machinePool, poolObjectName(i.spec.Name, name))
			i.importMachinePool(at, machinePool)
		}
	}
}

func (i *importer) machinePoolOf(pool *driver.Manifest) *driver.Manifest {
	for _, m := range i.all(clusterapi.MachinePool) {
		if m.Document.Scalar("spec.template.spec.infrastructureRef.name") == pool.GetName() {
			return m
		}
	}
	return nil
}

func (i *importer) importMachinePool(at cluster.Path, m *driver.Manifest) {
	i.own = append(i.own, m)
	m.MarkUsed("spec.clusterName", "spec.template.spec.clusterName",
		"spec.template.spec.bootstrap.dataSecretName", "spec.template.spec.infrastructureRef")
	if len(i.values.Keys(at.Key("autoscaling"))) == 0 {
		i.values.Copy(at.Key("replicas"), m, replicasField)
	} else if m.Document.Has(replicasField) {
		m.MarkUsed(replicasField)
		i.problems = append(i.problems, m.Problem(cluster.Notice, replicasField, "loses %s: the pool autoscales", replicasField))
	}
}

// supportingObjects returns the Namespace and ExternalSecret that Slipway wrote for the cluster.
// They need no import, since Render writes them again.
func (i *importer) supportingObjects() []*driver.Manifest {
	return slices.DeleteFunc(slices.Concat(i.all(namespaceKind), i.all(externalSecretKind)), func(m *driver.Manifest) bool {
		return m.Org() == "" || m.Org() != i.spec.Org || m.GetLabels()[cluster.ClusterLabel] != i.spec.Name
	})
}
