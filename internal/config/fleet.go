package config

import "slipway.dev/slipway/internal/cluster"

// ByRole returns the groups under the names of their roles.
func (g Groups) ByRole() map[string][]string {
	return map[string][]string{"viewer": g.Viewer, "member": g.Member, "admin": g.Admin}
}

func (m *mistakes) fleet(key cluster.Path, org Org) {
	for i, role := range org.KubeconfigRoles {
		if _, known := org.Groups.ByRole()[role]; !known {
			m.add(key.Key("kubeconfigRoles").Index(i), "must be viewer, member or admin")
		}
	}
}
