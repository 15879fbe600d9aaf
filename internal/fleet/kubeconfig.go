package fleet

import (
	"context"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/store"
)

// Access is the ways into a cluster.
type Access struct {
	Endpoints   []cluster.Endpoint
	CanDownload bool
	// Personal is set if the org lets people in as themselves.
	Personal bool
}

func (s *Service) access(ctx context.Context, caller identity.Caller, c cluster.Cluster) (access Access, err error) {
	if c.Phase != cluster.Deleted {
		org, _ := s.Config.Org(c.Org)
		access.CanDownload = caller.MayDownloadKubeconfig(org) == nil
		access.Personal = len(org.Access) > 0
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
	revocations, err := s.Store.Revocations(ctx, c.ID)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(revocations, func(r cluster.Revocation) bool { return r.User.ID == caller.ID }) {
		return nil, cluster.Refuse(cluster.Forbidden, "An admin has revoked your access to %s.", c.Name)
	}
	secret, err := s.KubeconfigSecret(ctx, c, endpoint)
	if err != nil {
		return nil, err
	}
	kubeconfig, err := s.ReadKubeconfig(ctx, c, secret)
	if err != nil {
		return nil, err
	}
	subject := strings.TrimSuffix(c.Name+"/"+endpoint, "/")
	if err := s.Store.Write(ctx, func(tx *store.Tx) error {
		return tx.Audit(ctx, store.AuditRow{Actor: caller.Person, Action: "KubeconfigDownloaded", Org: c.Org, Subject: subject, Cluster: c.Name})
	}); err != nil {
		return nil, err
	}
	return kubeconfig, nil
}
