package sim

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
)

// emptyNamespace deletes all that a terminating namespace holds, of any kind, and then lets it go.
func emptyNamespace(s *Step, namespace *Object) error {
	if !Deleting(namespace) || len(Field[[]any](namespace, "spec", "finalizers")) == 0 {
		return nil
	}
	lists, err := s.simulation.discovery.ServerPreferredNamespacedResources()
	if err != nil {
		return fmt.Errorf("listing the hub's kinds: %w", err)
	}
	deletable := discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "delete"}}, lists)
	resources, err := discovery.GroupVersionResources(deletable)
	if err != nil {
		return err
	}
	for resource := range resources {
		client := s.simulation.client.Resource(resource).Namespace(namespace.GetName())
		content, err := client.List(s.ctx, metav1.ListOptions{})
		if err != nil {
			return fmt.Errorf("listing %s: %w", resource.Resource, err)
		}
		for _, object := range content.Items {
			s.retry = true
			if Deleting(&object) {
				continue
			}
			if err := client.Delete(s.ctx, object.GetName(), metav1.DeleteOptions{}); err != nil {
				return withObjectName(&object, err)
			}
		}
	}
	if s.retry {
		return nil
	}
	delete(namespace.Object, "spec")
	_, err = s.simulation.resource(namespace).Update(s.ctx, namespace, metav1.UpdateOptions{}, "finalize")
	return err
}
