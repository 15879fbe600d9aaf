package rosa

import (
	"maps"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
	"slipway.dev/slipway/internal/values"
)

// The stages of deletion. A cluster cannot lose its last pool, so the control plane
// goes first, and takes the pools with it. Its roles, network and Secret serve to the end.
const (
	clusterStage = iota
	poolStage
	prerequisiteStage
	secretStage
	namespaceStage
)

// waves gives the order in which objects leave Git. The pools leave with the cluster, or a GitOps engine would recreate them as they
// are deleted.
var waves = map[int]int{prerequisiteStage: 1, secretStage: 2, namespaceStage: 2}

const poolsField = "machinePools"

// meaningfulWhenEmpty are the values where "" says something.
var meaningfulWhenEmpty = []cluster.Path{"additionalTags.*", "machinePools.*.additionalTags.*", "machinePools.*.labels.*"}

// renderer collects one cluster's objects and problems.
type renderer struct {
	driver.Input
	namespace string
	// controlPlane is the spec of the ROSAControlPlane.
	controlPlane map[string]any
	objects      []driver.RenderedObject
	problems     cluster.Problems
}

// Render builds a cluster in a namespace of its own.
func (Driver) Render(in driver.Input) ([]driver.RenderedObject, cluster.Problems) {
	r := &renderer{
		Input: in, namespace: namespaceOf(in.Org, in.Spec.Name),
		controlPlane: driver.OmitEmpty(values.Merge(in.Merged), meaningfulWhenEmpty...),
	}
	pools := driver.Field[map[string]any](r.controlPlane, poolsField)
	delete(r.controlPlane, poolsField)

	namespace := driver.NewObject(namespaceKind, "v1", "", r.namespace, nil, nil)
	r.objects = []driver.RenderedObject{{Object: namespace, Teardown: namespaceStage, Wave: waves[namespaceStage]}}
	r.renderCredential()
	r.renderRoles()
	r.renderNetwork()
	r.checkControlPlane()
	infrastructure := r.add(infrastructureKind, providerVersion, in.Spec.Name, map[string]any{}, poolStage)
	controlPlane := r.add(controlPlaneKind, providerVersion, controlPlaneName(in.Spec.Name), r.controlPlane, clusterStage)
	r.annotate(controlPlane)
	for _, name := range slices.Sorted(maps.Keys(pools)) {
		if pool := driver.Field[map[string]any](pools, name); pool != nil {
			r.renderPool(name, pool)
		}
	}
	// Last to be written, the Cluster announces a revision only once all of it is there. It is also the first to be deleted.
	main := driver.NewObject(clusterapi.Cluster, clusterapi.Version(in.Hub), r.namespace, in.Spec.Name, in.Spec.Labels, map[string]any{
		"spec": map[string]any{"infrastructureRef": r.reference(infrastructure), "controlPlaneRef": r.reference(controlPlane)},
	})
	r.objects = append(r.objects, driver.RenderedObject{Object: main, Main: true, Teardown: clusterStage})

	r.checkServed()
	r.checkEdit()
	return r.objects, r.problems
}

func (r *renderer) add(kind driver.GroupKind, version, name string, spec map[string]any, stage int) *driver.Object {
	object := driver.NewObject(kind, version, r.namespace, name, nil, map[string]any{"spec": spec})
	r.objects = append(r.objects, driver.RenderedObject{Object: object, Teardown: stage, Wave: waves[stage]})
	return object
}

// reference points at one of the provider's objects, in the way of the hub's Cluster API.
func (r *renderer) reference(object *driver.Object) map[string]any {
	reference := map[string]any{"kind": object.GetKind(), "name": object.GetName()}
	if clusterapi.Version(r.Hub) == clusterapi.V1Beta1 {
		reference["apiVersion"] = object.GetAPIVersion()
	} else {
		reference["apiGroup"] = driver.KindOf(object).Group
	}
	return reference
}

func (r *renderer) renderCredential() {
	a, err := settingsOf(r.Credential)
	if err != nil {
		r.problems.AddIn(cluster.InCredential, "cannot be used until an operator mends its %v", err)
		return
	}
	r.checkIdentity(a)
	if a.SecretStore != "" {
		r.add(externalSecretKind, r.Hub.Version(externalSecretKind, "v1", "v1beta1"), a.SecretName, a.externalSecret(), secretStage)
	}
}

// annotate records the choices that an import could not tell from the spec.
func (r *renderer) annotate(controlPlane *driver.Object) {
	annotations := map[string]string{}
	if r.Credential.Name != "" {
		annotations[driver.CredentialAnnotation] = r.Credential.Name
	}
	if naming := namingOf(r.Options); naming.complete() {
		annotations[namingAnnotation] = naming.String()
	}
	if len(annotations) > 0 {
		controlPlane.SetAnnotations(annotations)
	}
}

func (r *renderer) checkServed() {
	var missing []driver.GroupKind
	for _, object := range r.objects {
		kind := driver.KindOf(object.Object)
		if !r.Hub.Known || kind == namespaceKind || r.Hub.Serves(kind) || slices.Contains(missing, kind) {
			continue
		}
		missing = append(missing, kind)
		if f, optional := prerequisiteOf(kind); optional {
			r.problems.Add(cluster.Path(f.reference),
				"needs the kind %s, which the hub lacks: it came with v2.9.2 of Cluster API's AWS provider", kind.Kind)
		} else {
			r.problems.AddIn(cluster.InTarget, "leads to a hub that lacks the kind %s", kind)
		}
	}
}

// refuse adds a blocker at a path of the values or the options.
func (r *renderer) refuse(in cluster.InputPart, path cluster.Path, format string, args ...any) {
	r.problems.Add(path, format, args...)
	r.problems[len(r.problems)-1].In = in
}
