package sim

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
)

// FieldManager owns all that the simulation writes.
const FieldManager = "demo-provisioner"

// parallel bounds the requests that are made at once.
const parallel = 16

// Simulation runs the simulated provisioners on one hub.
type Simulation struct {
	client      dynamic.Interface
	discovery   discovery.DiscoveryInterface
	log         *slog.Logger
	kinds       map[schema.GroupKind]Kind
	controllers []Controller
	// kubeconfig is empty if there is no workload API server.
	kubeconfig string
}

// Install gives the hub the back ends' kinds and seeds, and returns once they are served.
func Install(ctx context.Context, config *rest.Config, log *slog.Logger, backends ...Backend) (*Simulation, error) {
	config = rest.CopyConfig(config)
	config.QPS = -1
	config.WarningHandler = rest.NoWarnings{}
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("making a client for the hub: %w", err)
	}
	discoveryClient, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("making a discovery client for the hub: %w", err)
	}
	m := &Simulation{client: client, discovery: discoveryClient, log: log, kinds: map[schema.GroupKind]Kind{}}
	var seeds []*Object
	for _, backend := range backends {
		for _, kind := range backend.Kinds {
			if _, declared := m.kinds[kind.GroupKind()]; !declared {
				m.kinds[kind.GroupKind()] = kind
			}
		}
		seeds = append(seeds, backend.Seeds...)
		m.controllers = append(m.controllers, backend.Controllers...)
	}
	if err := m.installCRDs(ctx, slices.Collect(maps.Values(m.kinds))); err != nil {
		return nil, fmt.Errorf("installing CRDs: %w", err)
	}
	for _, kind := range []Kind{Namespace, ConfigMap, Secret, Event} {
		m.kinds[kind.GroupKind()] = kind
	}
	m.controllers = append(m.controllers, Controller{Kind: Namespace, Step: emptyNamespace, builtIn: true})
	for kind := range maps.Values(m.kinds) {
		m.controllers = append(m.controllers, Controller{Kind: kind, Step: collectGarbage, builtIn: true})
	}
	return m, m.applySeeds(ctx, seeds)
}

func (m *Simulation) installCRDs(ctx context.Context, kinds []Kind) error {
	err := inParallel(kinds, func(kind Kind) error {
		crd := kind.crd()
		_, err := m.client.Resource(definition.Resource()).Apply(ctx, crd.GetName(), crd, metav1.ApplyOptions{FieldManager: FieldManager})
		// A conflict means that someone has installed the real CRD, which is the better one.
		if apierrors.IsConflict(err) {
			return nil
		}
		return err
	})
	if err != nil {
		return err
	}
	return wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		// Discovery fails in part while groups are being added, and what it leaves out is waited for.
		_, lists, _ := m.discovery.ServerGroupsAndResources()
		served, err := discovery.GroupVersionResources(lists)
		return !slices.ContainsFunc(kinds, func(kind Kind) bool {
			_, ok := served[kind.Resource()]
			return !ok
		}), err
	})
}

func (m *Simulation) applySeeds(ctx context.Context, seeds []*Object) error {
	for _, seed := range seeds {
		if namespace := seed.GetNamespace(); namespace != "" {
			seeds = append(seeds, Namespace.New("", namespace, nil))
		}
	}
	var clusterScoped, namespaced []*Object
	seen := map[query]bool{}
	for _, seed := range seeds {
		switch {
		case seen[byName(seed)]:
		case seed.GetNamespace() == "":
			clusterScoped = append(clusterScoped, seed)
		default:
			namespaced = append(namespaced, seed)
		}
		seen[byName(seed)] = true
	}
	for _, batch := range [][]*Object{clusterScoped, namespaced} {
		err := inParallel(batch, func(seed *Object) error { return withObjectName(seed, m.applySeed(ctx, seed.DeepCopy())) })
		if err != nil {
			return fmt.Errorf("seeding the hub: %w", err)
		}
	}
	return nil
}

func (m *Simulation) applySeed(ctx context.Context, seed *Object) error {
	kind, declared := m.kinds[seed.GroupVersionKind().GroupKind()]
	if !declared {
		return fmt.Errorf("no back end declares the kind %s", seed.GroupVersionKind().GroupKind())
	}
	status := Field[Map](seed, "status")
	if !kind.NoStatus {
		delete(seed.Object, "status")
	}
	live, err := m.resource(seed).Apply(ctx, seed.GetName(), seed, forced)
	if err != nil {
		return err
	}
	if status == nil || kind.NoStatus {
		return nil
	}
	report := kind.New(seed.GetNamespace(), seed.GetName(), Map{"status": status})
	for _, part := range append(Items(report, "status", "conditions"), &Object{Object: status}) {
		if _, has := part.Object["observedGeneration"]; has {
			part.Object["observedGeneration"] = live.GetGeneration()
		}
	}
	_, err = m.resource(seed).ApplyStatus(ctx, seed.GetName(), report, forced)
	return err
}

var forced = metav1.ApplyOptions{FieldManager: FieldManager, Force: true}

func (m *Simulation) resource(object *Object) dynamic.ResourceInterface {
	gvk := object.GroupVersionKind()
	return m.client.Resource(Kind{Group: gvk.Group, Version: gvk.Version, Name: gvk.Kind}.Resource()).Namespace(object.GetNamespace())
}

func inParallel[T any](items []T, do func(T) error) error {
	var group errgroup.Group
	group.SetLimit(parallel)
	for _, item := range items {
		group.Go(func() error { return do(item) })
	}
	return group.Wait()
}

func withObjectName(object *Object, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s %s/%s: %w", object.GetKind(), object.GetNamespace(), object.GetName(), err)
}
