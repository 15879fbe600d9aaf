package plan

import (
	"fmt"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/policy/lock"
	"slipway.dev/slipway/internal/values"
)

// Locks returns the paths that a revision may not change, and the values allowed there. locked are the paths that the config locks.
// The catalog's template, if it still has one of that name, adds its locks to those of the revision's snapshot.
// current is nil unless the revision updates another.
func (c Revision) Locks(
	d driver.Driver, env driver.Env, locked []cluster.Path, catalog *cluster.Template, current *Revision,
) (lock.Locks, error) {
	locks := lock.Locks{Paths: slices.Concat(c.Template.LockedFor(c.Spec.Choices), locked)}
	for _, t := range []*cluster.Template{&c.Template, catalog} {
		if t != nil && t.Exposure != nil {
			locks.Exposures = append(locks.Exposures, t.Exposure)
		}
	}
	for _, managed := range d.ManagedValues(c.Template, c.Spec, env) {
		if !managed.Initial {
			locks.Exempt = append(locks.Exempt, managed.Path)
		}
	}
	for network := range c.Spec.Allocations {
		locks.Exempt = append(locks.Exempt, c.Template.Networks[network])
	}

	baseline := c
	baseline.Spec.Values, baseline.Spec.Options, baseline.Spec.Labels, baseline.Spec.Allocations = c.Presets, "", nil, nil
	var allowed []Revision
	// A new cluster must match the catalog's current defaults, not those from when it was requested.
	if current != nil || catalog == nil {
		allowed = append(allowed, baseline)
	}
	if catalog != nil {
		locks.Paths = append(locks.Paths, catalog.LockedFor(c.Spec.Choices)...)
	}
	// Without the option, a template's bare defaults would count as allowed.
	if catalog != nil && (current == nil || catalog.HasOptions(c.Spec.Choices)) {
		baseline.Template = *catalog
		allowed = append(allowed, baseline)
	}
	if len(locks.Exposures) > 0 {
		in, err := baseline.asStarted(d, env).Input(env)
		if err != nil {
			return locks, fmt.Errorf("reading the values that a new form starts with: %w", err)
		}
		locks.Starting = []cluster.PolicyFacts{outline(d, in).facts()}
	}
	if current != nil {
		// What the cluster has so far is no way to keep an old option's values, or to keep a new one's out.
		kept := *current
		kept.Spec.Values = FollowingChoices(c.Template, kept.Spec.Values, kept.Spec.Choices, c.Spec.Choices)
		kept.Spec.Choices = cluster.WithChoices(kept.Spec.Choices, c.Spec.Choices)
		if !kept.Template.HasOptions(kept.Spec.Choices) {
			kept.Template = c.Template
		}
		allowed = append(allowed, kept)
	}
	for _, state := range allowed {
		in, err := state.Input(env)
		if err != nil {
			return locks, fmt.Errorf("reading the values that are locked: %w", err)
		}
		locks.Allowed = append(locks.Allowed, outline(d, in).facts())
	}
	return locks, nil
}

// asStarted returns the revision with the values that a new form opens with, and those that its driver fills in.
// Those that the template's layers set are left to them.
func (c Revision) asStarted(d driver.Driver, env driver.Env) Revision {
	started, _ := values.Parse("", c.Template.Starter)
	if started == nil {
		return c
	}
	for _, managed := range d.ManagedValues(c.Template, c.Spec, env) {
		if managed.Initial && !started.Has(managed.Path) {
			_ = started.SetHere(managed.Path, managed.Value) // Without it, the value is only refused.
		}
	}
	filledIn := c.Template
	filledIn.Starter = started.Text()
	started, _ = values.Parse("", Starter(filledIn, c.Spec.Choices))
	// The starter must be no way to undo a preset.
	if withPresets, _ := values.Parse("", c.Presets); withPresets != nil && withPresets.AddMissingKeys(started) == nil {
		c.Spec.Values = withPresets.Text()
	}
	return c
}

// checkLocks puts a broken lock among the other problems of the input, at its line.
func (b *builder) checkLocks(written cluster.PolicyFacts) {
	closes := b.in.Template.Exposure != nil || b.in.CatalogTemplate != nil && b.in.CatalogTemplate.Exposure != nil
	if len(b.Locked) == 0 && !closes {
		return
	}
	locks, err := b.revision().Locks(b.in.Driver, b.in.Env, b.in.Locked, b.in.CatalogTemplate, b.in.Current)
	switch {
	case err == nil:
		b.report(locks.Check(written))
	case !b.Problems.HasBlocker():
		b.Problems.AddIn(cluster.InTemplate, "cannot be used: %v", err)
	}
}
