package hubtest

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"

	"slipway.dev/slipway/internal/cluster"
)

// watchedKind is the answer to a watch.
type watchedKind schema.GroupVersionKind

type watchEvent struct {
	Type   watch.EventType            `json:"type"`
	Object *unstructured.Unstructured `json:"object"`
}

// wakeWatches needs the hub's lock.
func (h *Hub) wakeWatches() {
	close(h.changed)
	h.changed = make(chan struct{})
}

func (h *Hub) watchResponse(request *http.Request, kind schema.GroupVersionKind) *http.Response {
	body, stream := io.Pipe()
	go func() { stream.CloseWithError(h.stream(request.Context(), json.NewEncoder(stream), kind)) }()
	return &http.Response{StatusCode: http.StatusOK, Header: jsonHeader(), Body: body, Request: request}
}

// stream sends every object of a kind, the bookmark that ends a streaming list, and then each change.
func (h *Hub) stream(ctx context.Context, out *json.Encoder, kind schema.GroupVersionKind) error {
	var sent map[cluster.Ref]*unstructured.Unstructured
	for {
		h.mu.Lock()
		objects, revision, changed, unreachable := maps.Clone(h.objects), h.revision, h.changed, h.unreachable
		h.mu.Unlock()
		if unreachable {
			return io.ErrUnexpectedEOF
		}
		maps.DeleteFunc(objects, func(ref cluster.Ref, _ *unstructured.Unstructured) bool {
			return ref.Group != kind.Group || ref.Kind != kind.Kind
		})
		events := eventsBetween(sent, objects)
		if sent == nil {
			events = append(events, endOfList(revision))
		}
		for _, event := range events {
			if err := out.Encode(watchEvent{event.Type, inVersion(event.Object, kind)}); err != nil {
				return err
			}
		}
		sent = objects
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func eventsBetween(before, after map[cluster.Ref]*unstructured.Unstructured) (events []watchEvent) {
	for ref, old := range before {
		if after[ref] == nil || after[ref].GetUID() != old.GetUID() {
			events = append(events, watchEvent{watch.Deleted, old})
		}
	}
	for ref, object := range after {
		old := before[ref]
		if old == nil || old.GetUID() != object.GetUID() {
			events = append(events, watchEvent{watch.Added, object})
		} else if old != object {
			events = append(events, watchEvent{watch.Modified, object})
		}
	}
	return events
}

func endOfList(revision int) watchEvent {
	bookmark := &unstructured.Unstructured{}
	bookmark.SetResourceVersion(strconv.Itoa(revision))
	bookmark.SetAnnotations(map[string]string{metav1.InitialEventsAnnotationKey: "true"})
	return watchEvent{watch.Bookmark, bookmark}
}
