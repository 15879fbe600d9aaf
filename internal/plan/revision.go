package plan

import (
	"errors"
	"reflect"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// Revision is one version of a cluster's Spec, with the template and the operator's values that it is rendered with.
type Revision struct {
	Spec cluster.Spec
	// Template is the revision's snapshot. HubValues and Presets are the operator's layers for it.
	Template           cluster.Template
	HubValues, Presets string
	// Built is false for a cluster that has never been seen to work.
	Built bool
	// Delivered are the objects that were written for the revision, if they are at hand.
	Delivered []cluster.Object
}

// Input returns the revision as its driver reads it.
func (c Revision) Input(env driver.Env) (driver.Input, error) {
	in := driver.Input{Env: env, Template: c.Template, Spec: withTemplateLabels(c.Spec, c.Template)}
	own, options, err := c.openValues(c.Spec)
	if err != nil {
		return in, err
	}
	if len(own.chosen) > 0 {
		if err := addChosen(own.document, own.chosen); err != nil {
			return in, err
		}
		in.Spec.Values = own.document.Text()
	}
	if problems := writeRanges(own.document, c.Template.Networks, c.Spec.Allocations, own.types); problems.HasBlocker() {
		return in, errors.New(problems[0].String())
	}
	in.Overrides, in.Merged, in.Options = own.written(), own.data(), options.data()
	isChosen := func(credential driver.Credential) bool { return credential.Name == c.Spec.Credential }
	if i := slices.IndexFunc(env.Credentials, isChosen); i >= 0 {
		in.Credential = env.Credentials[i]
	}
	return in, nil
}

// openValues opens a Spec's values and options for editing, as the revision's template reads them.
func (c Revision) openValues(spec cluster.Spec) (own, options layeredValues, err error) {
	own, options, err = c.templateLayers()
	own, ownErr := own.with(spec.Values)
	options, optionsErr := options.with(spec.Options)
	return own, options, errors.Join(err, ownErr, optionsErr)
}

// checkChange refuses an update that the back end cannot make.
func (b *builder) checkChange(next driver.Input, rendered []driver.RenderedObject) {
	if b.in.Current == nil {
		return
	}
	current, err := b.in.Current.Input(b.in.Env)
	if err != nil {
		b.Problems.AddIn(cluster.InTemplate, "the cluster's current revision cannot be read: %v", err)
		return
	}
	if checker, hasRules := b.in.Driver.(driver.ChangeChecker); hasRules {
		b.report(checker.CheckChange(current, next))
	}
	before, after := outline(b.in.Driver, current), outline(b.in.Driver, next)
	b.checkImmutable(before, after)
	b.checkVersion(before, after)
	// The checks above give better reasons, and objects that are rendered from faulty values cannot be compared.
	if b.in.Current.Built && !b.Problems.HasBlocker() {
		built, _ := b.in.Driver.Render(current) // What a later rule objects to in the current revision is no fault of the update.
		b.report(changesOutsideTable(b.in.Driver, built, rendered))
	}
}

// checkImmutable refuses a change to an immutable value, unless what it belongs to, such as a pool, is removed as a whole.
func (b *builder) checkImmutable(before, after outlined) {
	var problems cluster.Problems
	for _, fixed := range before.Immutable {
		if fixed.OnceBuilt && !b.in.Current.Built {
			continue
		}
		b.Immutable = append(b.Immutable, fixed)
		stays := slices.ContainsFunc(after.Immutable, func(other driver.ImmutableField) bool { return other.FieldRef == fixed.FieldRef })
		refused := slices.ContainsFunc(b.Problems, func(p cluster.Problem) bool {
			return p.Blocks() && p.In == fixed.In && p.Path != "" && fixed.Path.Within(p.Path)
		})
		if was := fixed.ValueIn(before.in); stays && !refused && !reflect.DeepEqual(was, fixed.ValueIn(after.in)) {
			problems = append(problems, cluster.Problem{In: fixed.In, Path: fixed.Path, Message: "must stay " + shown(was) + ": " + fixed.Reason})
		}
	}
	b.report(problems)
}

func (b *builder) checkVersion(before, after outlined) {
	var problems cluster.Problems
	switch {
	case !b.in.Current.Built || before.VersionAt == "" || after.VersionAt == "":
	case driver.CompareVersions(after.Version, before.Version) < 0:
		problems.Add(after.VersionAt, "cannot go back from %s", before.Version)
	case !before.UpgradeLimit.Covers(after.Version):
		problems.Add(after.VersionAt, "is too far from %s: %s", before.Version, before.UpgradeLimit.Reason)
	}
	b.report(problems)
}

// DeletionPlan returns the plan that deletes what a revision's plan delivered.
func DeletionPlan(delivered cluster.Plan, revision int, adopted bool) cluster.Plan {
	plan := delivered
	plan.Operation, plan.BaseRevision = cluster.Delete, revision
	plan.CatchUp, plan.RefreshesTemplate, plan.Uncounted = cluster.TargetAhead{}, false, nil
	plan.Changes, plan.Drift, plan.Build = nil, nil, cluster.GitBuild{}
	// An adopted cluster's namespace may hold other people's objects, so it stays. In Git it is removed with the cluster's files.
	if adopted && !plan.InGit {
		plan.Objects = slices.DeleteFunc(slices.Clone(plan.Objects), func(object cluster.Object) bool { return object.IsNamespace() })
	}
	return plan
}
