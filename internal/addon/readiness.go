package addon

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

const capiGroup = "addons.cluster.x-k8s.io"

// The labels by which a HelmReleaseProxy names its Cluster and its HelmChartProxy.
const (
	ClusterNameLabel = "cluster.x-k8s.io/cluster-name"
	ChartProxyLabel  = "helmreleaseproxy.addons.cluster.x-k8s.io/helmchartproxy-name"
)

// The kinds whose readiness Slipway can tell, and those that hold it for one cluster.
var (
	HelmChartProxy     = driver.GroupKind{Group: capiGroup, Kind: "HelmChartProxy"}
	HelmReleaseProxy   = driver.GroupKind{Group: capiGroup, Kind: "HelmReleaseProxy"}
	ResourceSet        = driver.GroupKind{Group: capiGroup, Kind: "ClusterResourceSet"}
	ResourceSetBinding = driver.GroupKind{Group: capiGroup, Kind: "ClusterResourceSetBinding"}
	HelmRelease        = driver.GroupKind{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease"}
	Kustomization      = driver.GroupKind{Group: "kustomize.toolkit.fluxcd.io", Kind: "Kustomization"}
	ExternalSecret     = driver.GroupKind{Group: "external-secrets.io", Kind: "ExternalSecret"}
)

// PerClusterKinds maps a kind whose status covers many clusters to the kind that holds one cluster's.
var PerClusterKinds = map[driver.GroupKind]driver.GroupKind{HelmChartProxy: HelmReleaseProxy, ResourceSet: ResourceSetBinding}

// Readiness is how far an add-on has come.
type Readiness struct {
	Tone cluster.Tone
	// State is a word or two, and Detail says more.
	State, Detail string
}

func ready(detail string) Readiness   { return Readiness{cluster.Good, "Ready", detail} }
func waiting(detail string) Readiness { return Readiness{cluster.Busy, "Waiting", detail} }
func failed(detail string) Readiness  { return Readiness{cluster.Bad, "Failed", detail} }

// ReadinessOf judges an add-on of the Cluster of a name. perCluster is the cluster's object of its PerClusterKinds, or nil.
func ReadinessOf(object, perCluster *driver.Object, clusterName string) Readiness {
	switch kind := driver.KindOf(object); {
	case object.GetDeletionTimestamp() != nil:
		return Readiness{cluster.Busy, "Being removed", ""}
	case kind == HelmChartProxy:
		return ofChartProxy(object, perCluster, clusterName)
	case kind == ResourceSet:
		return ofResourceSet(object, perCluster)
	case kind == HelmRelease, kind == Kustomization:
		return ofFluxObject(object)
	case kind == ExternalSecret:
		return ofExternalSecret(object)
	}
	return Readiness{cluster.Neutral, "On the hub", ""}
}

type condition struct{ status, reason, message string }

func (c condition) words() string { return cmp.Or(c.message, c.reason) }

func conditionOf(object *driver.Object, name string) condition {
	for _, fields := range driver.Items[map[string]any](object.Object, "status", "conditions") {
		if fields["type"] == name {
			text := func(key string) string { return driver.Field[string](fields, key) }
			return condition{text("status"), text("reason"), text("message")}
		}
	}
	return condition{}
}

const notReadYet = "Its controller has not read this version of it yet."

func isStale(object *driver.Object) bool {
	return driver.Field[int64](object.Object, "status", "observedGeneration") < object.GetGeneration()
}

// ofChartProxy goes by the cluster's own release, since the proxy is also Ready when it selects no cluster at all.
func ofChartProxy(proxy, release *driver.Object, clusterName string) Readiness {
	selects := slices.ContainsFunc(driver.Items[map[string]any](proxy.Object, "status", "matchingClusters"), func(ref map[string]any) bool {
		return ref["name"] == clusterName
	})
	switch specs := conditionOf(proxy, "HelmReleaseProxySpecsUpToDate"); {
	case isStale(proxy):
		return waiting(notReadYet)
	case specs.status == "False" && strings.HasSuffix(specs.reason, "Failed"):
		return failed(specs.words())
	case !selects:
		return failed("Its clusterSelector does not select this cluster.")
	case release == nil:
		return waiting("The release for this cluster has not been made yet.")
	case isStale(release):
		return waiting(notReadYet)
	}
	switch state := conditionOf(release, "Ready"); {
	case state.status == "True":
		return ready("Helm reports the release as deployed.")
	case strings.HasSuffix(state.reason, "Failed"):
		return failed(state.words())
	default:
		return waiting(state.words())
	}
}

// ofResourceSet goes by the cluster's binding, since the set's condition is also True when one of its sources is missing.
func ofResourceSet(set, binding *driver.Object) Readiness {
	applied := map[string]bool{}
	if binding != nil {
		for _, bound := range driver.Items[map[string]any](binding.Object, "spec", "bindings") {
			if bound["clusterResourceSetName"] != set.GetName() {
				continue
			}
			for _, resource := range driver.Items[map[string]any](bound, "resources") {
				applied[resourceName(resource)] = resource["applied"] == true
			}
		}
	}
	var missing []string
	for _, resource := range driver.Items[map[string]any](set.Object, "spec", "resources") {
		if !applied[resourceName(resource)] {
			missing = append(missing, resourceName(resource))
		}
	}
	if len(missing) == 0 {
		return ready("All of its resources have been applied. Cluster API does not check their health.")
	}
	detail := "Not applied to this cluster yet: " + strings.Join(missing, ", ") + "."
	if state := conditionOf(set, "ResourcesApplied"); state.reason == "WrongSecretType" || state.reason == "NotApplied" {
		return failed(detail + " " + state.words())
	}
	return waiting(detail)
}

func resourceName(resource map[string]any) string {
	return fmt.Sprint(resource["kind"], "/", resource["name"])
}

func ofFluxObject(object *driver.Object) Readiness {
	state, stalled := conditionOf(object, "Ready"), conditionOf(object, "Stalled")
	// A Kustomization's Ready is Unknown during every run, even with nothing new.
	isRoutineRun := driver.KindOf(object) == Kustomization && state.status == "Unknown" &&
		conditionOf(object, "Reconciling").reason != "ProgressingWithRetry"
	switch {
	// A suspended object keeps its last conditions.
	case driver.Field[bool](object.Object, "spec", "suspend"):
		return Readiness{cluster.Neutral, "Suspended", "Flux leaves it alone."}
	case stalled.status == "True":
		return failed(stalled.words())
	// Flux moves observedGeneration only once it has succeeded, so a failure comes first.
	case state.status == "False" && state.reason != "DependencyNotReady":
		return failed(state.words())
	case isStale(object):
		return waiting(cmp.Or(state.words(), notReadYet))
	case state.status == "True", isRoutineRun:
		return ready(state.words())
	}
	return waiting(state.words())
}

// ofExternalSecret minds that Ready is also True for a secret that is missing or deleted.
func ofExternalSecret(object *driver.Object) Readiness {
	state := conditionOf(object, "Ready")
	synced, _, _ := strings.Cut(driver.Field[string](object.Object, "status", "syncedResourceVersion"), "-")
	switch {
	case state.status == "":
		return waiting(notReadYet)
	case state.status != "True" || state.reason != "SecretSynced":
		return failed(state.words())
	case synced != fmt.Sprint(object.GetGeneration()):
		return waiting(notReadYet)
	}
	return ready(state.words())
}
