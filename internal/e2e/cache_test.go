package e2e

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/app"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/hub"
	"slipway.dev/slipway/internal/observe"
	"slipway.dev/slipway/internal/values"
)

func TestNoDriverHasSecretsOrWholeClustersCached(t *testing.T) {
	t.Parallel()
	for name, backEnd := range app.Drivers() {
		reads := backEnd.Info().Reads
		for _, read := range reads {
			if read.Group == "" && (read.Kind == "Secret" || read.Kind == driver.AnyKind) {
				t.Errorf("%s reads Secrets", name)
			}
			inCatalog := slices.ContainsFunc(reads, func(other driver.WatchedKind) bool { return other.Catalog && other.GroupKind == read.GroupKind })
			if read.Trim == nil && !inCatalog {
				t.Errorf("%s keeps all of each %s", name, read.Kind)
			}
		}
	}
}

// resourceLog notes each resource that is asked for.
type resourceLog struct {
	dynamic.Interface
	asked sync.Map
}

func (l *resourceLog) Resource(resource schema.GroupVersionResource) dynamic.NamespaceableResourceInterface {
	l.asked.Store(resource.Resource, true)
	return l.Interface.Resource(resource)
}

func TestTheObserverKeepsOnlyTheFieldsInUseAndAsksForNoSecret(t *testing.T) {
	t.Parallel()
	s := startSite(t, bareHub(t))
	s.as("admin").deliver(s.as("dev").submit(starter("lean", "hub", "variables: {environment: staging}")))
	s.addMachineDeployment("lean-workers", "lean")
	s.hub.Apply(t, s.as("admin").deliver(s.as("dev").submit(starter("synced", "git", "variables: {environment: staging}"))).Manifests)
	s.stop()

	db, err := app.OpenStore(t.Context(), s.app.Config(), slog.New(slog.DiscardHandler))
	must(t, err)
	defer db.Close()
	client, err := hub.Connect("hub", s.hub.Kubeconfig, "")
	must(t, err)
	resources := &resourceLog{Interface: client.Dynamic}
	client.Dynamic = resources
	observer := observe.New(client, app.Drivers(), db, time.Hour, slog.New(slog.DiscardHandler))
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()
	running.Go(func() { observer.Run(ctx) })
	eventually(t, "an unread hub", func() bool { return observer.Status().Initialized })

	cached := func(name string) (text string) {
		c, err := db.Cluster(ctx, "acme", name)
		must(t, err)
		objects, err := observer.Objects(ctx, c)
		must(t, err)
		for _, object := range objects {
			text += values.Marshal(object.Object)
		}
		return text
	}
	equal(t, "the cache has the spec of a labelled cluster from Git", strings.Contains(cached("synced"), "staging"), true)
	for text, want := range map[string]bool{"version: v1.": true, "MachinesReady": true, "managedFields": false, "staging": false, "dataSecretName": false} {
		equal(t, "the cache has "+text, strings.Contains(cached("lean"), text), want)
	}
	for resource, want := range map[string]bool{"clusters": true, "secrets": false} {
		_, asked := resources.asked.Load(resource)
		equal(t, "asked for "+resource, asked, want)
	}
}

// A list has pages of 50, and a survey takes 100 clusters at a time.
func TestAFleetOfSeveralPagesIsWholeOnceSlipwayIsReady(t *testing.T) {
	t.Parallel()
	const size = 120
	s := startSite(t, bareHub(t))
	s.stop()
	like := s.clusterObject("like")
	t.Cleanup(func() {
		must(t, s.hub.Resource(t, like).DeleteCollection(context.WithoutCancel(t.Context()), metav1.DeleteOptions{}, metav1.ListOptions{}))
	})
	s.hub.Restore(t, like, func(yield func(types.NamespacedName, []byte) bool) {
		for i := range size {
			object := s.clusterObject(fmt.Sprint("found-", i))
			object.SetUID(types.UID(object.GetName()))
			text, err := object.MarshalJSON()
			must(t, err)
			if !yield(types.NamespacedName{Namespace: s.namespace, Name: object.GetName()}, text) {
				return
			}
		}
	})
	s.restart()
	equal(t, "clusters", len(decode[apitypes.List[apitypes.Cluster]](s.as("dev").get("/clusters?limit=1000")).Items), size)
}
