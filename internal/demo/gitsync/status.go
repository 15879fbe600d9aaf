package gitsync

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"

	"slipway.dev/slipway/internal/demo/sim"
)

// The namespace and name of the GitRepository and the Kustomization on which the sync reports. Pages show the name.
const (
	Namespace = "flux-system"
	Name      = "demo-stand-in"
)

// The kinds of Flux that the sync stands in for.
var (
	GitRepository = sim.Kind{Group: "source.toolkit.fluxcd.io", Version: "v1", Name: "GitRepository"}
	Kustomization = sim.Kind{Group: "kustomize.toolkit.fluxcd.io", Version: "v1", Name: "Kustomization"}
)

// Backend returns the kinds and objects that a hub needs before a Sync of the repository can run.
func Backend(repository string) sim.Backend {
	return sim.Backend{Kinds: []sim.Kind{GitRepository, Kustomization}, Seeds: []*sim.Object{
		GitRepository.New(Namespace, Name, sim.Map{"spec": sim.Map{"url": repository, "ref": sim.Map{"branch": Branch}}}),
		Kustomization.New(Namespace, Name, sim.Map{"spec": sim.Map{
			"path": "./", "prune": true, "sourceRef": sim.Map{"kind": GitRepository.Name, "name": Name},
		}}),
	}}
}

// failure is an error with the reason that Flux gives for its kind.
type failure struct {
	error
	reason string
}

func revisionOf(commit string) string { return Branch + "@sha1:" + commit }

func (s *Sync) own(kind sim.Kind) dynamic.ResourceInterface {
	return s.client.Resource(kind.Resource()).Namespace(Namespace)
}

func (s *Sync) reportFetched(ctx context.Context, commit string) error {
	return s.writeStatus(ctx, GitRepository, sim.Map{"artifact": sim.Map{"revision": revisionOf(commit)}})
}

// reportReady writes the Kustomization's Ready condition, with the other fields of its status.
func (s *Sync) reportReady(ctx context.Context, kustomization *sim.Object, fields sim.Map, status, reason, message string) error {
	fields["conditions"] = []any{sim.Map{
		"type": "Ready", "status": status, "reason": reason, "message": message,
		"observedGeneration": kustomization.GetGeneration(), "lastTransitionTime": time.Now().UTC().Format(time.RFC3339),
	}}
	return s.writeStatus(ctx, Kustomization, fields)
}

func (s *Sync) writeStatus(ctx context.Context, kind sim.Kind, status sim.Map) error {
	object := kind.New(Namespace, Name, sim.Map{"status": status})
	_, err := s.own(kind).ApplyStatus(ctx, Name, object, metav1.ApplyOptions{FieldManager: FieldManager, Force: true})
	if err != nil {
		return fmt.Errorf("writing the status of the %s: %w", kind.Name, err)
	}
	return nil
}

// asStatus returns the inventory in the form of Flux's status.
func (i inventory) asStatus() sim.Map {
	var ids []string
	for ref := range i {
		ids = append(ids, strings.Join([]string{ref.Namespace, ref.Name, ref.Group, ref.Kind}, "_"))
	}
	slices.Sort(ids)
	entries := []any{}
	for _, id := range ids {
		entries = append(entries, sim.Map{"id": id})
	}
	return sim.Map{"entries": entries}
}
