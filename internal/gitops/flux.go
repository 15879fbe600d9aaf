package gitops

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"slipway.dev/slipway/internal/cluster"
)

// gitRepository has the fields of a Flux GitRepository that Slipway reads.
type gitRepository struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		URL     string `json:"url"`
		Suspend bool   `json:"suspend"`
		Ref     struct {
			Commit string `json:"commit"`
			Name   string `json:"name"`
			SemVer string `json:"semver"`
			Tag    string `json:"tag"`
			Branch string `json:"branch"`
		} `json:"ref"`
	} `json:"spec"`
	Status struct {
		Conditions []metav1.Condition `json:"conditions"`
		Artifact   struct {
			Revision string `json:"revision"`
		} `json:"artifact"`
	} `json:"status"`
}

// kustomization has the fields of a Flux Kustomization that Slipway reads.
type kustomization struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		Path       string      `json:"path"`
		Prune      bool        `json:"prune"`
		Suspend    bool        `json:"suspend"`
		SourceRef  cluster.Ref `json:"sourceRef"`
		KubeConfig *struct{}   `json:"kubeConfig"`

		TargetNamespace string   `json:"targetNamespace"`
		NamePrefix      string   `json:"namePrefix"`
		NameSuffix      string   `json:"nameSuffix"`
		Patches         []patch  `json:"patches"`
		Components      []string `json:"components"`
	} `json:"spec"`
	Status struct {
		Conditions            []metav1.Condition `json:"conditions"`
		LastAttemptedRevision string             `json:"lastAttemptedRevision"`
		LastAppliedRevision   string             `json:"lastAppliedRevision"`
		Inventory             struct {
			Entries []struct {
				ID string `json:"id"`
			} `json:"entries"`
		} `json:"inventory"`
	} `json:"status"`
}

func nameOf(object metav1.ObjectMeta) string { return object.Namespace + "/" + object.Name }

// fluxAppliers leaves out the Kustomizations that apply to another cluster, or whose source is not a GitRepository.
func fluxAppliers(kustomizations []kustomization, repositories []gitRepository) (appliers []applier) {
	byName := map[string]gitRepository{}
	for _, repository := range repositories {
		byName[nameOf(repository.Metadata)] = repository
	}
	for _, k := range kustomizations {
		spec := k.Spec
		source, found := byName[cmp.Or(spec.SourceRef.Namespace, k.Metadata.Namespace)+"/"+spec.SourceRef.Name]
		if !found || spec.SourceRef.Kind != gitRepositoryKind.Kind || spec.KubeConfig != nil {
			continue
		}
		ref := source.Spec.Ref
		a := applier{
			name: "Flux Kustomization " + nameOf(k.Metadata), sourceName: "Flux GitRepository " + nameOf(source.Metadata),
			url: source.Spec.URL, folder: cleanFolder(spec.Path), fetched: commitOf(source.Status.Artifact.Revision),
			// This is Flux's order of precedence, and its default.
			ref:    cmp.Or(ref.Commit, strings.TrimPrefix(ref.Name, "refs/heads/"), ref.SemVer, ref.Tag, ref.Branch, "master"),
			report: fluxStatus{k, source}.report,
			overrides: overrides{
				Namespace: spec.TargetNamespace, NamePrefix: spec.NamePrefix, NameSuffix: spec.NameSuffix,
				Patches: spec.Patches, Components: spec.Components,
			},
		}
		for _, entry := range k.Status.Inventory.Entries {
			a.objects = append(a.objects, entry.ID)
		}
		appliers = append(appliers, a)
	}
	return appliers
}

// commitOf returns the hash in a revision such as main@sha1:HASH or, from an older Flux, main/HASH.
func commitOf(revision string) string { return revision[strings.LastIndexAny(revision, ":/")+1:] }

// currentCondition returns the zero Condition if the object has none of that type, or only one about an earlier spec.
func currentCondition(object metav1.ObjectMeta, conditions []metav1.Condition, conditionType string) metav1.Condition {
	found := meta.FindStatusCondition(conditions, conditionType)
	if found == nil || found.ObservedGeneration < object.Generation {
		return metav1.Condition{}
	}
	return *found
}

type fluxStatus struct {
	kustomization kustomization
	source        gitRepository
}

func (f fluxStatus) report(ctx context.Context, a applier, c change) report {
	k := f.kustomization
	ready := currentCondition(k.Metadata, k.Status.Conditions, "Ready")
	attempted := c.isIn(ctx, commitOf(k.Status.LastAttemptedRevision))
	applied := c.isIn(ctx, commitOf(k.Status.LastAppliedRevision)) || attempted && f.checksHealth(ready)
	switch {
	case applied && c.deletes() && !k.Spec.Prune:
		return a.notPruned()
	case applied && (c.deletes() || a.hasMainObject(c) || ready.Status == metav1.ConditionTrue):
		return a.applied(c)
	case !attempted && !c.isIn(ctx, a.fetched):
		return f.reportSource(a, c)
	case k.Spec.Suspend:
		// Suspending sets no condition, so what the status says is old.
		return held(cluster.HopApplied, "%s is suspended.", a.name)
	case ready.Status == metav1.ConditionFalse:
		return reportFluxFailure(a, c, ready, attempted)
	case attempted:
		r := a.running()
		r.mayBeRetry = true
		return r
	}
	return waiting(cluster.HopApplied, "%s has not tried it yet.", a.name)
}

// checksHealth reports whether the last attempt has come to its health checks. It has then applied everything, although
// lastAppliedRevision waits for the checks to pass.
func (f fluxStatus) checksHealth(ready metav1.Condition) bool {
	k := f.kustomization
	healthy := currentCondition(k.Metadata, k.Status.Conditions, "Healthy")
	checking := healthy.Status == metav1.ConditionUnknown && strings.Contains(healthy.Message, k.Status.LastAttemptedRevision)
	return checking || ready.Reason == "HealthCheckFailed"
}

func (f fluxStatus) reportSource(a applier, c change) report {
	ready := currentCondition(f.source.Metadata, f.source.Status.Conditions, "Ready")
	switch {
	case f.source.Spec.Suspend:
		return held(cluster.HopFetched, "%s is suspended.", a.sourceName)
	case ready.Status == metav1.ConditionFalse:
		return c.org.quote(held(cluster.HopFetched, "%s cannot fetch the branch.", a.sourceName), ready.Message)
	}
	return a.notFetched(c)
}

// refusedObject matches the start of Flux's message about one object: Kind/namespace/name or Kind/name, and then what failed.
var refusedObject = regexp.MustCompile(`^([A-Z]\w*)/(?:([^/\s]+)/)?([^/\s]+) `)

func reportFluxFailure(a applier, c change, ready metav1.Condition, attempted bool) report {
	switch ready.Reason {
	case "DependencyNotReady":
		// Flux says this for a while after most commits.
		return c.org.quote(waiting(cluster.HopApplied, "%s waits for another Kustomization.", a.name), ready.Message)
	case "ArtifactFailed", "AccessDenied", "InvalidCELExpression", "FeatureGateDisabled":
		// These come before the attempt is recorded, and are about the Kustomization itself.
		return c.org.quote(held(cluster.HopApplied, "%s cannot start.", a.name), ready.Message)
	}
	if !attempted {
		return waiting(cluster.HopApplied, "%s has not tried it yet.", a.name)
	}
	if ready.Reason == "BuildFailed" {
		return a.failure(c, held(cluster.HopApplied, "%s cannot build its folder.", a.name), ready.Message)
	}
	if ready.Reason == "PruneFailed" {
		r := a.failure(c, held(cluster.HopApplied, "%s cannot prune.", a.name), ready.Message)
		r.ownObject = c.deletes() && r.EngineMessage != ""
		return r
	}
	if match := refusedObject.FindStringSubmatch(ready.Message); match != nil {
		return a.refused(c, cluster.Ref{Kind: match[1], Namespace: match[2], Name: match[3]}, ready.Message)
	}
	return a.failure(c, held(cluster.HopApplied, "%s cannot apply its objects.", a.name), ready.Message)
}
