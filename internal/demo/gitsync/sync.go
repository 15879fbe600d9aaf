package gitsync

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"reflect"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery/git"
	"slipway.dev/slipway/internal/demo/sim"
	"slipway.dev/slipway/internal/driver"
)

// FieldManager is the server-side apply manager under which the Git sync writes to the hub.
const FieldManager = "demo-git-sync"

// ownerLabel is the one with which Flux marks what it applies.
const ownerLabel = "kustomize.toolkit.fluxcd.io/name"

// retryEvery is the number of polls between two tries of a commit that did not fully apply.
const retryEvery = 8

// Sync applies a repository's main branch to a hub.
type Sync struct {
	repository    *git.Target
	inventoryFile string
	client        dynamic.Interface
	mapper        *restmapper.DeferredDiscoveryRESTMapper
	log           *slog.Logger

	inventory inventory
	// applied holds each object as it was last applied, so that unchanged objects are not sent to the hub again.
	applied map[cluster.Ref]*sim.Object
}

// New returns a Sync that remembers what it applied in inventoryFile.
func New(repository, inventoryFile string, hub *rest.Config, log *slog.Logger) (*Sync, error) {
	hub = rest.CopyConfig(hub)
	hub.QPS, hub.WarningHandler = -1, rest.NoWarnings{}
	client, err := dynamic.NewForConfig(hub)
	if err != nil {
		return nil, err
	}
	discoveryClient, err := discovery.NewDiscoveryClientForConfig(hub)
	if err != nil {
		return nil, err
	}
	known, err := loadInventory(inventoryFile)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", inventoryFile, err)
	}
	branch, err := git.New(git.Options{URL: repository, Branch: Branch})
	if err != nil {
		return nil, err
	}
	return &Sync{
		repository: branch, inventoryFile: inventoryFile, client: client, log: log,
		mapper:    restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(discoveryClient)),
		inventory: known, applied: map[cluster.Ref]*sim.Object{},
	}, nil
}

// Run polls the repository and applies each new commit to the hub, until ctx ends.
func (s *Sync) Run(ctx context.Context, poll time.Duration) {
	var seen git.Snapshot
	var lastError string
	for polls := 0; ctx.Err() == nil; polls++ {
		tip, err := s.repository.Read(ctx, seen)
		retry := lastError != "" && polls%retryEvery == 0
		if err == nil && (tip.Commit != seen.Commit || retry) {
			seen = tip
			err = s.sync(ctx, tip.Files)
			if err == nil {
				lastError = ""
			}
		}
		if err != nil && err.Error() != lastError && ctx.Err() == nil {
			lastError = err.Error()
			s.log.Warn("the Git sync could not apply everything, and will try again", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(poll):
		}
	}
}

// sync applies one commit's files. It carries on past objects that fail, and returns all their errors.
func (s *Sync) sync(ctx context.Context, files map[string]string) error {
	built := buildFiles(files)
	var faults []error
	for _, name := range slices.Sorted(maps.Keys(built.broken)) {
		faults = append(faults, fmt.Errorf("%s: %w", name, built.broken[name]))
	}

	// The inventory is saved first, so that nothing is forgotten if the demo dies while applying.
	wanted := inventory{}
	for _, m := range built.manifests {
		wanted.add(m)
	}
	maps.Copy(s.inventory, wanted)
	if err := s.inventory.save(s.inventoryFile); err != nil {
		return err
	}
	// Cluster-scoped objects go first, because a Namespace must exist before the objects in it.
	slices.SortStableFunc(built.manifests, func(a, b manifest) int { return min(len(a.GetNamespace()), 1) - min(len(b.GetNamespace()), 1) })
	for _, m := range built.manifests {
		if err := s.apply(ctx, m.Object); err != nil {
			faults = append(faults, fmt.Errorf("%s: %s: %w", m.via[len(m.via)-1], driver.RefOf(m.Object), err))
		}
	}
	for ref, e := range s.inventory {
		if _, stays := wanted[ref]; stays || built.brokenAlong(e.Via) {
			continue
		}
		if err := s.prune(ctx, ref); err != nil {
			faults = append(faults, fmt.Errorf("pruning %s: %w", ref, err))
		}
	}
	return errors.Join(append(faults, s.inventory.save(s.inventoryFile))...)
}

func (s *Sync) apply(ctx context.Context, wanted *sim.Object) error {
	ref := driver.RefOf(wanted)
	if reflect.DeepEqual(s.applied[ref], wanted) {
		return nil
	}
	resource, err := s.resource(ref, wanted.GroupVersionKind().Version)
	if err != nil {
		return err
	}
	marked := wanted.DeepCopy()
	if err := unstructured.SetNestedField(marked.Object, FieldManager, "metadata", "labels", ownerLabel); err != nil {
		return err
	}
	live, err := resource.Apply(ctx, ref.Name, marked, metav1.ApplyOptions{FieldManager: FieldManager, Force: true})
	if err != nil {
		return err
	}
	if sim.Deleting(live) {
		return errors.New("an older object of that name is still being deleted")
	}
	s.applied[ref] = wanted
	return nil
}

func (s *Sync) prune(ctx context.Context, ref cluster.Ref) error {
	resource, err := s.resource(ref)
	if err == nil {
		err = deleteOurs(ctx, resource, ref.Name)
	}
	if err != nil && !apierrors.IsNotFound(err) && !meta.IsNoMatchError(err) {
		return err
	}
	delete(s.inventory, ref)
	delete(s.applied, ref)
	return nil
}

// deleteOurs deletes an object only if it has the Git sync's label. Without that, someone else created it.
func deleteOurs(ctx context.Context, resource dynamic.ResourceInterface, name string) error {
	live, err := resource.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if live.GetLabels()[ownerLabel] != FieldManager {
		return nil
	}
	return resource.Delete(ctx, name, *metav1.NewPreconditionDeleteOptions(string(live.GetUID())))
}

func (s *Sync) resource(ref cluster.Ref, version ...string) (dynamic.ResourceInterface, error) {
	kind := schema.GroupKind{Group: ref.Group, Kind: ref.Kind}
	mapping, err := s.mapper.RESTMapping(kind, version...)
	if meta.IsNoMatchError(err) {
		s.mapper.Reset()
		mapping, err = s.mapper.RESTMapping(kind, version...)
	}
	if err != nil {
		return nil, err
	}
	if mapping.Scope.Name() == meta.RESTScopeNameRoot {
		return s.client.Resource(mapping.Resource), nil
	}
	return s.client.Resource(mapping.Resource).Namespace(ref.Namespace), nil
}
