package observe

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/maphash"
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

// item is an immutable, cached object of the hub. As nested maps, the objects of a large fleet would take gigabytes, so only the
// fields that the graph needs are kept as they are, and the rest is compressed.
type item struct {
	ref             cluster.Ref
	resourceVersion string
	// org and cluster are Slipway's labels.
	org, cluster string
	// uid is kept only for an object without those, which has nothing else to be known by.
	uid string
	// appliedHere is set if Slipway is one of the object's field managers.
	appliedHere bool
	parents     []link
	// recogniser is the driver that recognises the object as a cluster's main object, if any does.
	recogniser string
	// settings changes when the spec, the labels or the annotations do.
	settings uint64
	// receivedAt is when this state of the object came from the hub, in Unix milliseconds.
	receivedAt int64

	// packed is empty if no driver has a use for the object.
	packed     []byte
	dictionary *s2.Dict
}

var settingsSeed = maphash.MakeSeed()

// pack turns an object into a compressed item. It is the informer's transform function, so it may be called again on its own result.
func (w *watch) pack(cached any) (any, error) {
	object, fresh := cached.(*driver.Object)
	if !fresh {
		return cached, nil
	}
	it := &item{
		ref:             cluster.Ref{Group: w.kind.Group, Kind: w.kind.Kind, Namespace: object.GetNamespace(), Name: object.GetName()},
		resourceVersion: object.GetResourceVersion(),
		receivedAt:      time.Now().UnixMilli(),
	}
	labels := object.GetLabels()
	it.org, it.cluster = labels[cluster.OrgLabel], labels[cluster.ClusterLabel]
	if it.org == "" || it.cluster == "" {
		it.uid = string(object.GetUID())
	}
	if it.cluster != "" {
		it.settings = maphash.String(settingsSeed, fmt.Sprint(object.GetGeneration(), labels, object.GetAnnotations()))
	}
	best := driver.NoCluster
	for _, name := range w.observers {
		for _, parent := range w.drivers[name].Parents(object) {
			it.parents = append(it.parents, link{name, parent})
		}
		if confidence := w.drivers[name].Recognise(object); confidence > best {
			it.recogniser, best = name, confidence
		}
	}

	spec := object.Object["spec"]
	// GetManagedFields would convert every manager's whole set of fields.
	isOurs := func(entry map[string]any) bool { return entry["manager"] == drift.FieldManager }
	it.appliedHere = slices.ContainsFunc(driver.Items[map[string]any](object.Object, "metadata", "managedFields"), isOurs)
	w.trim(object)
	if len(object.Object) == 0 {
		return it, nil
	}
	// A cluster that was adopted from Git keeps its spec, because only the spec shows which revision it is at.
	if it.recogniser != "" && !it.appliedHere {
		object.Object["spec"] = spec
	}
	text, err := json.Marshal(object.Object)
	if err != nil {
		return nil, fmt.Errorf("encoding %s: %w", it.ref, err)
	}
	// The objects of a kind are much alike, so the first serves as the dictionary for all.
	w.sampled.Do(func() { w.dictionary = s2.MakeDict(text, nil) })
	it.packed = bytes.Clone(w.dictionary.Encode(nil, text))
	it.dictionary = w.dictionary
	return it, nil
}

// trim drops the fields that no driver reads. If several drivers read a kind, it keeps the fields that any of them needs.
func (w *watch) trim(object *driver.Object) {
	object.SetManagedFields(nil)
	// With the resourceVersion removed, an update that changes none of the kept fields gives the same bytes, and is skipped.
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

// object decompresses the item into a new object.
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

// GetObjectMeta returns the namespace, name and version by which an informer caches the item.
func (it *item) GetObjectMeta() metav1.Object {
	return &metav1.ObjectMeta{Namespace: it.ref.Namespace, Name: it.ref.Name, ResourceVersion: it.resourceVersion}
}

// GetObjectKind and DeepCopyObject implement runtime.Object, so that an item can be put in a list.
func (it *item) GetObjectKind() schema.ObjectKind { return schema.EmptyObjectKind }
func (it *item) DeepCopyObject() runtime.Object   { return it }
