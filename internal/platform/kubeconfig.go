package platform

import (
	"context"

	"slipway.dev/slipway/internal/cluster"
)

// KubeconfigSecret returns where the hub keeps the admin kubeconfig of one of a cluster's endpoints. It is the zero value if there is none.
func (p *Platform) KubeconfigSecret(ctx context.Context, c cluster.Cluster, endpoint string) (cluster.SecretKey, error) {
	endpoints, err := p.Store.Endpoints(ctx, c.ID)
	if err != nil {
		return cluster.SecretKey{}, err
	}
	if c.Phase == cluster.Deleted {
		return cluster.SecretKey{}, nil
	}
	for _, e := range endpoints {
		if e.Name == endpoint {
			return e.Kubeconfig, nil
		}
	}
	if endpoint == "" && len(endpoints) > 0 {
		return cluster.SecretKey{}, cluster.Refuse(cluster.Invalid, "%s has a kubeconfig for each of its entrances. Name one, such as %s.",
			c.Name, endpoints[0].Name)
	}
	return cluster.SecretKey{}, nil
}

// ReadKubeconfig reads an admin kubeconfig from a cluster's hub. It must be neither stored nor logged.
func (p *Platform) ReadKubeconfig(ctx context.Context, c cluster.Cluster, secret cluster.SecretKey) (kubeconfig []byte, err error) {
	if hub, watched := p.Hubs[c.Hub]; watched && secret.Name != "" {
		ctx, cancel := context.WithTimeout(ctx, ReadTimeout)
		defer cancel()
		kubeconfig, err = hub.Target.Secret(ctx, secret)
		if err != nil {
			return nil, HubReadMessage(c.Hub, err)
		}
	}
	if len(kubeconfig) == 0 {
		return nil, cluster.Refuse(cluster.Conflict, "The hub has no kubeconfig for %s. It appears once the control plane is up.", c.Name)
	}
	return kubeconfig, nil
}
