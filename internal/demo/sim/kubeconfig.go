package sim

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// kubeconfigMark starts each kubeconfig that the simulation writes.
const kubeconfigMark = "# Simulated by the Slipway demo."

const fakeKubeconfig = kubeconfigMark + ` There is no cluster behind this file.
apiVersion: v1
kind: Config
current-context: simulated
clusters: [{name: simulated, cluster: {server: "https://simulated.invalid"}}]
users: [{name: simulated, user: {token: not-a-real-token}}]
contexts: [{name: simulated, context: {cluster: simulated, user: simulated}}]
`

func (m *Simulation) encodedKubeconfig() string {
	return base64.StdEncoding.EncodeToString([]byte(cmp.Or(m.kubeconfig, fakeKubeconfig)))
}

// Kubeconfig returns a Secret with a cluster's admin kubeconfig, which is deleted along with its owner.
func (s *Step) Kubeconfig(owner *Object, name, key string) *Object {
	return Own(owner, Secret.New(owner.GetNamespace(), name, Map{"data": Map{key: s.simulation.encodedKubeconfig()}}))
}

// UseWorkload gives all clusters, those of earlier runs too, the kubeconfig of one real API server. Call it before Run.
func (m *Simulation) UseWorkload(ctx context.Context, kubeconfig []byte) error {
	m.kubeconfig = kubeconfigMark + " All of its clusters share this API server.\n" + string(kubeconfig)
	secrets := m.client.Resource(schema.GroupVersionResource{Version: "v1", Resource: "secrets"})
	list, err := secrets.List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, secret := range list.Items {
		data, _, _ := unstructured.NestedStringMap(secret.Object, "data")
		for key, value := range data {
			if text, _ := base64.StdEncoding.DecodeString(value); bytes.HasPrefix(text, []byte(kubeconfigMark)) {
				secret.Object["data"] = Map{key: m.encodedKubeconfig()}
				_, err := secrets.Namespace(secret.GetNamespace()).Update(ctx, &secret, metav1.UpdateOptions{FieldManager: FieldManager})
				if err != nil {
					return err
				}
			}
		}
	}
	return nil
}
