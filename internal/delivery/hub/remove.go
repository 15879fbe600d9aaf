package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/hub"
)

// remove deletes the cluster's own objects stage by stage. While an earlier
// stage is still going, it returns a delivery.Waiting and is called again.
func (t *Target) remove(ctx context.Context, job delivery.Job, objects []cluster.Object) error {
	objects = slices.Clone(objects)
	slices.Reverse(objects)
	slices.SortStableFunc(objects, func(a, b cluster.Object) int { return cmp.Compare(a.Teardown, b.Teardown) })

	var going *cluster.Object
	for _, object := range objects {
		if slices.Contains(job.StillUsed, object.Ref) {
			continue
		}
		// The version that was written may have been retired since.
		w, err := t.lookUp(ctx, object, "")
		if err != nil && !errors.Is(err, hub.ErrNotServed) {
			return err
		}
		if w.live == nil || !w.marked(job.Plan) {
			continue
		}
		if going != nil && going.Teardown < object.Teardown {
			return delivery.Waiting("Waiting for " + going.Ref.String() + " to be gone.")
		}
		going = &object
		err = w.api.Delete(ctx, object.Name, metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(w.live.GetUID()))})
		switch {
		case err == nil, apierrors.IsNotFound(err):
		case apierrors.IsInvalid(err), apierrors.IsBadRequest(err), apierrors.IsForbidden(err) && t.client.Permits(ctx, w.resource, w.Namespace, "delete"):
			return cluster.Refuse(cluster.Invalid, "Hub %s refused to delete %s: %v", t.client.Name, object.Ref, err)
		default:
			return fmt.Errorf("deleting %s from hub %s: %w", object.Ref, t.client.Name, err)
		}
	}
	return nil
}
