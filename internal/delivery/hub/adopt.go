package hub

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/drift"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/hub"
)

// PrepareAdoption lists all that keeps a plan from being applied with no change but Slipway's marks.
// It returns the plan's objects, each with the UID of the one that it would take over.
func (t *Target) PrepareAdoption(ctx context.Context, plan cluster.Plan) (guarded []cluster.Object, obstacles []string, err error) {
	for _, object := range plan.Objects {
		w, err := t.read(ctx, object)
		if err != nil && !errors.Is(err, hub.ErrNotServed) {
			return nil, nil, err
		}
		found, err := t.adoptionObstacles(ctx, plan, w)
		if err != nil {
			return nil, nil, err
		}
		if w.live != nil && !object.Shared {
			object.UID = string(w.live.GetUID())
		}
		guarded, obstacles = append(guarded, object), append(obstacles, found...)
	}
	return guarded, obstacles, nil
}

func (t *Target) adoptionObstacles(ctx context.Context, plan cluster.Plan, w write) (obstacles []string, err error) {
	switch {
	case w.live == nil:
		return []string{w.Ref.String() + " is not on the hub, and would be created"}, nil
	case w.Shared && (!w.marked(plan) || ManagedElsewhere(w.live) != ""):
		return nil, nil
	case w.live.GetDeletionTimestamp() != nil:
		return []string{w.Ref.String() + " is being deleted"}, nil
	case w.live.GetLabels()[cluster.OrgLabel] != "" && !w.marked(plan):
		return []string{w.Ref.String() + " is marked as another cluster's"}, nil
	}
	if managed := ManagedElsewhere(w.live); managed != "" {
		return []string{managed}, nil
	}
	options := metav1.ApplyOptions{FieldManager: drift.FieldManager, Force: true, DryRun: []string{metav1.DryRunAll}}
	after, err := w.api.Apply(ctx, w.Name, w.desired, options)
	if err != nil && t.refused(ctx, w, err) {
		return []string{fmt.Sprintf("the hub would refuse %s: %v", w.Ref, err)}, nil
	} else if err != nil {
		return nil, fmt.Errorf("trying %s on hub %s: %w", w.Ref, t.client.Name, err)
	}
	for _, path := range drift.ChangedFields(w.live, after) {
		obstacles = append(obstacles, fmt.Sprintf("%s would change at %s", w.Ref, path))
	}
	return obstacles, nil
}

// ManagedElsewhere says why an object is not for Slipway to take over on the hub, or returns "".
func ManagedElsewhere(object *driver.Object) string {
	engine, trace := drift.ManagingTool(object)
	if engine == "" {
		return ""
	}
	return fmt.Sprintf("%s is managed by %s, as %s shows, which would undo what Slipway writes", driver.RefOf(object), engine, trace)
}

// checkAdoption makes sure that what was approved still holds.
func (t *Target) checkAdoption(ctx context.Context, job delivery.Job) error {
	guarded, obstacles, err := t.PrepareAdoption(ctx, job.Plan)
	switch {
	case err != nil:
		return err
	case len(obstacles) > 0:
		return cluster.Refuse(cluster.Conflict, "The cluster has changed since the review: %s. Withdraw this request, and adopt it again.",
			obstacles[0])
	case !slices.Equal(guarded, job.Plan.Objects):
		return cluster.Refuse(cluster.Conflict,
			"Some of the cluster's objects have been replaced since the review. Withdraw this request, and adopt it again.")
	}
	return nil
}

// takeOwnership makes Slipway the only manager of the fields that it has applied. While
// their first writer shares them, a value that a user removes would stay on the hub.
func (w write) takeOwnership(ctx context.Context) (err error) {
	for range maxConflicts {
		err = w.dropOtherManagers(ctx)
		if !apierrors.IsConflict(err) {
			break
		}
	}
	return err
}

func (w write) dropOtherManagers(ctx context.Context) error {
	live, err := w.api.Get(ctx, w.Name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	entries, err := withoutRivals(live.GetManagedFields())
	if err != nil {
		return err
	}
	metadata := map[string]any{"resourceVersion": live.GetResourceVersion(), "managedFields": entries}
	patch, err := json.Marshal(map[string]any{"metadata": metadata})
	if err != nil {
		return err
	}
	_, err = w.api.Patch(ctx, w.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: drift.FieldManager})
	return err
}

func withoutRivals(entries []metav1.ManagedFieldsEntry) (kept []metav1.ManagedFieldsEntry, err error) {
	sets, ours := make([]fieldpath.Set, len(entries)), fieldpath.NewSet()
	for i, entry := range entries {
		if err := sets[i].FromJSON(bytes.NewReader(entry.FieldsV1.GetRawBytes())); err != nil {
			return nil, err
		}
		if entry.Manager != drift.FieldManager {
			continue
		}
		// The maps and lists on the way count too, or they would stay behind empty.
		for path := range sets[i].All() {
			for depth := range path {
				ours.Insert(path[:depth+1])
			}
		}
	}
	for i, entry := range entries {
		if entry.Manager != drift.FieldManager {
			rest := sets[i].Difference(ours)
			if rest.Empty() {
				continue
			}
			raw, err := rest.ToJSON()
			if err != nil {
				return nil, err
			}
			entry.FieldsV1.SetRawBytes(raw)
		}
		kept = append(kept, entry)
	}
	return kept, nil
}
