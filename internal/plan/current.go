package plan

import (
	"errors"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
)

// Current is a cluster as it was last delivered.
type Current struct {
	Spec cluster.Spec
	// Template is the revision's snapshot, and HubValues the hub's layer for it.
	Template  cluster.Template
	HubValues string
}

// Input returns the revision as its driver reads it.
func (c Current) Input(env driver.Env) (driver.Input, error) {
	in := driver.Input{Env: env, Template: c.Template, Spec: c.Spec}
	types, typesErr := schema.Compile(c.Template.Schema)
	optionTypes, optionsErr := schema.Compile(c.Template.OptionsSchema)
	if err := errors.Join(typesErr, optionsErr); err != nil {
		return in, err
	}
	defaults, defaultsErr := parseLayer("its defaults", c.Template.Defaults, types)
	hub, hubErr := parseLayer("the hub's values", c.HubValues, types)
	own, ownErr := parseLayer(ValuesSource, c.Spec.Values, types)
	options, optionsErr := parseLayer(OptionsSource, c.Spec.Options, optionTypes)
	in.Overrides, in.Merged, in.Options = values.Merge(own.data), values.Merge(defaults.data, hub.data, own.data), values.Merge(nil, options.data)
	if i := slices.IndexFunc(env.Credentials, func(credential driver.Credential) bool { return credential.Name == c.Spec.Credential }); i >= 0 {
		in.Credential = env.Credentials[i]
	}
	return in, errors.Join(defaultsErr, hubErr, ownErr, optionsErr)
}

// describe gives the plan its shape and its summary.
func (b *builder) describe(next driver.Input) {
	keeper, ok := b.in.Driver.(driver.Keeper)
	if !ok {
		return
	}
	after := outlined{next, keeper.Outline(next)}
	b.Plan.Shape = after.Shape()
	if b.in.Current == nil {
		b.Plan.Changes = inventory(b.Plan.Shape)
		return
	}
	current, err := b.in.Current.Input(b.in.Env)
	if err != nil {
		b.Problems.AddIn(cluster.InTemplate, "the cluster's current revision cannot be read: %v", err)
		return
	}
	b.Plan.Changes = summarise(outlined{current, keeper.Outline(current)}, after)
}

// Removal returns the plan that deletes what a revision's plan delivered.
func Removal(delivered cluster.Plan, revision int) cluster.Plan {
	plan := delivered
	plan.Operation, plan.BaseRevision = cluster.Delete, revision
	plan.Changes = []cluster.Change{{Text: "cluster " + plan.Cluster + ": destroyed, with all that runs on it", Destructive: true}}
	var s summary
	s.pools(plan.Shape.Pools, nil)
	plan.Changes = append(plan.Changes, s...)
	return plan
}

// checkChange lets a driver refuse what its back end cannot change.
func (b *builder) checkChange(next driver.Input) {
	reviser, hasRules := b.in.Driver.(driver.Reviser)
	if !hasRules || b.in.Current == nil {
		return
	}
	current, err := b.in.Current.Input(b.in.Env)
	if err != nil {
		b.Problems.AddIn(cluster.InTemplate, "the cluster's current revision cannot be read: %v", err)
		return
	}
	b.report(reviser.CheckChange(current, next))
}
