package hubtest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"regexp"
	"slices"
	"syscall"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"slipway.dev/slipway/internal/cluster"
)

const allowed = `{"apiVersion": "authorization.k8s.io/v1", "kind": "SelfSubjectAccessReview", "status": {"allowed": true}}`

// route finds the group, version, namespace, resource and name in a path.
var route = regexp.MustCompile(`^/(?:api|apis/([^/]+))/([^/]+)(?:(?:/namespaces/([^/]+))?/([^/]+)(?:/([^/]+))?)?$`)

// RoundTrip answers a client's call on the caller's goroutine.
func (h *Hub) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Body != nil {
		defer request.Body.Close()
	}
	code := http.StatusOK
	answer, err := h.answer(request)
	if kind, watches := answer.(watchedKind); watches {
		return h.watchResponse(request, schema.GroupVersionKind(kind)), nil
	}
	refusal, refused := errors.AsType[*apierrors.StatusError](err)
	if refused {
		status := refusal.Status()
		status.APIVersion, status.Kind = "v1", "Status"
		answer, code = status, int(status.Code)
	} else if err != nil {
		return nil, err
	}
	body, err := json.Marshal(answer)
	if err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: code, Header: jsonHeader(), Body: io.NopCloser(bytes.NewReader(body)), Request: request}, nil
}

func jsonHeader() http.Header { return http.Header{"Content-Type": {"application/json"}} }

func (h *Hub) answer(request *http.Request) (any, error) {
	h.mu.Lock()
	unreachable, intercept := h.unreachable, h.intercept
	h.mu.Unlock()
	path := request.URL.Path
	parts := route.FindStringSubmatch(path)
	switch {
	case request.Context().Err() != nil:
		return nil, request.Context().Err()
	case unreachable:
		return nil, &net.OpError{Op: "dial", Net: "tcp", Err: syscall.ECONNREFUSED}
	case path == "/api":
		return metav1.APIVersions{Versions: []string{"v1"}}, nil
	case path == "/apis":
		return h.groups(), nil
	case path == "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews":
		return json.RawMessage(allowed), nil
	case parts == nil:
		return nil, apierrors.NewNotFound(schema.GroupResource{}, path)
	}
	version, resource := schema.GroupVersion{Group: parts[1], Version: parts[2]}, parts[4]
	if resource == "" {
		return h.resources(version), nil
	}
	i := slices.IndexFunc(h.kinds, func(kind schema.GroupVersionKind) bool {
		return kind.GroupVersion() == version && resourceOf(kind).Resource == resource
	})
	if i < 0 {
		return nil, apierrors.NewNotFound(schema.GroupResource{}, path)
	}
	kind := h.kinds[i]
	ref := cluster.Ref{Group: kind.Group, Kind: kind.Kind, Namespace: parts[3], Name: parts[5]}
	query := request.URL.Query()
	switch {
	case request.Method == http.MethodPatch, request.Method == http.MethodDelete:
		w, err := readWrite(request, kind, ref)
		if err != nil {
			return nil, err
		}
		return h.intercepted(w, intercept)
	case request.Method != http.MethodGet, query.Has("labelSelector"):
		return nil, apierrors.NewMethodNotSupported(resourceOf(kind), request.Method+" "+request.URL.RequestURI())
	case query.Has("watch"):
		return watchedKind(kind), nil
	case ref.Name == "":
		return h.list(kind, ref.Namespace, query.Get("fieldSelector"))
	}
	object := h.Get(ref)
	if object == nil {
		return nil, apierrors.NewNotFound(resourceOf(kind), ref.Name)
	}
	return inVersion(object, kind), nil
}

func (h *Hub) list(kind schema.GroupVersionKind, namespace, fieldSelector string) (any, error) {
	selector, err := fields.ParseSelector(fieldSelector)
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	items := []any{}
	for _, object := range h.All() {
		ofKind := object.GroupVersionKind().GroupKind() == kind.GroupKind()
		inScope := namespace == "" || namespace == object.GetNamespace()
		if ofKind && inScope && selector.Matches(fields.Set{"metadata.name": object.GetName()}) {
			items = append(items, inVersion(object, kind))
		}
	}
	return map[string]any{"apiVersion": kind.GroupVersion().String(), "kind": kind.Kind + "List", "items": items}, nil
}

func readWrite(request *http.Request, kind schema.GroupVersionKind, ref cluster.Ref) (write, error) {
	query := request.URL.Query()
	w := write{Call: Call{Ref: ref, DryRun: query.Has("dryRun")}, kind: kind, force: query.Get("force") == "true"}
	w.manager = cmp.Or(query.Get("fieldManager"), request.UserAgent())
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return w, err
	}
	if err := utiljson.Unmarshal(body, &w.body); err != nil {
		return w, apierrors.NewBadRequest(err.Error())
	}
	patchType := types.PatchType(request.Header.Get("Content-Type"))
	switch {
	case request.Method == http.MethodDelete:
		w.Verb = "delete"
		w.DryRun = w.body["dryRun"] != nil
	case patchType == types.ApplyPatchType:
		w.Verb = "apply"
	case patchType == types.MergePatchType:
		w.Verb = "patch"
	default:
		return w, apierrors.NewMethodNotSupported(resourceOf(kind), string(patchType))
	}
	return w, nil
}

func (h *Hub) intercepted(w write, intercept func(Call) error) (any, error) {
	var injected error
	if intercept != nil {
		injected = intercept(w.Call)
	}
	if injected != nil && !errors.Is(injected, ErrAnswerLost) {
		return nil, injected
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	object, err := h.perform(w)
	if err == nil && !w.DryRun {
		h.writes = append(h.writes, w.Call)
	}
	return object, cmp.Or(injected, err)
}
