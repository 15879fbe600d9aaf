package hub

import (
	"context"
	"encoding/base64"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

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
