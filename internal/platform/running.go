package platform

import (
	"context"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/store"
)

// CurrentRevision returns a delivered request as a revision: its Spec, its template and the operator's values.
func (p *Platform) CurrentRevision(ctx context.Context, c cluster.Cluster, delivered cluster.Request) (plan.Revision, error) {
	template, err := p.Store.Template(ctx, delivered)
	revision := p.Revision(c, delivered.Spec, template)
	revision.Delivered = delivered.Plan.Objects
	return revision, err
}

// Revision returns a Spec with its template and the operator's layers for it.
func (p *Platform) Revision(c cluster.Cluster, spec cluster.Spec, template cluster.Template) plan.Revision {
	// With no hub in sight, a cluster has to be taken for built.
	revision := plan.Revision{Spec: spec, Template: template, Built: c.ReadyRevision > 0 || c.Hub == ""}
	org, _ := p.Config.Org(c.Org)
	hub, _ := p.Config.Hub(c.Hub)
	revision.HubValues, _ = MergeLayers(hub.Values, template.Name)
	revision.Presets, _ = MergeLayers(org.Presets, template.Name)
	return revision
}

// LockedPaths returns what the config locks of a template, for a cluster's org and hub.
func (p *Platform) LockedPaths(c cluster.Cluster, template string) []cluster.Path {
	org, _ := p.Config.Org(c.Org)
	hub, _ := p.Config.Hub(c.Hub)
	_, locked := MergeLayers(slices.Concat(org.Presets, hub.Values), template)
	return locked
}

// TemplateSnapshot is a cluster's own copy of its template, with the lists that its hub gives today.
type TemplateSnapshot struct {
	cluster.Template
	// Newer is the catalog's template of that name, if it differs.
	Newer *cluster.Template
}

// TemplateSnapshot returns the template that a request was made with.
func (p *Platform) TemplateSnapshot(ctx context.Context, c cluster.Cluster, r cluster.Request) (TemplateSnapshot, error) {
	stored, err := p.Store.Template(ctx, r)
	if err != nil {
		return TemplateSnapshot{}, err
	}
	return p.compareWithCatalog(c, stored), nil
}

// BehindTemplates returns the ids of the clusters whose snapshot of their template differs from the catalog's.
func (p *Platform) BehindTemplates(ctx context.Context, clusters []store.Listing) (map[string]bool, error) {
	type place struct{ snapshot, org, hub string }
	differs, behind := map[place]bool{}, map[string]bool{}
	for _, c := range clusters {
		at := place{c.Snapshot, c.Org, c.Hub}
		if _, known := differs[at]; !known && c.Snapshot != "" && c.Phase != cluster.Deleted {
			stored, err := p.Store.Snapshot(ctx, c.Snapshot)
			if err != nil {
				return nil, err
			}
			differs[at] = p.compareWithCatalog(c.Cluster, stored).Newer != nil
		}
		if differs[at] {
			behind[c.ID] = true
		}
	}
	return behind, nil
}

func (p *Platform) compareWithCatalog(c cluster.Cluster, stored cluster.Template) TemplateSnapshot {
	org, _ := p.Config.Org(c.Org)
	env := p.Env(org, c.Hub)
	snapshot := TemplateSnapshot{Template: p.Drivers[c.Driver].ResolveTemplate(stored, env(c.Driver))}
	today, found := p.Catalog.Find(stored.Name, c.Hub, env)
	if found && today.Driver == c.Driver && !driver.SameTemplate(snapshot.Template, today) {
		snapshot.Newer = &today
	}
	snapshot.Deprecated = today.Deprecated
	return snapshot
}

// RunningCluster is a cluster with all that its driver needs to say what can be done with it.
type RunningCluster struct {
	driver.RunningCluster
	Current plan.Revision
	Driver  driver.Lifecycle
}

// RunningCluster reads a cluster as it was last delivered, and as its hub last showed it.
func (p *Platform) RunningCluster(ctx context.Context, c cluster.Cluster, delivered cluster.Request) (RunningCluster, error) {
	snapshot, err := p.TemplateSnapshot(ctx, c, delivered)
	if err != nil {
		return RunningCluster{}, err
	}
	r := RunningCluster{Current: p.Revision(c, delivered.Spec, snapshot.Template), Driver: p.Drivers[c.Driver]}
	org, _ := p.Config.Org(c.Org)
	env := p.Env(org, c.Hub)
	r.Templates = slices.DeleteFunc(p.Catalog.OfDriver(c.Driver, c.Hub, env), func(t cluster.Template) bool {
		return t.Name == snapshot.Name || !config.MatchesTemplate(org.Templates, t.Name)
	})
	r.Templates = append(r.Templates, snapshot.Template)
	r.Input, err = r.Current.Input(env(c.Driver))
	if err != nil {
		return r, err
	}
	if hub, watched := p.Hubs[c.Hub]; watched {
		r.Live, err = hub.Observer.Objects(ctx, c)
	}
	return r, err
}

// DeletionProtection says why a deletion may not go ahead, or returns "". Only a hub that is being watched can tell: see WatchFault.
// live are objects that were read a moment ago, which the watches may not show yet.
func (p *Platform) DeletionProtection(
	ctx context.Context, c cluster.Cluster, deletion cluster.Request, live plan.LiveObjects,
) (string, error) {
	r, err := p.RunningCluster(ctx, c, deletion)
	if err != nil {
		return "", err
	}
	for _, object := range deletion.Plan.Objects {
		if read := live.Objects[object.Ref]; read != nil {
			r.Live = append(r.Live, read)
		}
	}
	if reason := r.Driver.Protection(r.RunningCluster); reason != "" {
		return c.Name + " is protected from deletion. " + reason, nil
	}
	err = p.Store.CheckNamespacesUnshared(ctx, c, deletion.Plan.Objects)
	if cluster.CodeOf(err) == cluster.Conflict {
		return err.Error(), nil
	}
	return "", err
}

// WasAdopted reports whether a cluster that has a revision was there before Slipway managed it.
func (p *Platform) WasAdopted(ctx context.Context, c cluster.Cluster) (bool, error) {
	first, err := p.Store.Revision(ctx, c.ID, 1)
	if cluster.CodeOf(err) == cluster.NotFound {
		return false, nil // Slipway made it, and took it back at a later revision.
	}
	return first.Plan.Operation == cluster.Adopt, err
}
