package demo

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"slipway.dev/slipway/internal/demo/sim"
	"slipway.dev/slipway/internal/demo/sim/capi"
)

// unmanagedName names a sample cluster that Slipway did not create, so that the demo can show discovery and adoption.
const unmanagedName = "warehouse"

// createUnmanagedCluster runs on the first start only, so that a user's adoption, change or deletion of the cluster lasts.
func createUnmanagedCluster(ctx context.Context, config *rest.Config) error {
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return err
	}
	unmanaged := capi.Cluster.New(namespaceOf(acme), unmanagedName, sim.Map{"spec": sim.Map{"topology": sim.Map{
		"classRef":     sim.Map{"name": "starter"},
		"version":      "v1.33.5",
		"controlPlane": sim.Map{"replicas": int64(1)},
		"workers":      sim.Map{"machineDeployments": []any{sim.Map{"name": "workers", "class": "general", "replicas": int64(3)}}},
	}}})
	clusters := client.Resource(capi.Cluster.Resource()).Namespace(unmanaged.GetNamespace())
	_, err = clusters.Create(ctx, unmanaged, metav1.CreateOptions{FieldManager: "kubectl-create"})
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}
