package observe

import (
	"bytes"
	"encoding/json"
	"slices"
	"time"

	"github.com/klauspost/compress/s2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/drift"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// item is a hub's object as it is cached, and never changes. As nested maps, the objects of a large
// fleet would take gigabytes, so it keeps only what the graph needs at hand, and the rest compressed.
type item struct {
	ref             cluster.Ref
	resourceVersion string
	// org and cluster are Slipway's labels.
	org, cluster string
	parents      []link
	// recogniser is the driver that takes the object for the main one of a cluster, if any does.
	recogniser string
	// heard is when this state of the object came from the hub, in Unix milliseconds.
	heard int64

	// packed is empty if no driver has a use for the object.
	packed     []byte
	dictionary *s2.Dict
}

// pack is an informer's transform, which may be handed its own result.
func (w *watch) pack(cached any) (any, error) {
	object, fresh := cached.(*driver.Object)
	if !fresh {
		return cached, nil
	}
	it := &item{
		ref:             cluster.Ref{Group: w.kind.Group, Kind: w.kind.Kind, Namespace: object.GetNamespace(), Name: object.GetName()},
		resourceVersion: object.GetResourceVersion(),
		heard:           time.Now().UnixMilli(),
	}
	labels := object.GetLabels()
	it.org, it.cluster = labels[cluster.OrgLabel], labels[cluster.ClusterLabel]
	surest := driver.NoCluster
	for _, name := range w.observers {
		for _, parent := range w.drivers[name].Parents(object) {
			it.parents = append(it.parents, link{name, parent})
		}
		if finder, finds := w.drivers[name].(driver.Recogniser); finds {
			if degree := finder.Recognise(object); degree > surest {
				it.recogniser, surest = name, degree
			}
		}
	}

	spec := object.Object["spec"]
	appliedHere := slices.ContainsFunc(object.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == drift.FieldManager })
	w.trim(object)
	if len(object.Object) == 0 {
		return it, nil
	}
	// Only its spec can tell which revision a cluster that was adopted from Git is at, whatever labels it has.
	if it.recogniser != "" && !appliedHere {
		object.Object["spec"] = spec
	}
	text, err := json.Marshal(object.Object)
	if err != nil {
		return nil, err
	}
	// The objects of a kind are much alike, so the first serves as the dictionary for all.
	w.sampled.Do(func() { w.dictionary = s2.MakeDict(text, nil) })
	it.packed, it.dictionary = bytes.Clone(w.dictionary.Encode(nil, text)), w.dictionary
	return it, nil
}

// trim drops what nobody reads. Of a kind with several readers, it keeps what any of them keeps.
func (w *watch) trim(object *driver.Object) {
	object.SetManagedFields(nil)
	// Without its version, an object whose kept fields have not changed packs as it did before.
	object.SetResourceVersion("")
	unstructured.RemoveNestedField(object.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	if slices.ContainsFunc(w.trims, func(trim func(*driver.Object)) bool { return trim == nil }) {
		return
	}
	var kept []map[string]any
	for _, trim := range w.trims[1:] {
		trimmed := object.DeepCopy()
		trim(trimmed)
		kept = append(kept, trimmed.Object)
	}
	w.trims[0](object)
	if len(kept) > 0 {
		object.Object = values.Merge(append(kept, object.Object)...)
	}
}

// object returns a copy of what was kept.
func (it *item) object() *driver.Object {
	object := &driver.Object{}
	text, err := it.dictionary.Decode(nil, it.packed)
	if err == nil {
		err = kubejson.Unmarshal(text, &object.Object)
	}
	if err != nil {
		panic("unpacking " + it.ref.String() + ": " + err.Error()) // Only pack writes these bytes.
	}
	return object
}

// GetObjectMeta gives an informer its key.
func (it *item) GetObjectMeta() metav1.Object {
	return &metav1.ObjectMeta{Namespace: it.ref.Namespace, Name: it.ref.Name, ResourceVersion: it.resourceVersion}
}

// GetObjectKind and DeepCopyObject let an item be part of a list.
func (it *item) GetObjectKind() schema.ObjectKind { return schema.EmptyObjectKind }
func (it *item) DeepCopyObject() runtime.Object   { return it }
