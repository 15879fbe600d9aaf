package platform

import (
	"context"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/plan"
)

// Current returns what a request delivered, as the planner reads it.
func (p *Platform) Current(ctx context.Context, c cluster.Cluster, delivered cluster.Request) (plan.Current, error) {
	template, err := p.Store.Template(ctx, delivered)
	// With no hub in sight, a cluster has to be taken for built.
	current := plan.Current{Spec: delivered.Spec, Template: template, Built: c.ReadyRevision > 0 || c.Hub == ""}
	org, _ := p.Config.Org(c.Org)
	hub, _ := p.Config.Hub(c.Hub)
	current.HubValues, _ = Flatten(hub.Values, template.Name)
	current.Presets, _ = Flatten(org.Presets, template.Name)
	return current, err
}

// Running is a cluster with all that its driver needs to say what can be done with it.
type Running struct {
	driver.Running
	Current plan.Current
	Driver  driver.Keeper
}

// Running reads a cluster as it was last delivered, and as its hub last showed it.
func (p *Platform) Running(ctx context.Context, c cluster.Cluster, delivered cluster.Request) (r Running, err error) {
	if r.Current, err = p.Current(ctx, c, delivered); err != nil {
		return r, err
	}
	org, _ := p.Config.Org(c.Org)
	env := p.Env(org, c.Hub)
	r.Templates = slices.DeleteFunc(p.Catalog.For(c.Hub, env), func(t cluster.Template) bool {
		return t.Driver != c.Driver || t.Name != c.Template && !config.Matches(org.Templates, t.Name)
	})
	// An update is planned with today's template, which may offer newer versions than the snapshot.
	if i := slices.IndexFunc(r.Templates, func(t cluster.Template) bool { return t.Name == c.Template }); i >= 0 {
		r.Current.Template = r.Templates[i]
	}
	if r.Input, err = r.Current.Input(env(c.Driver)); err != nil {
		return r, err
	}
	if hub, watched := p.Hubs[c.Hub]; watched {
		r.Live, err = hub.Observer.Objects(ctx, c)
	}
	r.Driver = p.Drivers[c.Driver]
	return r, err
}

// CheckProtection returns a Conflict for a cluster that is marked as one not to delete.
func (p *Platform) CheckProtection(ctx context.Context, c cluster.Cluster, delivered cluster.Request) error {
	r, err := p.Running(ctx, c, delivered)
	if err != nil {
		return err
	}
	if reason := r.Driver.Protection(r.Running); reason != "" {
		return cluster.Refuse(cluster.Conflict, "%s is protected from deletion. %s", c.Name, reason)
	}
	return p.Store.CheckNamespacesUnshared(ctx, c, delivered.Plan.Objects)
}
