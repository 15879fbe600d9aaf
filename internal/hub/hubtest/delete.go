package hubtest

import (
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"slipway.dev/slipway/internal/cluster"
)

func (h *Hub) delete(w write) (*unstructured.Unstructured, error) {
	live := h.objects[w.Ref]
	if live == nil {
		return nil, apierrors.NewNotFound(resourceOf(w.kind), w.Ref.Name)
	}
	uid, pinned, _ := unstructured.NestedString(w.body, "preconditions", "uid")
	if pinned && uid != string(live.GetUID()) {
		return nil, conflict(w, "the UID in the precondition does not match the UID in record")
	}
	if w.DryRun {
		return live, nil
	}
	for _, ref := range append(h.contents(w.Ref), w.Ref) {
		if h.objects[ref].GetDeletionTimestamp() != nil {
			continue
		}
		going := h.objects[ref].DeepCopy()
		going.SetDeletionTimestamp(new(metav1.Now()))
		nextGeneration(going)
		h.revision++
		going.SetResourceVersion(strconv.Itoa(h.revision))
		h.objects[ref] = going
	}
	h.collectGarbage()
	return live, nil
}

// collectGarbage drops the deleted objects that nothing holds back. A Namespace waits for what is in it, hence the second round.
func (h *Hub) collectGarbage() {
	defer h.wakeWatches()
	for range 2 {
		for ref, object := range h.objects {
			if object.GetDeletionTimestamp() != nil && len(object.GetFinalizers()) == 0 && len(h.contents(ref)) == 0 {
				delete(h.objects, ref)
			}
		}
	}
}

// contents returns the objects in a Namespace, and nothing for any other kind.
func (h *Hub) contents(namespace cluster.Ref) []cluster.Ref {
	var inside []cluster.Ref
	for ref := range h.objects {
		if ref.Namespace != "" && namespaceOf(ref) == namespace {
			inside = append(inside, ref)
		}
	}
	return inside
}

func namespaceOf(ref cluster.Ref) cluster.Ref {
	return cluster.Ref{Kind: namespaceKind.Kind, Name: ref.Namespace}
}
