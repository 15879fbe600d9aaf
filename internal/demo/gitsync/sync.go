package gitsync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path"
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

// retryEvery is the number of polls between two tries of a commit that could not be applied.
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

// New returns a Sync that remembers what it applied in inventoryFile. The hub must have the repository's Backend.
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
			err = s.reconcile(ctx, tip)
			if err == nil {
				lastError = ""
			}
		}
		if err != nil && err.Error() != lastError && ctx.Err() == nil {
			lastError = err.Error()
			s.log.Warn("the Git sync could not apply the branch, and will try again", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(poll):
		}
	}
}

// reconcile syncs one commit unless the Kustomization is suspended, and reports each step as Flux does.
func (s *Sync) reconcile(ctx context.Context, tip git.Snapshot) error {
	if err := s.reportFetched(ctx, tip.Commit); err != nil {
		return err
	}
	kustomization, err := s.own(Kustomization).Get(ctx, Name, metav1.GetOptions{})
	if err != nil {
		return fmt.Errorf("reading the Kustomization: %w", err)
	}
	if sim.Field[bool](kustomization, "spec", "suspend") {
		return errors.New("its Kustomization is suspended")
	}
	revision := revisionOf(tip.Commit)
	status := sim.Map{
		"lastAttemptedRevision": revision,
		"lastAppliedRevision":   sim.Field[string](kustomization, "status", "lastAppliedRevision"),
		"inventory":             s.inventory.asStatus(),
	}
	if err := s.reportReady(ctx, kustomization, status, "Unknown", "Progressing", "Reconciliation in progress"); err != nil {
		return err
	}
	if err := s.sync(ctx, tip.Files); err != nil {
		failed, _ := errors.AsType[failure](err)
		return errors.Join(err, s.reportReady(ctx, kustomization, status, "False", cmp.Or(failed.reason, "ReconciliationFailed"), err.Error()))
	}
	status["lastAppliedRevision"], status["inventory"] = revision, s.inventory.asStatus()
	return s.reportReady(ctx, kustomization, status, "True", "ReconciliationSucceeded", "Applied revision: "+revision)
}

// sync applies one commit's files. As in Flux, one file that cannot be built or one object that the hub refuses stops all the others.
func (s *Sync) sync(ctx context.Context, files map[string]string) error {
	objects, err := build(files, ".")
	if err != nil {
		return failure{err, "BuildFailed"}
	}
	// The hub cannot try an object before its Namespace and its CRD exist, so those are a stage of their own.
	var definitions, others []*sim.Object
	wanted := inventory{}
	for _, object := range objects {
		wanted[driver.RefOf(object)] = true
		if kind := object.GetKind(); kind == "Namespace" || kind == "CustomResourceDefinition" {
			definitions = append(definitions, object)
		} else {
			others = append(others, object)
		}
	}
	for _, stage := range [][]*sim.Object{definitions, others} {
		if err := s.applyAll(ctx, stage); err != nil {
			return err
		}
	}
	for ref := range s.inventory {
		if wanted[ref] {
			continue
		}
		if err := s.prune(ctx, ref); err != nil {
			return failure{fmt.Errorf("%s delete failed: %w", describe(ref), err), "PruneFailed"}
		}
	}
	return s.inventory.save(s.inventoryFile)
}

// applyAll writes nothing unless every changed object passes a dry run.
func (s *Sync) applyAll(ctx context.Context, objects []*sim.Object) error {
	objects = slices.DeleteFunc(objects, func(o *sim.Object) bool { return reflect.DeepEqual(s.applied[driver.RefOf(o)], o) })
	for _, object := range objects {
		if _, err := s.apply(ctx, object, metav1.DryRunAll); err != nil {
			return fmt.Errorf("%s dry-run failed: %w", describe(driver.RefOf(object)), err)
		}
	}
	// The inventory is saved first, so that nothing is forgotten if the demo dies while applying.
	for _, object := range objects {
		s.inventory[driver.RefOf(object)] = true
	}
	if err := s.inventory.save(s.inventoryFile); err != nil {
		return err
	}
	var faults []error
	for _, object := range objects {
		ref := driver.RefOf(object)
		switch live, err := s.apply(ctx, object); {
		case err != nil:
			return fmt.Errorf("%s apply failed: %w", describe(ref), err)
		case sim.Deleting(live):
			faults = append(faults, fmt.Errorf("%s apply failed: an older object of that name is still being deleted", describe(ref)))
		default:
			s.applied[ref] = object
		}
	}
	return cmp.Or(faults...)
}

// describe names an object as Flux's messages do.
func describe(ref cluster.Ref) string { return path.Join(ref.Kind, ref.Namespace, ref.Name) }

func (s *Sync) apply(ctx context.Context, wanted *sim.Object, dryRun ...string) (*sim.Object, error) {
	ref := driver.RefOf(wanted)
	resource, err := s.resource(ref, wanted.GroupVersionKind().Version)
	if err != nil {
		return nil, err
	}
	marked := wanted.DeepCopy()
	if err := unstructured.SetNestedField(marked.Object, FieldManager, "metadata", "labels", ownerLabel); err != nil {
		return nil, err
	}
	return resource.Apply(ctx, ref.Name, marked, metav1.ApplyOptions{FieldManager: FieldManager, Force: true, DryRun: dryRun})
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
