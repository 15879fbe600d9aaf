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
	var going *cluster.Object
	for _, object := range inTeardownOrder(objects) {
		if slices.Contains(job.StillUsed, object.Ref) {
			continue
		}
		w, found, err := t.findOwn(ctx, job.Plan, object)
		if err != nil {
			return err
		} else if !found {
			continue
		}
		if going != nil && going.Teardown < object.Teardown {
			return delivery.WaitingError("Waiting for " + going.Ref.String() + " to be gone.")
		}
		going = &object
		if err := job.CheckLease(); err != nil {
			return err
		}
		if err := t.delete(ctx, w); err != nil {
			return err
		}
	}
	return nil
}

func inTeardownOrder(objects []cluster.Object) []cluster.Object {
	objects = slices.Clone(objects)
	slices.Reverse(objects)
	slices.SortStableFunc(objects, func(a, b cluster.Object) int { return cmp.Compare(a.Teardown, b.Teardown) })
	return objects
}

// findOwn looks an object up in whichever version is served, since the one that was written may have been retired.
func (t *Target) findOwn(ctx context.Context, plan cluster.Plan, object cluster.Object) (write, bool, error) {
	w, err := t.lookUp(ctx, object, "")
	if errors.Is(err, hub.ErrNotServed) {
		return w, false, nil
	}
	return w, err == nil && w.live != nil && w.marked(plan), err
}

func (t *Target) delete(ctx context.Context, w write, dryRun ...string) error {
	if w.live.GetDeletionTimestamp() != nil {
		return nil
	}
	options := metav1.DeleteOptions{DryRun: dryRun, Preconditions: metav1.NewUIDPreconditions(string(w.live.GetUID()))}
	err := w.api.Delete(ctx, w.Name, options)
	deniedByPolicy := apierrors.IsForbidden(err) && t.client.AllowsAll(ctx, w.resource, w.Namespace, "delete")
	switch {
	case err == nil, apierrors.IsNotFound(err):
		return nil
	case apierrors.IsInvalid(err), apierrors.IsBadRequest(err), deniedByPolicy:
		return cluster.Refuse(cluster.Conflict, "Hub %s refuses to delete %s: %v", t.client.Name, w.Ref, err)
	default:
		return fmt.Errorf("deleting %s from hub %s: %w", w.Ref, t.client.Name, err)
	}
}

// checkRemovable asks whether the hub would let the main object go, so that a protected cluster loses nothing that comes before it.
func (t *Target) checkRemovable(ctx context.Context, job delivery.Job) error {
	plan := job.Plan
	w, found, err := t.findOwn(ctx, plan, plan.MainObject())
	switch {
	case err != nil:
		return err
	case w.live == nil:
		return nil
	case !found:
		// Going on would take the credentials and the namespace from under a cluster that still runs.
		return cluster.Refuse(cluster.Conflict,
			"%s on hub %s lacks the labels %s=%s and %s=%s, so Slipway deletes nothing. "+
				"If it is this cluster's, first take it back on the cluster's page.",
			w.Ref, t.client.Name, cluster.OrgLabel, plan.Org, cluster.ClusterLabel, plan.Cluster)
	case w.replaced(job.UID):
		return cluster.Refuse(cluster.Conflict,
			"%s on hub %s is another object than the one whose deletion was approved, so Slipway deletes nothing.", w.Ref, t.client.Name)
	}
	if err := t.checkStillLabelled(ctx, plan, plan.Objects); err != nil {
		return err
	}
	return t.delete(ctx, w, metav1.DryRunAll)
}

// checkStillLabelled refuses to remove objects if Slipway has applied one of them that has lost its labels, which it would pass over.
func (t *Target) checkStillLabelled(ctx context.Context, plan cluster.Plan, objects []cluster.Object) error {
	for _, object := range objects {
		if object.Shared {
			continue
		}
		w, found, err := t.findOwn(ctx, plan, object)
		if err != nil {
			return err
		}
		if found || w.live == nil || !w.managedHere() {
			continue
		}
		if labels := w.live.GetLabels(); labels[cluster.OrgLabel] == "" || labels[cluster.ClusterLabel] == "" {
			return cluster.Refuse(cluster.Conflict,
				"%s on hub %s has lost Slipway's labels, so Slipway would leave it behind. First take it back on the cluster's page.",
				w.Ref, t.client.Name)
		}
	}
	return nil
}

// dryRunRemoval asks whether the hub would let go the objects that an update drops.
func (t *Target) dryRunRemoval(ctx context.Context, job delivery.Job, objects []cluster.Object) error {
	if err := t.checkStillLabelled(ctx, job.Plan, objects); err != nil {
		return err
	}
	for _, object := range objects {
		w, found, err := t.findOwn(ctx, job.Plan, object)
		if err == nil && found && !object.Shared {
			err = t.delete(ctx, w, metav1.DryRunAll)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Replaced implements delivery.HubTarget.
func (t *Target) Replaced(ctx context.Context, plan cluster.Plan, uid string) (bool, error) {
	w, _, err := t.findOwn(ctx, plan, plan.MainObject())
	return w.replaced(uid), err
}

// Leftovers implements delivery.HubTarget. Shared objects are left out: they are not the cluster's alone.
func (t *Target) Leftovers(ctx context.Context, plan cluster.Plan) (left []cluster.Leftover, err error) {
	step, stage := 0, -1
	for _, object := range inTeardownOrder(plan.Objects) {
		if object.Shared {
			continue
		}
		if object.Teardown != stage {
			step, stage = step+1, object.Teardown
		}
		w, found, err := t.findOwn(ctx, plan, object)
		if err != nil {
			return nil, err
		} else if found {
			going := w.live.GetDeletionTimestamp() != nil
			left = append(left, cluster.Leftover{Ref: object.Ref, Stage: step, Going: going, Kept: plan.DeletesLater(object)})
		}
	}
	return left, nil
}
