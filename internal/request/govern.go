package request

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/platform"
	"slipway.dev/slipway/internal/policy"
	"slipway.dev/slipway/internal/policy/condition"
)

// govern puts a rendered draft to its org's policy: its lifetime, the rule that applies, and the quotas.
func (s *Service) govern(ctx context.Context, caller identity.Caller, preview *Preview, org config.Org, sub subject) (err error) {
	if preview.cluster.ID == "" {
		preview.cluster.OwnerID = caller.ID
	}
	preview.Limits = org.Lifetime
	preview.settleLifetime()
	rendered := !preview.Problems.Block()

	// Slipway only asks to end a lifetime, and the rules had their say when that was given.
	if rendered && caller.Person != cluster.Slipway {
		facts, err := s.facts(ctx, preview, org, sub.current)
		if err != nil {
			return err
		}
		if preview.Needs, err = policy.Require(org, facts, sub.current.Plan.Lifetime); err != nil {
			preview.Problems.AddIn(cluster.InPolicy, "%v", err)
		}
	}
	next := preview.Plan
	if !rendered {
		next = sub.current.Plan
	}
	if preview.Quota, err = measure(ctx, s.Store.Queries, org, preview.cluster, cmp.Or(sub.cluster.CreatedBy, caller.Name), sub.current.Plan, next); err != nil {
		return err
	}
	return preview.noteConflictIn(cluster.InPolicy, preview.Quota.Check())
}

// Expiry is the cluster's before the request.
func (preview *Preview) Expiry() cluster.Expiry { return preview.cluster.Expiry }

func (preview *Preview) settleLifetime() {
	operation, current := preview.Draft.Operation, preview.cluster.Expiry
	if operation == cluster.Delete {
		return
	}
	lifetime, err := policy.Lifetime(preview.Limits, preview.Spec.Lifetime, operation == cluster.Create, current, time.Now())
	if err != nil {
		preview.Problems.AddIn(cluster.InLifetime, "%v", err)
		return
	}
	preview.Plan.Lifetime = lifetime
	if was := current.Lifetime(); lifetime != was {
		change := cluster.Change{Text: "lifetime: " + lifetime.String() + ", and then it is deleted"}
		if operation == cluster.Update {
			change.Text = "lifetime: " + cmp.Or(was.String(), "unlimited") + " -> " + cmp.Or(lifetime.String(), "unlimited")
			change.Destructive = policy.EndsSooner(lifetime, was)
		}
		preview.Plan.Changes = append(preview.Plan.Changes, change)
	}
}

func (s *Service) facts(ctx context.Context, preview *Preview, org config.Org, current cluster.Request) (condition.Facts, error) {
	was, now := current.Spec, preview.Spec
	facts := condition.Facts{Spec: now, Plan: preview.Plan, Values: preview.Merged, OldLabels: was.Labels}
	switch preview.Draft.Operation {
	case cluster.Update:
		longer := current.Plan.Lifetime > 0 && preview.Plan.Lifetime > current.Plan.Lifetime
		facts.Extension = longer && was.Values == now.Values && was.Options == now.Options &&
			was.Template == now.Template && was.Credential == now.Credential && maps.Equal(was.Labels, now.Labels) &&
			slices.EqualFunc(current.Plan.Objects, preview.Plan.Objects, sameButForRevision)
	case cluster.Delete:
		template, err := s.Store.Template(ctx, current)
		if err != nil {
			return facts, err
		}
		hub, _ := s.Config.Hub(preview.cluster.Hub)
		hubValues, _ := platform.Flatten(hub.Values, template.Name)
		delivered, err := plan.Current{Spec: was, Template: template, HubValues: hubValues}.Input(s.Env(org, hub.Name)(template.Driver))
		facts.Values = delivered.Merged
		return facts, err
	}
	return facts, nil
}
