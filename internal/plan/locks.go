package plan

import (
	"fmt"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/policy/lock"
)

// Locks returns the paths that a revision may not change, and the values allowed there. locked are the paths that the config locks.
// The catalog's template, if it still has one of that name, adds its locks to those of the revision's snapshot.
// current is nil unless the revision updates another.
func (c Revision) Locks(
	d driver.Driver, env driver.Env, locked []cluster.Path, catalog *cluster.Template, current *Revision,
) (lock.Locks, error) {
	locks := lock.Locks{Paths: slices.Concat(c.Template.Locked, locked)}
	for _, managed := range d.ManagedValues(c.Template, c.Spec, env) {
		if !managed.Initial {
			locks.Exempt = append(locks.Exempt, managed.Path)
		}
	}
	for network := range c.Spec.Allocations {
		locks.Exempt = append(locks.Exempt, c.Template.Networks[network])
	}

	baseline := c
	baseline.Spec.Values, baseline.Spec.Labels, baseline.Spec.Allocations = c.Presets, nil, nil
	var allowed []Revision
	// A new cluster must match the catalog's current defaults, not those from when it was requested.
	if current != nil || catalog == nil {
		allowed = append(allowed, baseline)
	}
	if catalog != nil {
		locks.Paths = append(locks.Paths, catalog.Locked...)
		baseline.Template = *catalog
		allowed = append(allowed, baseline)
	}
	if current != nil {
		allowed = append(allowed, *current)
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

// checkLocks puts a broken lock among the other problems of the input, at its line.
func (b *builder) checkLocks(written cluster.PolicyFacts) {
	if len(b.Locked) == 0 {
		return
	}
	next := Revision{Spec: b.Spec, Template: b.in.Template, HubValues: b.in.HubValues, Presets: b.in.Presets}
	locks, err := next.Locks(b.in.Driver, b.in.Env, b.in.Locked, b.in.CatalogTemplate, b.in.Current)
	switch {
	case err == nil:
		b.report(locks.Check(written))
	case !b.Problems.HasBlocker():
		b.Problems.AddIn(cluster.InTemplate, "cannot be used: %v", err)
	}
}
