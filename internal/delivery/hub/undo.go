package hub

import (
	"context"
	"errors"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/drift"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/hub"
)

// Arrived implements delivery.Target. The main object is written last and deleted first, so it tells.
func (t *Target) Arrived(ctx context.Context, job delivery.Job, _ time.Time) (bool, error) {
	plan := job.Plan
	if !job.Attempted || plan.Operation == cluster.Adopt {
		return false, nil
	}
	if plan.Operation == cluster.Delete {
		w, found, err := t.findOwn(ctx, plan, plan.MainObject())
		return err == nil && (w.live == nil || found && w.live.GetDeletionTimestamp() != nil), err
	}
	for _, object := range plan.Objects {
		w, err := t.read(ctx, object)
		if err != nil && !errors.Is(err, hub.ErrNotServed) {
			return false, err
		}
		if !object.Shared && !w.holdsPlan(job) {
			return false, nil
		}
	}
	return true, nil
}

// holdsPlan reports whether the hub has the object as Slipway applies it for a job.
func (w write) holdsPlan(job delivery.Job) bool {
	if w.live == nil || !w.marked(job.Plan) || !w.managedHere() {
		return false
	}
	if w.Main && (driver.RevisionOf(w.live) != job.Plan.Revision() || w.replaced(job.UID)) {
		return false
	}
	// An object with no such annotation was written before Slipway set one.
	writer := w.live.GetAnnotations()[cluster.RequestAnnotation]
	if w.Main && writer != "" && writer != job.RequestID {
		return false
	}
	return drift.HasAllFields(w.live, w.desired, drift.OptionsFor(job.Driver, w.live).ByDesign)
}

// replaced reports whether the hub has another object under the name than the one that Slipway knows.
func (w write) replaced(knownUID string) bool {
	return w.live != nil && knownUID != "" && knownUID != string(w.live.GetUID())
}

// Undo implements delivery.Target. It deletes the objects that the job has created.
// Those that it has changed stay so, and show as drift: changing them back could destroy machines.
func (t *Target) Undo(ctx context.Context, job delivery.Job) error {
	plan := job.Plan
	if !job.Attempted || plan.Operation != cluster.Create && plan.Operation != cluster.Update || plan.CatchesUp() {
		return nil
	}
	main, _, err := t.findOwn(ctx, plan, plan.MainObject())
	if err != nil {
		return err
	}
	// With a main object that the database does not account for, the others belong to a cluster that runs.
	if main.live != nil && (driver.RevisionOf(main.live) > plan.BaseRevision || main.replaced(job.UID)) {
		return nil
	}
	var created []cluster.Object
	for _, object := range plan.Objects {
		w, own, err := t.findOwn(ctx, plan, object)
		if err != nil {
			return err
		}
		if own && w.managedHere() && !job.Previous.HasObject(object.Ref) {
			created = append(created, object)
		}
	}
	err = t.remove(ctx, job, created)
	if cluster.CodeOf(err) != "" {
		// Giving up would leave an object that nothing tracks.
		return errors.New(err.Error())
	}
	return err
}
