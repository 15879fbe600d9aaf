package rig

import (
	"os"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"slipway.dev/slipway/internal/e2e/need"
)

// InstallQuickStart installs the corpus's Docker class, "quick-start", on a hub from StartCAPI.
// It returns the class once the manager has reconciled it.
func (h *RealHub) InstallQuickStart(t testing.TB, namespace string) *unstructured.Unstructured {
	t.Helper()
	manifests, err := os.ReadFile(need.Corpus(t, "templates", "capi-docker-quick-start-v1beta2", "clusterclass.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	return h.InstallClass(t, namespace, string(manifests))
}

// InstallClass installs a ClusterClass and its Docker and kubeadm templates, and waits until Cluster API has reconciled it.
func (h *RealHub) InstallClass(t testing.TB, namespace, manifests string) *unstructured.Unstructured {
	t.Helper()
	var class *unstructured.Unstructured
	for _, object := range Objects(t, manifests) {
		object.SetNamespace(namespace)
		if object.GetKind() == "ClusterClass" {
			class = object
		} else {
			h.ApplyObject(t, object)
		}
	}
	h.ApplyObject(t, class)
	return h.Await(t, class, func(live *unstructured.Unstructured) bool {
		observed, _, _ := unstructured.NestedInt64(live.Object, "status", "observedGeneration")
		return observed == live.GetGeneration()
	})
}

// providerCRDs stand in, without schemas, for those of the Docker and kubeadm providers.
func providerCRDs() []*apiextensionsv1.CustomResourceDefinition {
	var crds []*apiextensionsv1.CustomResourceDefinition
	for group, kinds := range map[string][]string{
		"infrastructure.cluster.x-k8s.io": {"DevCluster", "DevMachine", "DevMachinePool"},
		"controlplane.cluster.x-k8s.io":   {"KubeadmControlPlane"},
		"bootstrap.cluster.x-k8s.io":      {"KubeadmConfig"},
	} {
		for _, kind := range kinds {
			made := providerCRD(group, kind)
			status := &apiextensionsv1.CustomResourceSubresourceStatus{}
			made.Spec.Versions[0].Subresources = &apiextensionsv1.CustomResourceSubresources{Status: status}
			crds = append(crds, made, providerCRD(group, kind+"Template"))
		}
	}
	return crds
}

func providerCRD(group, kind string) *apiextensionsv1.CustomResourceDefinition {
	plural := strings.ToLower(kind) + "s"
	return &apiextensionsv1.CustomResourceDefinition{
		// The label tells Cluster API which version keeps its contract.
		ObjectMeta: metav1.ObjectMeta{Name: plural + "." + group, Labels: map[string]string{"cluster.x-k8s.io/v1beta2": "v1beta2"}},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: group,
			Scope: apiextensionsv1.NamespaceScoped,
			Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: kind, Plural: plural},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
				Name: "v1beta2", Served: true, Storage: true,
				Schema: &apiextensionsv1.CustomResourceValidation{
					OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)},
				},
			}},
		},
	}
}
