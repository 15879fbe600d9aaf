package drift

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"slipway.dev/slipway/internal/driver"
)

// engines are the tools that would undo what Slipway writes, with the labels, annotations and field managers of each.
var engines = []struct {
	name           string
	keys, managers []string
}{
	{"Flux", []string{"kustomize.toolkit.fluxcd.io/name", "helm.toolkit.fluxcd.io/name"}, []string{"kustomize-controller", "helm-controller"}},
	{
		"Argo CD",
		[]string{"argocd.argoproj.io/tracking-id", "argocd.argoproj.io/instance"},
		[]string{"argocd-controller", "argocd-application-controller"},
	},
	{"Helm", []string{"meta.helm.sh/release-name"}, []string{"helm"}},
}

// ManagingTool returns the GitOps tool (Flux, Argo CD or Helm) that manages an object, and the label, annotation
// or field manager that shows it. Both are empty if there is none.
func ManagingTool(object *driver.Object) (name, trace string) {
	labels, annotations := object.GetLabels(), object.GetAnnotations()
	for _, engine := range engines {
		for _, key := range engine.keys {
			if labels[key] != "" {
				return engine.name, "the label " + key
			} else if annotations[key] != "" {
				return engine.name, "the annotation " + key
			}
		}
		for _, manager := range engine.managers {
			if slices.ContainsFunc(object.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == manager }) {
				return engine.name, "the field manager " + manager
			}
		}
	}
	if key := "app.kubernetes.io/managed-by"; labels[key] == "Helm" {
		return "Helm", "the label " + key
	}
	return "", ""
}
