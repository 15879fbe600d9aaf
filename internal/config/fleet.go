package config

import (
	"k8s.io/apimachinery/pkg/labels"

	"slipway.dev/slipway/internal/cluster"
)

// ByRole returns the groups under the names of their roles.
func (g Groups) ByRole() map[string][]string {
	return map[string][]string{"viewer": g.Viewer, "member": g.Member, "admin": g.Admin}
}

func (m *mistakes) fleet(key cluster.Path, org Org) {
	if _, err := labels.Parse(org.ClusterSelector); err != nil {
		m.add(key.Key("clusterSelector"), "must be a label selector, such as team=acme: %v", err)
	}
	for i, role := range org.KubeconfigRoles {
		if _, known := org.Groups.ByRole()[role]; !known {
			m.add(key.Key("kubeconfigRoles").Index(i), "must be viewer, member or admin")
		}
	}
}
