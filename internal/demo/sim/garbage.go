package sim

import (
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// collectGarbage deletes an object whose owners are all gone, and
// carries out the foreground and orphan policies of one that is being deleted.
func collectGarbage(s *Step, object *Object) error {
	switch finalizers := object.GetFinalizers(); {
	case !Deleting(object):
		return deleteIfOwnerless(s, object)
	case slices.Contains(finalizers, metav1.FinalizerOrphanDependents):
		return orphanDependents(s, object)
	case slices.Contains(finalizers, metav1.FinalizerDeleteDependents):
		if dependents := s.find(query{owner: object.GetUID()}); len(dependents) > 0 {
			return s.Delete(dependents...)
		}
		return s.RemoveFinalizer(object, metav1.FinalizerDeleteDependents)
	}
	return nil
}

func deleteIfOwnerless(s *Step, object *Object) error {
	owners := object.GetOwnerReferences()
	if len(owners) == 0 {
		return nil
	}
	for _, owner := range owners {
		gone, err := ownerIsGone(s, object.GetNamespace(), owner)
		if err != nil {
			return fmt.Errorf("looking for the owner %s: %w", owner.Name, err)
		}
		if !gone {
			return nil
		}
	}
	return s.Delete(object)
}

func ownerIsGone(s *Step, namespace string, owner metav1.OwnerReference) (bool, error) {
	kind, declared := s.Kind(schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).Group, owner.Kind)
	if !declared {
		return false, nil
	}
	if kind.ClusterScoped {
		namespace = ""
	}
	if seen := s.Get(kind, namespace, owner.Name); seen != nil && seen.GetUID() == owner.UID {
		return false, nil
	}
	// Each kind has its own watch, so a dependent can come into view before its owner.
	live, err := s.simulation.client.Resource(kind.Resource()).Namespace(namespace).Get(s.ctx, owner.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return true, nil
	}
	return err == nil && live.GetUID() != owner.UID, err
}

func orphanDependents(s *Step, owner *Object) error {
	for _, dependent := range s.find(query{owner: owner.GetUID()}) {
		others := []any{}
		for _, reference := range Items(dependent, "metadata", "ownerReferences") {
			if Text(reference, "uid") != string(owner.GetUID()) {
				others = append(others, reference.Object)
			}
		}
		if err := s.Patch(dependent, Map{"metadata": Map{"ownerReferences": others}}); err != nil {
			return err
		}
	}
	return s.RemoveFinalizer(owner, metav1.FinalizerOrphanDependents)
}
