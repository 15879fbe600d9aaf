package hub

import (
	"context"
	"encoding/base64"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"slipway.dev/slipway/internal/addon"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/hub"
)

// Secret reads one value of a Secret. It returns nothing if the hub has no such value.
func (t *Target) Secret(ctx context.Context, key cluster.SecretKey) ([]byte, error) {
	w, err := t.lookUp(ctx, cluster.Object{Ref: cluster.Ref{Kind: "Secret", Namespace: key.Namespace, Name: key.Name}}, "v1")
	if err != nil {
		return nil, err
	}
	if w.live == nil {
		return nil, nil
	}
	data := driver.Field[map[string]any](w.live.Object, "data")
	if key.Key == "" && len(data) == 1 {
		for only := range data {
			key.Key = only
		}
	}
	return base64.StdEncoding.DecodeString(driver.Field[string](data, key.Key))
}

// ReadCluster fetches a cluster's main object and, if the back end has any, its parts. It leaves out those that are missing.
func (t *Target) ReadCluster(
	ctx context.Context, backEnd driver.Driver, main cluster.Ref, seen []cluster.Ref,
) (objects []*driver.Object, err error) {
	for refs, i := []cluster.Ref{main}, 0; i < len(refs); i++ {
		w, err := t.lookUp(ctx, cluster.Object{Ref: refs[i]}, "")
		if err != nil && !errors.Is(err, hub.ErrNotServed) {
			return nil, err
		}
		if w.live == nil {
			continue
		}
		objects = append(objects, w.live)
		if backEnd != nil {
			for _, part := range backEnd.Parts(w.live, seen) {
				if len(validation.IsDNS1123Subdomain(part.Name)) == 0 && !slices.Contains(refs, part) {
					refs = append(refs, part)
				}
			}
		}
	}
	return objects, nil
}

// AddOnState fetches the object that holds an add-on's state for one Cluster, or nil if it has none.
func (t *Target) AddOnState(ctx context.Context, addOn cluster.Ref, clusterName string) (*driver.Object, error) {
	kind, exists := addon.PerClusterKinds[driver.GroupKind{Group: addOn.Group, Kind: addOn.Kind}]
	if !exists {
		return nil, nil
	}
	ref := cluster.Ref{Group: kind.Group, Kind: kind.Kind, Namespace: addOn.Namespace, Name: clusterName}
	if kind == addon.ResourceSetBinding {
		w, err := t.lookUp(ctx, cluster.Object{Ref: ref}, "")
		return w.live, err
	}
	resource, err := t.client.Resource(kind.WithVersion(""))
	if err != nil {
		return nil, err
	}
	selector := labels.Set{addon.ClusterNameLabel: clusterName, addon.ChartProxyLabel: addOn.Name}.String()
	list, err := t.client.Dynamic.Resource(resource).Namespace(ref.Namespace).List(ctx, metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return nil, err
	}
	if len(list.Items) == 0 {
		return nil, nil
	}
	return &list.Items[0], nil
}
