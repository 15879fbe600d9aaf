package hive

import (
	"cmp"
	"maps"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// The stages of a teardown. Destroying a cluster takes its cloud credentials, so they outlast it.
const (
	detach = iota
	destroy
	cleanUp
	removeNamespace
)

// entry is one deployment or pool that is being rendered.
type entry struct {
	driver.Input
	mode *mode
	// cloud is nil if the values name none that is known.
	cloud *cloud
	group string
	// name is that of the main object, and begins the names of the others.
	name      string
	namespace string
	source    credentialSettings
	problems  cluster.Problems
	// fromFirstRelease keeps the machines and the install config as that release rendered them, since Hive lets neither change.
	fromFirstRelease bool
	// chartEntry is set if the Validated Patterns chart renders the objects, and is all that it is given.
	chartEntry map[string]any
}

// Render builds a deployment or a pool, and checks what Hive and Open Cluster Management would refuse.
func (Driver) Render(in driver.Input) ([]driver.RenderedObject, cluster.Problems) {
	s, err := modeOf(in.Template)
	if err != nil {
		return nil, cluster.Problems{{In: cluster.InTemplate, Message: err.Error()}}
	}
	e := newEntry(s, in)
	e.source, err = readCredential(in.Credential.Settings)
	if err != nil {
		e.problems.AddIn(cluster.InCredential, "needs an operator to mend its %v", err)
	}
	e.check()
	if e.cloud == nil {
		return nil, e.problems
	}
	return e.objects(), e.problems
}

func newEntry(s *mode, in driver.Input) *entry {
	e := &entry{Input: in, mode: s, cloud: cloudOf(driver.Field[map[string]any](in.Merged, "platform"))}
	e.fromFirstRelease = isFromFirstRelease(in.Template)
	e.group = cmp.Or(driver.Field[string](in.Options, "group"), in.Org)
	e.setName(in.Spec.Name + "-" + e.group)
	return e
}

// setName sets the objects' name and namespace. ACM imports a deployment only from a namespace of its own name.
func (e *entry) setName(name string) {
	e.name = name
	e.namespace = name
	if e.mode == pool {
		e.namespace = e.Namespace
	}
}

func (e *entry) objects() (objects []driver.RenderedObject) {
	if e.mode == pool {
		objects = e.poolObjects()
	} else {
		objects = e.deploymentObjects()
	}
	for i, object := range objects {
		if object.Teardown > destroy {
			objects[i].Wave = 1
		}
	}
	return objects
}

func (e *entry) text(keys ...string) string { return driver.Field[string](e.Merged, keys...) }

// mainObject builds the ClusterDeployment or ClusterPool, adding the fields that the two share.
func (e *entry) mainObject(labels map[string]string, wave string, spec map[string]any) driver.RenderedObject {
	platform := map[string]any{
		"region":               e.text("platform", e.cloud.key, "region"),
		"cloudName":            e.text("platform", "azure", "cloudName"),
		"credentialsSecretRef": reference(e.secretName(e.cloud.account, e.source.Existing.Cloud)),
	}
	spec["baseDomain"] = e.text("baseDomain")
	spec["platform"] = map[string]any{e.cloud.key: platform}
	spec["pullSecretRef"] = reference(e.secretName(pullSecret, e.source.Existing.PullSecret))
	annotations := argoAnnotations(wave)
	if e.source != (credentialSettings{}) {
		annotations[driver.CredentialAnnotation] = e.Credential.Name
	}
	object := driver.NewObject(e.mode.kind, "v1", e.namespace, e.name, labels, driver.OmitEmpty(map[string]any{"spec": spec}))
	object.SetAnnotations(annotations)
	return driver.RenderedObject{Object: object, Main: true, Teardown: destroy}
}

// clusterSet has no spec: the default selects by label, and the older selector type is refused.
func (e *entry) clusterSet() driver.RenderedObject {
	object := driver.NewObject(clusterSetKind, "v1beta2", "", e.group, nil, nil)
	annotations := argoAnnotations("")
	annotations[ocmGroup+"/submariner-broker-ns"] = e.group + "-broker"
	object.SetAnnotations(annotations)
	return driver.RenderedObject{Object: object, Shared: true, Teardown: removeNamespace}
}

// placementLabels returns the labels that placements select clusters by, with one more.
func (e *entry) placementLabels(key, value string) map[string]string {
	labels := maps.Clone(e.Spec.Labels)
	if len(labels) == 0 {
		labels = map[string]string{groupLabel: e.group}
	}
	labels[key] = value
	return labels
}

// argoAnnotations keeps Argo CD from stalling on a new hub that lacks the CRDs.
func argoAnnotations(wave string) map[string]string {
	annotations := map[string]string{"argocd.argoproj.io/sync-options": "SkipDryRunOnMissingResource=true"}
	if wave != "" {
		annotations["argocd.argoproj.io/sync-wave"] = wave
	}
	return annotations
}

func reference(name string) map[string]any { return map[string]any{"name": name} }
