// Package hub delivers plans to a management cluster by server-side apply, and tries them there first.
package hub

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/hub"
)

// Target writes to one hub.
type Target struct{ client *hub.Client }

// New returns the target for a hub.
func New(client *hub.Client) *Target { return &Target{client} }

// Supports implements delivery.Target. A hub takes objects of any kind.
func (t *Target) Supports(string) bool { return true }

// LayOut implements delivery.Target. A hub needs only the objects.
func (t *Target) LayOut(order delivery.LayoutInput) (cluster.Plan, cluster.Problems) {
	return order.Plan, nil
}

// Check implements delivery.Target.
func (t *Target) Check(ctx context.Context, job delivery.Job) error {
	if job.Plan.Operation == cluster.Delete {
		return t.checkRemovable(ctx, job)
	}
	for _, object := range job.Plan.Objects {
		// A kind that is not served has no names to take. The dry run reports it.
		if _, err := t.prepare(ctx, job, object); err != nil && !errors.Is(err, hub.ErrNotServed) {
			return err
		}
	}
	return nil
}

// Deliver implements delivery.Target.
func (t *Target) Deliver(ctx context.Context, job delivery.Job) (delivery.Receipt, error) {
	if job.Plan.Operation == cluster.Delete {
		if err := t.checkRemovable(ctx, job); err != nil {
			return delivery.Receipt{}, err
		}
		return delivery.Receipt{Summary: "Asked hub " + t.client.Name + " to delete the cluster."}, t.remove(ctx, job, job.Plan.Objects)
	}
	if job.Plan.Operation == cluster.Adopt {
		if err := t.checkAdoption(ctx, job); err != nil {
			return delivery.Receipt{}, err
		}
	}
	writes, err := t.prepareAll(ctx, job)
	if err != nil {
		return delivery.Receipt{}, err
	}
	dropped := slices.DeleteFunc(slices.Clone(job.Previous.Objects), func(object cluster.Object) bool {
		return job.Plan.HasObject(object.Ref)
	})
	if !job.Arrived {
		if err := t.writeAll(ctx, job, writes, dropped); err != nil {
			return delivery.Receipt{}, err
		}
	}
	var receipt delivery.Receipt
	var names []string
	for _, w := range writes {
		names = append(names, w.Ref.String())
		if w.Main {
			receipt.UID = string(w.live.GetUID())
		}
	}
	receipt.Summary = fmt.Sprintf("Applied %s to hub %s.", strings.Join(names, ", "), t.client.Name)
	return receipt, t.remove(ctx, job, dropped)
}

// prepareAll checks every name before the first write, so that a clash leaves nothing behind.
// The main object comes last, so that its revision shows only once all others are there.
func (t *Target) prepareAll(ctx context.Context, job delivery.Job) ([]write, error) {
	var parts, main []write
	for _, object := range job.Plan.Objects {
		w, err := t.prepare(ctx, job, object)
		switch {
		case errors.Is(err, hub.ErrNotServed):
			return nil, cluster.Refuse(cluster.Invalid, "Nothing was written, because %v.", err)
		case err != nil:
			return nil, err
		case w.foreign:
		case object.Main:
			main = append(main, w)
		default:
			parts = append(parts, w)
		}
	}
	return append(parts, main...), nil
}

// writeAll gives each write the object that it has made.
func (t *Target) writeAll(ctx context.Context, job delivery.Job, writes []write, dropped []cluster.Object) error {
	if err := t.dryRunWrites(ctx, job, writes); err != nil {
		return err
	}
	if err := t.dryRunRemoval(ctx, job, dropped); err != nil {
		return err
	}
	for i, w := range writes {
		stored, err := w.store(ctx, job)
		if err == nil && job.Plan.Operation == cluster.Adopt {
			err = w.takeOwnership(ctx)
		}
		if err != nil {
			return t.explain(ctx, w, err)
		}
		writes[i].live = stored
	}
	return nil
}

// dryRunWrites tries every write but the first, so that a refusal does not leave half a cluster on the hub.
func (t *Target) dryRunWrites(ctx context.Context, job delivery.Job, writes []write) error {
	for _, w := range writes[min(1, len(writes)):] {
		err := w.apply(ctx, metav1.ApplyOptions{Force: true, DryRun: []string{metav1.DryRunAll}})
		switch {
		case err == nil, lacksOwnNamespace(job, w, err):
		case !job.DryRunPassed && len(causesOf(err)) == 0 && t.refused(ctx, w, err):
			// A webhook may only be missing an object that an earlier write creates.
		default:
			return t.explain(ctx, w, err)
		}
	}
	return nil
}

func (t *Target) explain(ctx context.Context, w write, err error) error {
	// The namespace of an attempt that was undone takes a moment to go.
	terminating := apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause)
	if terminating || !t.refused(ctx, w, err) {
		return fmt.Errorf("writing %s to hub %s: %w", w.Ref, t.client.Name, err)
	}
	return cluster.Refuse(cluster.Invalid, "Hub %s refused %s: %v", t.client.Name, w.Ref, err)
}

// refused tells the hub's verdict on the object from a fault that may pass.
func (t *Target) refused(ctx context.Context, w write, err error) bool {
	switch {
	case apierrors.IsInvalid(err), apierrors.IsBadRequest(err), apierrors.IsNotFound(err), apierrors.IsRequestEntityTooLargeError(err):
		return true
	case apierrors.IsForbidden(err):
		return t.client.AllowsAll(ctx, w.resource, w.Namespace, "create", "patch")
	default:
		// Server-side apply answers an unknown or mistyped field with a bare 500, so only its text tells.
		return apierrors.IsInternalError(err) && strings.Contains(err.Error(), "failed to create typed patch object")
	}
}
