package request

import (
	"context"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/platform"
	"slipway.dev/slipway/internal/policy"
)

// Preview is what a draft would do.
type Preview struct {
	// Result has the problems, the Plan unless they block, and what a form needs.
	plan.Result
	// Draft is the input with its sources merged in and its secrets removed. It is safe to show.
	Draft    Draft
	Template cluster.Template
	// Targets are what the draft may choose from.
	Targets []config.Target
	// Candidates are the templates that an adoption may choose from.
	Candidates []cluster.Template
	// Previous is the plan of the cluster's current revision, if it has one.
	Previous     cluster.Plan
	PreviousSpec cluster.Spec
	// Needs is known once nothing blocks the draft.
	Needs  policy.Requirement
	Quota  policy.Meters
	Limits config.Lifetime
	// Unchecked says why Review could make no full dry run.
	Unchecked string

	// cluster is the row that the request would belong to. A new one has no ID yet.
	cluster cluster.Cluster
	// conflict is set when the draft is sound, and only something else is in its way.
	conflict error
	// input is what the plan was built from.
	input   plan.Input
	accepts []cluster.File
	// found is what the plan was read from, in Git.
	found delivery.Found
}

// Preview renders a draft. It reserves nothing and calls no hub, so it can run as the user types.
func (s *Service) Preview(ctx context.Context, caller identity.Caller, draft Draft) (Preview, error) {
	if err := caller.MayRequest(draft.Spec.Org); err != nil {
		return Preview{}, err
	}
	if !slices.Contains([]cluster.Operation{cluster.Create, cluster.Update, cluster.Delete}, draft.Operation) {
		return Preview{}, cluster.Refuse(cluster.Invalid, "A request is a create, an update or a delete.")
	}
	subject, err := subjectOf(ctx, s.Store.Queries, caller, draft)
	if err != nil {
		return Preview{}, err
	}
	org, _ := s.Config.Org(draft.Spec.Org)
	preview := Preview{Previous: subject.current.Plan, PreviousSpec: subject.current.Spec, cluster: subject.cluster, accepts: draft.accepts, found: draft.found}

	against, merging, err := s.catchUp(ctx, &preview, org, &draft, subject.current)
	if err != nil {
		return Preview{}, err
	}
	var problems cluster.Problems
	if draft.Operation == cluster.Create {
		draft.BaseRevision = 0
		if len(subject.edited.Spec.Allocations) > 0 {
			draft.Spec.Allocations = subject.edited.Spec.Allocations
		}
		problems, err = s.chooseTemplate(&preview, org, &draft.Spec)
	} else {
		problems, err = s.keepTemplate(ctx, &preview, org, &draft.Spec, against)
	}
	if err != nil {
		return Preview{}, err
	}
	if draft.Operation == cluster.Delete {
		// A deletion names what was delivered, so that it does not depend on a template that still renders.
		preview.Spec, preview.Plan = subject.current.Spec, plan.Removal(subject.current.Plan, preview.cluster.Revision)
		s.arrange(&preview)
	} else if err := s.render(ctx, &preview, org, draft, against); err != nil {
		return Preview{}, err
	}
	draft.settle(preview.Spec)
	problems = slices.Concat(merging, problems, checkNotes(&draft))
	preview.Draft, preview.Problems = draft, append(problems, preview.Problems...)

	if preview.conflict != nil {
		return preview, nil //nolint:nilerr // It is among the preview's problems.
	}
	err = subject.checkClear(ctx, s.Store.Queries, draft)
	if err == nil && draft.Operation == cluster.Delete {
		err = s.CheckProtection(ctx, subject.cluster, subject.current)
	}
	if err == nil {
		err = s.Store.CheckFree(ctx, preview.cluster, preview.Plan.Objects)
	}
	if err := preview.noteConflict(err); err != nil {
		return preview, err
	}
	err = s.govern(ctx, caller, &preview, org, subject)
	return preview, err
}

// noteConflict turns a Conflict into a problem at the name, and returns any other error.
func (preview *Preview) noteConflict(err error) error {
	return preview.noteConflictIn(cluster.InName, err)
}

func (preview *Preview) noteConflictIn(in cluster.Input, err error) error {
	if cluster.CodeOf(err) != cluster.Conflict {
		return err
	}
	if !preview.Problems.Block() {
		preview.conflict = err
	}
	preview.Problems.AddIn(in, "%v", err)
	return nil
}

// chooseTemplate finds a new cluster's template on the hub behind its target.
func (s *Service) chooseTemplate(preview *Preview, org config.Org, spec *cluster.Spec) (problems cluster.Problems, err error) {
	var names []string
	for _, target := range s.TargetsOf(org) {
		template, found := s.Catalog.Find(spec.Template, target.Hub, s.Env(org, target.Hub))
		if !found || !config.Matches(org.Templates, template.Name) || !s.Targets[target.Name].Carries(template.Driver) {
			continue
		}
		if len(names) == 0 || target.Name == spec.Target {
			preview.Template, preview.cluster.Target, preview.cluster.Hub = template, target.Name, target.Hub
		}
		preview.Targets, names = append(preview.Targets, target), append(names, target.Name)
	}
	if len(names) == 0 {
		return nil, cluster.Refuse(cluster.NotFound, "There is no such template.")
	}
	if spec.Target != "" && spec.Target != preview.cluster.Target {
		problems.AddIn(cluster.InTarget, "must be one of: %s", strings.Join(names, ", "))
	}
	spec.Target = preview.cluster.Target
	c := &preview.cluster
	c.Org, c.Name, c.Template, c.Driver = org.Name, spec.Name, preview.Template.Name, preview.Template.Driver
	return problems, nil
}

// keepTemplate holds an existing cluster to its target, and to its template unless an upgrade or a rebase leads to another.
// A template that has been retired lives on in the revision's snapshot.
func (s *Service) keepTemplate(ctx context.Context, preview *Preview, org config.Org, spec *cluster.Spec, current cluster.Request) (problems cluster.Problems, err error) {
	c := preview.cluster
	if spec.Template != c.Template {
		if problems, err = s.checkTemplateChange(ctx, c, current, spec.Template); err != nil {
			return nil, err
		} else if len(problems) == 0 {
			c.Template = spec.Template
		}
	}
	if spec.Target != c.Target {
		problems.AddIn(cluster.InTarget, "cannot be changed from %s", c.Target)
	}
	spec.Name, spec.Template, spec.Target = c.Name, c.Template, c.Target
	target, configured := s.Config.Target(c.Target)
	if !configured || target.Hub != c.Hub || !slices.Contains(org.Targets, c.Target) {
		return nil, cluster.Refuse(cluster.Conflict, "%s was delivered to target %s, which %s can no longer use as it was.", c.Name, c.Target, org.Title)
	}
	preview.Targets = []config.Target{target}
	var found bool
	if preview.Template, found = s.Catalog.Find(c.Template, c.Hub, s.Env(org, c.Hub)); !found || preview.Template.Driver != c.Driver {
		preview.Template, err = s.Store.Template(ctx, current)
	}
	return problems, err
}

func (s *Service) render(ctx context.Context, preview *Preview, org config.Org, draft Draft, current cluster.Request) error {
	template, c := preview.Template, preview.cluster
	in := plan.Input{
		Driver: s.Drivers[template.Driver], Template: template, Env: s.Env(org, c.Hub)(template.Driver),
		Spec: draft.Spec, Sources: draft.Sources, Pick: draft.Pick, Operation: draft.Operation, BaseRevision: draft.BaseRevision,
		Set: draft.Set, SetOptions: draft.SetOptions, ReservedLabels: s.Config.ReservedLabels,
	}
	hub, _ := s.Config.Hub(c.Hub)
	var hubLocks []cluster.Path
	in.HubValues, hubLocks = platform.Flatten(hub.Values, template.Name)
	in.Presets, in.Locked = platform.Flatten(org.Presets, template.Name)
	in.Locked = append(in.Locked, hubLocks...)
	if draft.Operation == cluster.Update {
		was, err := s.Current(ctx, c, current)
		if err != nil {
			return err
		}
		in.Current = &was
	}

	if err := s.buildWithAddresses(ctx, preview, org, in); err != nil {
		return err
	}
	preview.cluster.Name = preview.Spec.Name
	for i, found := range preview.Found {
		preview.Found[i].Barred = found.Template != "" && !config.Matches(org.Templates, found.Template)
	}
	if !hub.Enables(template.Driver) {
		preview.Problems.AddIn(cluster.InTarget, "leads to hub %s, where %s is not enabled", hub.Name, in.Driver.Info().Title)
	}
	s.arrange(preview)
	return nil
}

// arrange lets the target lay a sound plan out. A plan that it refuses is dropped.
func (s *Service) arrange(preview *Preview) {
	if preview.Problems.Block() {
		return
	}
	order := delivery.Order{Plan: preview.Plan, Previous: preview.Previous, Spec: preview.Spec, Template: preview.Template, Found: preview.found}
	order.Input, order.Accepts, order.Watched = preview.Rendered, preview.accepts, preview.cluster.Hub != ""
	arranged, problems := s.Targets[preview.cluster.Target].Arrange(order)
	if problems.Block() {
		arranged = cluster.Plan{}
	}
	preview.Plan = arranged
	preview.addProblems(problems)
}

func checkNotes(draft *Draft) (problems cluster.Problems) {
	var problem string
	if draft.Reason, problem = cluster.Tidy(draft.Reason, cluster.MaxReason); problem != "" {
		problems.AddIn(cluster.InReason, "%s", problem)
	}
	return problems
}
