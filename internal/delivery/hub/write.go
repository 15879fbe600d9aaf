package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/drift"
	"slipway.dev/slipway/internal/driver"
)

// write is one object of a plan, beside what the hub has under its name.
type write struct {
	cluster.Object
	desired  *unstructured.Unstructured
	live     *unstructured.Unstructured
	resource schema.GroupVersionResource
	api      dynamic.ResourceInterface
	// foreign marks a shared object that someone else made. It is used as it is.
	foreign bool
}

// prepare looks an object up, and refuses a name that someone else has.
func (t *Target) prepare(ctx context.Context, job delivery.Job, object cluster.Object) (write, error) {
	w, err := t.read(ctx, object)
	seen, wasRead := job.Live[object.Ref]
	if err == nil && wasRead && !object.Shared && !unchanged(seen, w.live) {
		return w, fmt.Errorf("%s: %w", object.Ref, errChanged)
	}
	if err == nil && w.live == nil && object.HubWide {
		err = t.checkOtherNamespaces(ctx, w)
	}
	if err != nil {
		return w, err
	}
	if w.live == nil {
		return w, nil
	}
	switch {
	case object.Shared:
		w.foreign = !w.marked(job.Plan) || job.Plan.Operation == cluster.Adopt && ManagedElsewhere(w.live) != ""
	case job.Plan.Operation == cluster.Adopt && object.UID == string(w.live.GetUID()):
	case job.Previous.HasObject(object.Ref) && w.marked(job.Plan):
	case w.isTakenBack(job):
	case job.Attempted && w.marked(job.Plan) && w.managedHere() && (!object.Main || w.holdsPlan(job)):
		// An earlier attempt at this request wrote it.
	case (job.Plan.CatchesUp() || job.Plan.AcceptsEdits()) && w.live.GetLabels()[cluster.ClusterLabel] != "" && w.marked(job.Plan):
		// It was added to the cluster without the database's knowledge, and the plan was read from it.
	default:
		return w, cluster.Refuse(cluster.Conflict, "The name is taken: %s already exists on hub %s, and Slipway does not write over it.",
			object.Ref, t.client.Name)
	}
	return w, nil
}

// checkOtherNamespaces does not say where a namesake is, since that may be another org's.
func (t *Target) checkOtherNamespaces(ctx context.Context, w write) error {
	namesakes, err := t.client.Dynamic.Resource(w.resource).List(ctx, metav1.ListOptions{FieldSelector: "metadata.name=" + w.Name})
	if err != nil {
		return fmt.Errorf("looking for %s on hub %s: %w", w.Ref, t.client.Name, err)
	}
	if len(namesakes.Items) > 0 {
		return cluster.Refuse(cluster.Conflict, "The name is taken: hub %s allows only one %s. Choose another name.", t.client.Name, w.Ref)
	}
	return nil
}

// read puts an object's manifest beside what the hub has, in the same version.
func (t *Target) read(ctx context.Context, object cluster.Object) (write, error) {
	desired := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(object.Manifest), desired); err != nil {
		return write{}, fmt.Errorf("reading the stored manifest of %s: %w", object.Ref, err)
	}
	w, err := t.lookUp(ctx, object, desired.GroupVersionKind().Version)
	w.desired = desired
	return w, err
}

func (t *Target) lookUp(ctx context.Context, object cluster.Object, version string) (w write, err error) {
	w.Object = object
	w.resource, err = t.client.Resource(schema.GroupVersionKind{Group: object.Group, Version: version, Kind: object.Kind})
	if err != nil {
		return w, err
	}
	w.api = t.client.Dynamic.Resource(w.resource).Namespace(object.Namespace)
	live, err := w.api.Get(ctx, object.Name, metav1.GetOptions{})
	switch {
	case err == nil:
		w.live = live
	case !apierrors.IsNotFound(err):
		return w, fmt.Errorf("reading %s from hub %s: %w", object.Ref, t.client.Name, err)
	}
	return w, nil
}

// isTakenBack reports whether an object is the one that Slipway wrote, and the job's review showed that it gets its lost labels back.
func (w write) isTakenBack(job delivery.Job) bool {
	reviewed := slices.ContainsFunc(job.Plan.Drift, func(d cluster.Drift) bool {
		return d.Ref == w.Ref && d.Path.WithinAny(drift.OwnerLabels)
	})
	labels := w.live.GetLabels()
	nobodyElses := cmp.Or(labels[cluster.OrgLabel], job.Plan.Org) == job.Plan.Org &&
		cmp.Or(labels[cluster.ClusterLabel], job.Plan.Cluster) == job.Plan.Cluster
	same := w.managedHere()
	if w.Main {
		same = job.UID == string(w.live.GetUID())
	}
	return reviewed && nobodyElses && same
}

func (w write) marked(plan cluster.Plan) bool {
	labels := w.live.GetLabels()
	if plan.Unmarked && !w.Shared && labels[cluster.ClusterLabel] == "" {
		return true // The reservation of its name is all there is to go by.
	}
	return labels[cluster.OrgLabel] == plan.Org && (w.Shared || labels[cluster.ClusterLabel] == plan.Cluster)
}

func (w write) managedHere() bool {
	return slices.ContainsFunc(w.live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == drift.FieldManager
	})
}

// guarded returns a manifest that applies only to the object that prepare saw, or to none, so that
// one which appears in between is not taken over. That race ends in a conflict, and is retried.
func (w write) guarded() *unstructured.Unstructured {
	desired := w.desired.DeepCopy()
	if w.live != nil {
		desired.SetUID(w.live.GetUID())
	} else {
		// No stored object has this version, and creating one ignores it.
		desired.SetResourceVersion("1")
	}
	return desired
}

func (w write) apply(ctx context.Context, options metav1.ApplyOptions) error {
	options.FieldManager = drift.FieldManager
	_, err := w.api.Apply(ctx, w.Name, w.guarded(), options)
	return err
}

// errChanged is a passing fault: the next attempt asks the gate again.
var errChanged = errors.New("it changed on the hub while the request was being checked")

// maxConflicts is how often a write is repeated at once, when a controller keeps writing the object's status.
const maxConflicts = 5

// store applies the object, unless someone has changed it since prepare saw it. A controller's writes to its status do not count.
// client-go's RetryOnConflict is no use here: it reports a call that was cancelled as a success.
func (w write) store(ctx context.Context, job delivery.Job) (*unstructured.Unstructured, error) {
	desired := w.guarded()
	if w.Main {
		annotations := map[string]string{cluster.RequestAnnotation: job.RequestID}
		maps.Copy(annotations, desired.GetAnnotations())
		desired.SetAnnotations(annotations)
	}
	if w.live != nil {
		desired.SetResourceVersion(w.live.GetResourceVersion())
	}
	for range maxConflicts {
		if err := job.CheckLease(); err != nil {
			return nil, err
		}
		stored, err := w.api.Apply(ctx, w.Name, desired, metav1.ApplyOptions{FieldManager: drift.FieldManager, Force: true})
		if !apierrors.IsConflict(err) {
			return stored, err
		}
		latest, err := w.api.Get(ctx, w.Name, metav1.GetOptions{})
		if err != nil {
			return nil, fmt.Errorf("reading it after a conflict: %w", errChanged)
		}
		if !unchanged(w.live, latest) {
			return nil, errChanged
		}
		desired.SetResourceVersion(latest.GetResourceVersion())
	}
	return nil, errChanged
}

// unchanged compares two readings of an object, which may be in different versions of its API. Either may be nil.
func unchanged(before, after *unstructured.Unstructured) bool {
	if before == nil || after == nil {
		return before == after
	}
	sameMarks := maps.Equal(before.GetLabels(), after.GetLabels()) && driver.RevisionOf(before) == driver.RevisionOf(after)
	if before.GetUID() != after.GetUID() || before.GetGeneration() != after.GetGeneration() || !sameMarks {
		return false
	}
	// A ConfigMap or a Secret has no generation.
	return before.GetGeneration() != 0 || drift.SameObject(before, after)
}
