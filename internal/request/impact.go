package request

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/cost"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/policy"
	"slipway.dev/slipway/internal/schema"
)

// Impact is what refreshing its template would do to one cluster.
type Impact struct {
	Org, Cluster string
	// Problems, if any, are why the refresh would be refused.
	Problems cluster.Problems
	Changes  []cluster.Change
	// Diff is empty if the manifests stay the same.
	Diff string
	Cost cost.Change
}

// TemplateImpact previews a refresh of each cluster of a template, as if a new version of that were in the catalog.
// It covers the orgs in which the caller is an admin, and stores nothing.
func (s *Service) TemplateImpact(ctx context.Context, caller identity.Caller, template cluster.Template) ([]Impact, error) {
	orgs := caller.ApprovesIn()
	if len(orgs) == 0 {
		return nil, cluster.Refuse(cluster.Forbidden, "Only admins can see what a template would do to existing clusters.")
	}
	if s.Drivers[template.Driver] == nil {
		return nil, cluster.Refuse(cluster.Invalid, "This Slipway has no driver %q.", template.Driver)
	}
	if _, err := schema.Compile(template.Schema); err != nil {
		return nil, cluster.Refuse(cluster.Invalid, "The template cannot be used: %v", err)
	}
	clusters, err := s.clustersOf(ctx, template.Name, orgs...)
	if err != nil {
		return nil, err
	}
	parts := *s.Platform
	parts.Catalog = s.Catalog.With(template)
	published := &Service{Platform: &parts, Started: s.Started}
	impacts := make([]Impact, len(clusters))
	err = InParallel(ctx, len(clusters), func(ctx context.Context, i int) (err error) {
		impacts[i], err = published.impactOn(ctx, clusters[i].Cluster, template)
		return err
	})
	return impacts, err
}

func (s *Service) impactOn(ctx context.Context, c cluster.Cluster, template cluster.Template) (Impact, error) {
	impact := Impact{Org: c.Org, Cluster: c.Name}
	if c.Driver != template.Driver {
		impact.Problems.AddIn(cluster.InTemplate, "has the driver %s, and the cluster was made with %s", template.Driver, c.Driver)
		return impact, nil
	}
	caller := identity.Caller{Actor: policy.SystemActor(c.Org)}
	draft, err := s.DraftOfCluster(ctx, caller, c.Org, c.Name, cluster.Update)
	var preview Preview
	if err == nil {
		draft.RefreshTemplate, draft.hypothetical = true, true
		preview, err = s.Preview(ctx, caller, draft)
	}
	if cluster.IsRefusal(err) {
		impact.Problems.AddIn(cluster.InPolicy, "%v", err)
		return impact, nil
	}
	impact.Problems = preview.Problems.Where(cluster.Problem.Blocks)
	if len(impact.Problems) == 0 && !plan.SameManifests(preview.Previous, preview.Plan) {
		impact.Changes, impact.Diff, impact.Cost = preview.Plan.Changes, Diff(preview.Previous, preview.Plan), preview.Cost
	}
	return impact, err
}

// InParallel does a job for each of some clusters, on as many cores as there are. It stops at the first error.
func InParallel(ctx context.Context, count int, do func(ctx context.Context, i int) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < count && running.Err() == nil; i++ {
		group.Go(func() (err error) {
			defer cluster.RecoverInto(&err)
			return do(running, i)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}
