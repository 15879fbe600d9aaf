package localhub

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
)

// aggregateRoles fills the ClusterRoles view, edit and admin, which a controller manager would do. Each includes the one before.
func aggregateRoles(ctx context.Context, config *rest.Config) error {
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return err
	}
	const group = "rbac.authorization.k8s.io"
	roles := client.Resource(schema.GroupVersionResource{Group: group, Version: "v1", Resource: "clusterroles"})
	for _, name := range []string{"view", "edit", "admin"} {
		parts, err := roles.List(ctx, metav1.ListOptions{LabelSelector: group + "/aggregate-to-" + name + "=true"})
		if err != nil {
			return err
		}
		var rules []any
		for _, part := range parts.Items {
			more, _, _ := unstructured.NestedSlice(part.Object, "rules")
			rules = append(rules, more...)
		}
		role := &unstructured.Unstructured{Object: map[string]any{"apiVersion": group + "/v1", "kind": "ClusterRole", "rules": rules}}
		role.SetName(name)
		if _, err := roles.Apply(ctx, name, role, metav1.ApplyOptions{FieldManager: "demo", Force: true}); err != nil {
			return err
		}
	}
	return nil
}
