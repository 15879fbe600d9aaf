package fleet

import (
	"context"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/platform"
	"slipway.dev/slipway/internal/store"
)

// Access is the ways into a cluster.
type Access struct {
	Endpoints   []cluster.Endpoint
	CanDownload bool
}

func (s *Service) access(ctx context.Context, caller identity.Caller, c cluster.Cluster) (access Access, err error) {
	if c.Phase != cluster.Deleted {
		org, _ := s.Config.Org(c.Org)
		access.CanDownload = caller.MayDownloadKubeconfig(org) == nil
		access.Endpoints, err = s.Store.Endpoints(ctx, c.ID)
	}
	return access, err
}

// Kubeconfig reads the kubeconfig of one of a cluster's entrances from its hub. It hands out none that it could not audit.
func (s *Service) Kubeconfig(ctx context.Context, caller identity.Caller, orgName, name, endpoint string) ([]byte, error) {
	c, err := s.cluster(ctx, caller, orgName, name)
	if err != nil {
		return nil, err
	}
	org, _ := s.Config.Org(orgName)
	if err := caller.MayDownloadKubeconfig(org); err != nil {
		return nil, err
	}
	access, err := s.access(ctx, caller, c)
	if err != nil {
		return nil, err
	}
	var kubeconfig []byte
	at := slices.IndexFunc(access.Endpoints, func(e cluster.Endpoint) bool { return e.Name == endpoint && e.Kubeconfig.Name != "" })
	if hub, watched := s.Hubs[c.Hub]; watched && at >= 0 {
		hubCtx, cancel := context.WithTimeout(ctx, platform.ReadTimeout)
		defer cancel()
		kubeconfig, err = hub.Target.Secret(hubCtx, access.Endpoints[at].Kubeconfig)
		if err != nil {
			return nil, platform.HubReadMessage(c.Hub, err)
		}
	}
	subject := strings.TrimSuffix(c.Name+"/"+endpoint, "/")
	switch {
	case endpoint == "" && len(access.Endpoints) > 0 && access.Endpoints[0].Name != "":
		return nil, cluster.Refuse(cluster.Invalid, "%s has a kubeconfig for each of its entrances. Name one, such as %s.",
			c.Name, access.Endpoints[0].Name)
	case len(kubeconfig) == 0:
		return nil, cluster.Refuse(cluster.Conflict, "The hub has no kubeconfig for %s. It appears once the control plane is up.", subject)
	}
	if err := s.Store.Write(ctx, func(tx *store.Tx) error {
		return tx.Audit(ctx, store.AuditRow{Actor: caller.Person, Action: "KubeconfigDownloaded", Org: c.Org, Subject: subject, Cluster: c.Name})
	}); err != nil {
		return nil, err
	}
	return kubeconfig, nil
}
