package portal

import (
	"context"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/store"
)

// Access is the ways into a cluster.
type Access struct {
	Entrances   []cluster.Entrance
	CanDownload bool
}

func (p *Portal) access(ctx context.Context, caller Caller, c cluster.Cluster) (access Access, err error) {
	if c.Phase != cluster.Deleted {
		org, _ := p.parts.Config.Org(c.Org)
		access.CanDownload = caller.MayDownloadKubeconfig(org) == nil
		access.Entrances, err = p.parts.Store.Entrances(ctx, c.ID)
	}
	return access, err
}

// Kubeconfig reads the kubeconfig of one of a cluster's entrances from its hub. It hands out none that it could not audit.
func (p *Portal) Kubeconfig(ctx context.Context, caller Caller, orgName, name, entrance string) ([]byte, error) {
	c, err := p.cluster(ctx, caller, orgName, name)
	if err != nil {
		return nil, err
	}
	org, _ := p.parts.Config.Org(orgName)
	if err := caller.MayDownloadKubeconfig(org); err != nil {
		return nil, err
	}
	access, err := p.access(ctx, caller, c)
	if err != nil {
		return nil, err
	}
	var kubeconfig []byte
	at := slices.IndexFunc(access.Entrances, func(e cluster.Entrance) bool { return e.Name == entrance && e.Kubeconfig.Name != "" })
	if hub, watched := p.parts.Hubs[c.Hub]; watched && at >= 0 {
		hubCtx, cancel := context.WithTimeout(ctx, checkTime)
		defer cancel()
		if kubeconfig, err = hub.Target.Secret(hubCtx, access.Entrances[at].Kubeconfig); err != nil {
			return nil, unreadable(c.Hub, err)
		}
	}
	subject := strings.TrimSuffix(c.Name+"/"+entrance, "/")
	switch {
	case entrance == "" && len(access.Entrances) > 0 && access.Entrances[0].Name != "":
		return nil, cluster.Refuse(cluster.Invalid, "%s has a kubeconfig for each of its entrances. Name one, such as %s.", c.Name, access.Entrances[0].Name)
	case len(kubeconfig) == 0:
		return nil, cluster.Refuse(cluster.Conflict, "The hub has no kubeconfig for %s. It appears once the control plane is up.", subject)
	}
	if err := p.parts.Store.Write(ctx, func(tx *store.Tx) error {
		return tx.Audit(ctx, store.AuditRow{Actor: caller.Person, Action: "KubeconfigDownloaded", Org: c.Org, Subject: subject})
	}); err != nil {
		return nil, err
	}
	return kubeconfig, nil
}

// unreadable words a failed read of a hub without quoting the hub.
func unreadable(hub string, err error) error {
	if apierrors.IsForbidden(err) {
		return cluster.Refuse(cluster.Conflict, "Slipway has no right to read this on hub %s. Ask an operator to grant it.", hub)
	}
	return cluster.Refuse(cluster.Conflict, "Hub %s could not be read just now. Try again.", hub)
}
