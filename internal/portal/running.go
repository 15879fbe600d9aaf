package portal

import (
	"context"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/plan"
)

// revision returns what a request delivered, as the planner reads it.
func (p *Portal) revision(ctx context.Context, c cluster.Cluster, delivered cluster.Request) (plan.Current, error) {
	template, err := p.parts.Store.Template(ctx, delivered)
	// With no hub in sight, a cluster has to be taken for built.
	current := plan.Current{Spec: delivered.Spec, Template: template, Built: c.ReadyRevision > 0 || c.Hub == ""}
	org, _ := p.parts.Config.Org(c.Org)
	hub, _ := p.parts.Config.Hub(c.Hub)
	current.HubValues, _ = flatten(hub.Values, template.Name)
	current.Presets, _ = flatten(org.Presets, template.Name)
	return current, err
}

// running is a cluster with all that its driver needs to say what can be done with it.
type running struct {
	driver.Running
	current plan.Current
	keeper  driver.Keeper
}

func (p *Portal) running(ctx context.Context, c cluster.Cluster, delivered cluster.Request) (r running, err error) {
	if r.current, err = p.revision(ctx, c, delivered); err != nil {
		return r, err
	}
	org, _ := p.parts.Config.Org(c.Org)
	env := p.envFor(org, c.Hub)
	r.Templates = slices.DeleteFunc(p.parts.Catalog.For(c.Hub, env), func(t cluster.Template) bool {
		return t.Driver != c.Driver || t.Name != c.Template && !config.Matches(org.Templates, t.Name)
	})
	// An update is planned with today's template, which may offer newer versions than the snapshot.
	if i := slices.IndexFunc(r.Templates, func(t cluster.Template) bool { return t.Name == c.Template }); i >= 0 {
		r.current.Template = r.Templates[i]
	}
	if r.Input, err = r.current.Input(env(c.Driver)); err != nil {
		return r, err
	}
	if hub, watched := p.parts.Hubs[c.Hub]; watched {
		r.Live, err = hub.Observer.Objects(ctx, c)
	}
	r.keeper = p.parts.Drivers[c.Driver]
	return r, err
}

// checkProtection returns a Conflict for a cluster that is marked as one not to delete.
func (p *Portal) checkProtection(ctx context.Context, c cluster.Cluster, delivered cluster.Request) error {
	r, err := p.running(ctx, c, delivered)
	if err != nil {
		return err
	}
	if reason := r.keeper.Protection(r.Running); reason != "" {
		return cluster.Refuse(cluster.Conflict, "%s is protected from deletion. %s", c.Name, reason)
	}
	return p.parts.Store.CheckNamespacesUnshared(ctx, c, delivered.Plan.Objects)
}

// recheckProtection refuses a delete whose cluster has been protected since it was submitted.
// It waits for the observer, so it cannot be part of the transaction that follows.
func (p *Portal) recheckProtection(ctx context.Context, caller Caller, org, id string) error {
	if _, err := caller.In(org); err != nil {
		return err
	}
	r, c, err := requestAndCluster(ctx, p.parts.Store.Queries, org, id)
	if err != nil || r.Plan.Operation != cluster.Delete || c.Removing {
		return err
	}
	delivered, err := p.parts.Store.Revision(ctx, c.ID, c.Revision)
	if err != nil {
		return err
	}
	return p.checkProtection(ctx, c, delivered)
}

// checkTemplateChange allows only the templates that a quick action leads to.
func (p *Portal) checkTemplateChange(ctx context.Context, c cluster.Cluster, delivered cluster.Request, template string) (problems cluster.Problems, err error) {
	r, err := p.running(ctx, c, delivered)
	if err != nil {
		return nil, err
	}
	refusal := "cannot be changed from " + c.Template + " to one that no upgrade or rebase offers"
	for _, action := range r.keeper.Actions(r.Running) {
		for _, choice := range action.Choices {
			switch {
			case choice.Template != template || template == "":
			case choice.Unavailable != "":
				refusal = choice.Unavailable
			case action.Unavailable != "":
				refusal = "cannot be changed now. " + action.Unavailable
			default:
				return nil, nil
			}
		}
	}
	problems.AddIn(cluster.InTemplate, "%s", refusal)
	return problems, nil
}
