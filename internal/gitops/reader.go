// Package gitops reads what Flux and Argo CD report on a hub, and says how far a commit has come through them. It writes nothing to
// the hub.
package gitops

import (
	"context"
	"fmt"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"slipway.dev/slipway/internal/hub"
)

var (
	gitRepositoryKind = schema.GroupKind{Group: "source.toolkit.fluxcd.io", Kind: "GitRepository"}
	kustomizationKind = schema.GroupKind{Group: "kustomize.toolkit.fluxcd.io", Kind: "Kustomization"}
	applicationKind   = schema.GroupKind{Group: "argoproj.io", Kind: "Application"}
)

// Kinds are what a Reader lists, in all namespaces.
var Kinds = []schema.GroupKind{gitRepositoryKind, kustomizationKind, applicationKind}

// Reader reads the Flux and Argo CD objects of one hub.
type Reader struct {
	client *hub.Client

	// mu guards the last snapshot that readSince made, and when that began.
	mu     sync.Mutex
	last   snapshot
	lastAt time.Time
}

// NewReader returns a Reader without calling the hub.
func NewReader(client *hub.Client) *Reader { return &Reader{client: client} }

// snapshot is what the engines of a hub reported at one time.
type snapshot struct {
	hub      string
	appliers []applier
	// forbidden is a kind that the hub serves and Slipway may not list, if there is one.
	forbidden schema.GroupKind
}

// readSince reuses a snapshot that began after notBefore, so that a batch of requests lists the hub's objects once.
func (r *Reader) readSince(ctx context.Context, notBefore time.Time) (snapshot, error) {
	r.mu.Lock()
	last, lastAt := r.last, r.lastAt
	r.mu.Unlock()
	if lastAt.After(notBefore) {
		return last, nil
	}
	began := time.Now()
	s, err := r.read(ctx)
	if err != nil {
		return s, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.last, r.lastAt = s, began
	return s, nil
}

func (r *Reader) read(ctx context.Context) (snapshot, error) {
	s := snapshot{hub: r.client.Name}
	// The sources are listed after the Kustomizations, so that they are never the older of the two.
	kustomizations, err := list[kustomization](ctx, r.client, kustomizationKind, &s)
	if err != nil {
		return s, err
	}
	repositories, err := list[gitRepository](ctx, r.client, gitRepositoryKind, &s)
	if err != nil {
		return s, err
	}
	applications, err := list[application](ctx, r.client, applicationKind, &s)
	if err != nil {
		return s, err
	}
	s.appliers = append(fluxAppliers(kustomizations, repositories), argoAppliers(applications)...)
	return s, nil
}

// list returns nothing for a kind that the hub does not serve or Slipway may not list, and notes the latter in the snapshot.
func list[T any](ctx context.Context, client *hub.Client, kind schema.GroupKind, s *snapshot) (objects []T, err error) {
	api, err := client.KnownAPI()
	if err != nil {
		return nil, fmt.Errorf("asking hub %s what it serves: %w", client.Name, err)
	}
	resource, served := api.Resource(kind.WithVersion(""))
	if !served {
		return nil, nil
	}
	found, err := client.Dynamic.Resource(resource).List(ctx, metav1.ListOptions{})
	if apierrors.IsForbidden(err) {
		s.forbidden = kind
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("listing %s on hub %s: %w", kind, client.Name, err)
	}
	for _, item := range found.Items {
		var object T
		// One object of an unexpected shape must not hide the others.
		if runtime.DefaultUnstructuredConverter.FromUnstructured(item.Object, &object) == nil {
			objects = append(objects, object)
		}
	}
	return objects, nil
}

// explainNoApplier says why the snapshot has nothing to tell about a change.
func (s snapshot) explainNoApplier() string {
	const fallback = ", so it can only tell when the hub shows the change."
	if !s.forbidden.Empty() {
		return fmt.Sprintf("Slipway has no right to list %s on hub %s", s.forbidden, s.hub) + fallback
	}
	return "Slipway finds no Flux Kustomization or Argo CD Application for this folder on hub " + s.hub + fallback
}
