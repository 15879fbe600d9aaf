// Package plan turns a user's input into the objects to write, or into a list of problems.
// It does no I/O, so the portal and `slipway render` share it.
package plan

import (
	"cmp"
	"iter"
	"maps"
	"net/netip"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
)

// The Source of a problem in input that is not a file.
const (
	ValuesSource  = "values"
	OptionsSource = "options"
)

// Input is all that a plan is made from.
type Input struct {
	Driver driver.Driver
	// Template already has the hub's choices from Env filled in.
	Template cluster.Template
	// CatalogTemplate is set if Template is a snapshot, and the catalog has a later version, whose locks hold too.
	CatalogTemplate *cluster.Template
	Env             driver.Env
	// Spec.Values may hold manifests, or a paste in any state.
	Spec cluster.Spec
	// LastReadable is the values as they were before a syntax error. They have been cleared of secrets, so their lines are kept.
	LastReadable string
	// Sources hold values or manifests, and are layered over Spec.Values.
	Sources []values.Source
	// Pick, if not 0, selects one of the clusters that an earlier Result listed in Found.
	Pick int
	// Set and SetOptions hold path=value, as Helm's --set does.
	Set, SetOptions []string
	// HubValues is YAML that is validated along with the values, and never written.
	// Presets is the org's YAML, which is written wherever the user says nothing.
	HubValues, Presets string
	Locked             []cluster.Path
	// ReservedLabels are keys, or prefixes that end in "/" or "*".
	ReservedLabels []string
	Operation      cluster.Operation
	BaseRevision   int
	// CatchUp is explained at cluster.Plan.
	CatchUp cluster.TargetAhead
	// Current is the cluster that an update changes.
	Current *Revision
	// Allocate, if set, fills the template's network fields where the user has not.
	Allocate Allocator
	// FromPools reports whether Allocate could have given a network these ranges. Only an adoption needs it.
	FromPools func(network string, ranges []netip.Prefix) bool
	// Canceled, if set, is asked between the steps. An error from it ends the work, and is the only problem.
	Canceled func() error
	// Offline takes the credential as given, and only warns of a missing one and of secrets.
	Offline bool
}

// Result is a plan, or the reasons why there is none.
type Result struct {
	// Spec is always set and free of secrets. Its Values are the user's
	// text, with the presets and the driver's managed values added. Notices report any other change.
	Spec cluster.Spec
	// Written is Spec.Values as the driver got it, with scalars quoted so that they need no schema to be read rightly.
	Written string
	// Merged is the values over the template's defaults and the hub's values.
	Merged map[string]any
	// Rendered is what the driver was given.
	Rendered driver.Input
	// Plan has no Objects if Problems block.
	Plan     cluster.Plan
	Problems cluster.Problems
	// Underlay holds the layers of the Baseline. It is shared, and never changed.
	Underlay values.Underlay
	// Baseline is the template's defaults, the hub's values and the presets, merged.
	Baseline        map[string]any
	Locked, Managed []cluster.Path
	// Immutable are the values that an update cannot change.
	Immutable []driver.ImmutableField
	// Credentials are those that a form should offer.
	Credentials []driver.Credential
	// Found lists the clusters in the input, if neither Pick nor Spec.Name selects one that the template can make.
	Found []PastedCluster
	// FromManifests is set if the Spec was imported from manifests.
	FromManifests bool
	// Truncated is set if some of the input was too large to be kept in Spec.
	Truncated bool
}

// Build validates a user's input and renders the plan of one cluster.
func Build(in Input) Result {
	b, pasted := newBuilder(in)
	if pasted == nil {
		return b.result()
	}
	if one, chosen := b.choose(pasted); chosen {
		b.build(pasted.layersOf(one))
	} else {
		b.stopEarly()
	}
	return b.result()
}

// BuildAll is Build for input that may hold several clusters. It plans those that Spec.Name matches or,
// if there are none, each under its own name. A cluster that needs one of the other templates gets it.
func BuildAll(in Input, others iter.Seq[cluster.Template]) []Result {
	type candidate struct {
		picked
		common *builder
		pasted *parsedInput
	}
	var candidates []candidate
	for templates := []cluster.Template{in.Template}; len(templates) > 0; templates = templates[1:] {
		in.Template = templates[0]
		common, pasted := newBuilder(in)
		if pasted == nil {
			return []Result{common.result()}
		}
		if others != nil && len(pasted.forOtherTemplates) > 0 {
			for other := range others {
				if slices.ContainsFunc(pasted.forOtherTemplates, func(spec cluster.Spec) bool { return spec.Template == other.Name }) {
					templates = append(templates, other)
				}
			}
		}
		others = nil
		if len(pasted.clusters) == 0 && len(templates) > 1 {
			continue
		}
		if len(candidates) == 0 && len(templates) == 1 && len(pasted.clusters) == 0 && !common.reportOtherTemplates(pasted) {
			return []Result{common.result()}
		}
		for _, one := range pasted.pick("") {
			candidates = append(candidates, candidate{one, common, pasted})
		}
	}
	matching := slices.DeleteFunc(slices.Clone(candidates), func(o candidate) bool { return o.name == "" || o.name != in.Spec.Name })
	if len(matching) > 0 {
		candidates = matching
	}

	var results []Result
	for _, o := range candidates {
		b := *o.common
		b.Problems, b.Spec.Labels = slices.Clone(b.Problems), maps.Clone(b.Spec.Labels)
		if len(candidates) > 1 {
			b.Spec.Name = ""
		}
		b.build(o.pasted.layersOf(o.picked))
		results = append(results, b.result())
	}
	return results
}

// builder holds the state of building one cluster's plan.
type builder struct {
	Result
	in                    Input
	schema, optionsSchema *schema.Schema
	// below is what the values are merged over. It is shared, and never changed.
	below   map[string]any
	presets *values.Document
	chosen  []operatorLayer

	values, options *values.Document
	// namePaths are the managed values that hold the cluster's name.
	namePaths []cluster.Path
	// pastedCredential is the one that imported manifests name.
	pastedCredential string
}

// newBuilder loads the template and reads the input. It returns no input if either fails.
func newBuilder(in Input) (*builder, *parsedInput) {
	b := &builder{in: in, Result: Result{Spec: in.Spec}}
	b.Spec.Org, b.Spec.Template = cmp.Or(in.Spec.Org, in.Env.Org), cmp.Or(in.Spec.Template, in.Template.Name)
	b.Spec.Labels = maps.Clone(in.Spec.Labels)
	b.Plan.BaseRevision, b.Plan.CatchUp = in.BaseRevision, in.CatchUp
	b.checkChoices()
	b.Locked = slices.Concat(in.Template.LockedFor(b.Spec.Choices), in.Locked)
	if in.CatalogTemplate != nil {
		b.Locked = append(b.Locked, in.CatalogTemplate.LockedFor(b.Spec.Choices)...)
	}
	if err := b.loadTemplate(); err != nil {
		b.Problems.AddIn(cluster.InTemplate, "cannot be used: %v", err)
		b.keepRawInput()
		return b, nil
	}
	pasted, problems := parseInput(in.Driver, in.Template, b.sources())
	b.report(problems)
	if pasted == nil {
		b.stopEarly()
	}
	return b, pasted
}

func (b *builder) sources() []values.Source {
	if b.in.Spec.Values == "" {
		return b.in.Sources
	}
	return slices.Insert(slices.Clone(b.in.Sources), 0, values.Source{Name: ValuesSource, Bytes: []byte(b.in.Spec.Values)})
}

// stopEarly checks the name and labels when the values cannot be read, and keeps the user's text.
func (b *builder) stopEarly() {
	if b.Spec.Name != "" {
		b.checkName()
	}
	b.checkLabels()
	b.keepRawInput()
}

func (b *builder) build(layers []layer) {
	if err := b.compose(layers); err != nil {
		b.Problems.Add("", "%v", err)
		b.stopEarly()
		return
	}
	if b.isCanceled() {
		return
	}
	b.checkName()
	b.dropTemplateLabels()
	b.checkLabels()
	b.applyChosen()
	options := b.checkOptions()

	types := b.schema.ForValues(b.values.Data(b.schema))
	overrides := b.values.Data(types)
	merged := values.Merge(b.below, overrides)
	spec := withTemplateLabels(b.Spec, b.in.Template)
	typed := driver.Input{Env: b.in.Env, Template: b.in.Template, Spec: spec, Overrides: overrides, Merged: merged, Options: options}
	outlined := outline(b.in.Driver, typed)
	if !b.checkCounts(len(outlined.Pools)) || b.isCanceled() {
		return
	}
	footprint := outlined.facts()
	credential := b.chooseCredential(footprint)
	b.report(b.values.Lint(types))
	b.keepAdoptedRanges(overrides)
	b.checkLocks(footprint)
	b.checkTemplateLabels(footprint)
	b.allocate(types)
	if b.Spec.Allocations != nil {
		overrides = b.values.Data(types)
		merged = values.Merge(b.below, overrides)
	}
	b.checkLabelsInValues(overrides)
	b.report(b.warnOfMissingSecrets(b.schema.Validate(merged), merged))
	if b.isCanceled() {
		return
	}

	written := b.values.Clone()
	if err := written.Normalise(types); err != nil {
		b.Problems.Add("", "%v", err)
	}
	overrides = b.dropUnusedNulls(written, overrides, merged, types)
	b.Written = written.Text()
	if b.in.Driver.Info().SendsValuesAsText && !b.Problems.HasBlocker() {
		b.report(values.CheckHelmReads(b.Written, overrides))
	}
	spec.Values, spec.Credential, spec.Allocations = b.Written, b.Spec.Credential, b.Spec.Allocations
	next := driver.Input{
		Env: b.in.Env, Template: b.in.Template, Spec: spec, Credential: credential,
		Overrides: values.Merge(overrides), Merged: merged, Options: options, Offline: b.in.Offline,
	}
	rendered, problems := b.in.Driver.Render(next)
	b.report(problems)
	b.report(b.schema.UnknownKeys(overrides))
	b.Merged, b.Rendered = merged, next
	b.Plan.Ranges, problems = rangesIn(b.in.Template.Networks, merged)
	b.report(problems)
	if b.isCanceled() {
		return
	}
	b.adjust(next, rendered)
	b.checkChange(next, rendered)
	if !b.Problems.HasBlocker() {
		b.Plan.Objects = b.objects(b.withAddOns(rendered))
	}
}

func (b *builder) isCanceled() bool {
	if b.in.Canceled == nil || b.in.Canceled() == nil {
		return false
	}
	b.Problems = cluster.Problems{{Message: b.in.Canceled().Error()}}
	return true
}

func (b *builder) result() Result {
	b.finishProblems()
	b.Credentials = b.offeredCredentials()
	b.Plan.Operation = cmp.Or(b.in.Operation, cluster.Create)
	b.Plan.Org, b.Plan.Cluster, b.Plan.Target = b.Spec.Org, b.Spec.Name, b.Spec.Target
	if b.Problems.HasBlocker() {
		b.Plan.Objects = nil
	}
	return b.Result
}
