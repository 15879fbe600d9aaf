package policy

import (
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
)

// MayDownloadKubeconfig returns nil if the actor holds one of the roles that the org allows that.
func (a Actor) MayDownloadKubeconfig(org config.Org) error {
	if slices.ContainsFunc(org.KubeconfigRoles, func(role string) bool { return inAny(a.User, org.Groups.ByRole()[role]) }) {
		return nil
	}
	return cluster.Refuse(cluster.Forbidden, "%s does not let your role download kubeconfigs. An operator can allow it with kubeconfigRoles.",
		org.Title)
}
