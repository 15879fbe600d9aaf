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

// strangerName is the cluster that acme had before it had Slipway.
const strangerName = "warehouse"

// plantStranger is no seed, since those are written again at every start and this one may be adopted, changed or deleted.
func plantStranger(ctx context.Context, config *rest.Config) error {
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return err
	}
	stranger := capi.Cluster.New(namespaceOf(acme), strangerName, sim.Map{"spec": sim.Map{"topology": sim.Map{
		"classRef":     sim.Map{"name": "starter"},
		"version":      "v1.33.5",
		"controlPlane": sim.Map{"replicas": int64(1)},
		"workers":      sim.Map{"machineDeployments": []any{sim.Map{"name": "workers", "class": "general", "replicas": int64(3)}}},
	}}})
	_, err = client.Resource(capi.Cluster.Resource()).Namespace(stranger.GetNamespace()).Create(ctx, stranger, metav1.CreateOptions{FieldManager: "kubectl-create"})
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}
