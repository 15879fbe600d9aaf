package hub

import (
	"context"
	"encoding/base64"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// Secret reads one value of a Secret. It returns nothing if the hub has no such value.
func (t *Target) Secret(ctx context.Context, key cluster.SecretKey) ([]byte, error) {
	w, err := t.lookUp(ctx, cluster.Object{Ref: cluster.Ref{Kind: "Secret", Namespace: key.Namespace, Name: key.Name}}, "v1")
	if err != nil || w.live == nil {
		return nil, err
	}
	return base64.StdEncoding.DecodeString(driver.Field[string](w.live.Object, "data", key.Key))
}
