package request

import (
	"context"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/cost"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/policy"
)

// Preview is what a draft would do.
type Preview struct {
	// Result has the problems, the Plan unless they block, and what a form needs.
	plan.Result
	// Draft is the input with its sources merged in and its secrets removed. It is safe to show.
	Draft    Draft
	Template cluster.Template
	// NewerTemplate is the catalog's, if Template is a snapshot that differs from it.
	NewerTemplate *cluster.Template
	// Targets are what the draft may choose from.
	Targets []config.Target
	// Candidates are the templates that an adoption may choose from.
	Candidates []cluster.Template
	// Previous is the plan of the cluster's current revision, if it has one.
	Previous     cluster.Plan
	PreviousSpec cluster.Spec
	// Needs is known once nothing blocks the draft.
	Needs policy.Requirements
	Quota policy.QuotaStatuses
	Cost  cost.Change
	// Hold is what would keep the request from being written just now.
	Hold   policy.Hold
	Limits config.Lifetime
	// Unchecked says why Review could make no full dry run.
	Unchecked string

	// cluster is the row that the request would belong to. A new one has no ID yet.
	cluster cluster.Cluster
	// conflict is set when the draft is sound, and only something else is in its way.
	conflict error
	// assessment is set once nothing blocks the plan.
	assessment assessment
	// usedRanges are the address ranges that were in use when the plan was given its own.
	usedRanges *cluster.UsedRanges
	// input is what the plan was built from.
	input         plan.Input
	acceptedFiles []cluster.File
	// found is what the plan was read from, in Git.
	found delivery.FoundCluster
}

// Preview renders a draft. It reserves nothing and calls no hub, so it can run as the user types.
func (s *Service) Preview(ctx context.Context, caller identity.Caller, draft Draft) (Preview, error) {
	return s.preview(ctx, caller, draft, readOptions{skip: true})
}

func (s *Service) preview(ctx context.Context, caller identity.Caller, draft Draft, how readOptions) (Preview, error) {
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
	preview := Preview{Previous: subject.current.Plan, PreviousSpec: subject.current.Spec, cluster: subject.cluster}
	preview.acceptedFiles = draft.acceptedFiles
	preview.found = draft.found

	against, merging, err := s.mergeNewer(ctx, &preview, org, &draft, subject.current)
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
		problems, err = s.keepTemplate(ctx, &preview, org, &draft, against)
	}
	if err != nil {
		return Preview{}, err
	}
	if draft.Operation == cluster.Delete {
		err = s.planDeletion(ctx, &preview, subject.current)
	} else {
		err = s.render(ctx, &preview, org, draft, against)
	}
	if err != nil {
		return Preview{}, err
	}
	draft.replaceInput(preview.Spec)
	problems = slices.Concat(merging, problems, checkReason(&draft))
	preview.Draft, preview.Problems = draft, append(problems, preview.Problems...)

	if preview.conflict != nil {
		return preview, nil //nolint:nilerr // It is among the preview's problems.
	}
	err = subject.checkClear(ctx, s.Store.Queries, draft)
	if err == nil {
		err = s.Store.CheckFree(ctx, preview.cluster, preview.Plan.Objects)
	}
	if err := preview.noteConflict(err); err != nil {
		return preview, err
	}
	err = s.admit(ctx, caller, &preview, how)
	return preview, err
}

// planDeletion names what was delivered, so that it does not depend on a template that still renders.
func (s *Service) planDeletion(ctx context.Context, preview *Preview, current cluster.Request) error {
	adopted, err := s.WasAdopted(ctx, preview.cluster)
	if err != nil {
		return err
	}
	preview.Spec, preview.Plan = current.Spec, plan.DeletionPlan(current.Plan, preview.cluster.Revision, adopted)
	s.layOut(preview)
	return nil
}

// noteConflict turns a Conflict into a problem at the name, and returns any other error.
func (preview *Preview) noteConflict(err error) error {
	if cluster.CodeOf(err) != cluster.Conflict {
		return err
	}
	preview.addConflict(cluster.InName, err)
	return nil
}

func (preview *Preview) addConflict(in cluster.InputPart, err error) {
	if !preview.Problems.HasBlocker() {
		preview.conflict = err
	}
	preview.Problems.AddIn(in, "%v", err)
}

func (s *Service) render(ctx context.Context, preview *Preview, org config.Org, draft Draft, current cluster.Request) error {
	template, c := preview.Template, preview.cluster
	in := plan.Input{
		Driver: s.Drivers[template.Driver], Template: template, Env: s.Env(org, c.Hub)(template.Driver),
		Spec: draft.Spec, Sources: draft.Sources, Pick: draft.Pick, Operation: draft.Operation, BaseRevision: draft.BaseRevision,
		Set: draft.Set, SetOptions: draft.SetOptions, ReservedLabels: s.Config.ReservedLabels, LastReadable: draft.LastReadable,
	}
	// A cluster that was adopted from Git stays in the API versions of its files.
	if preview.found.Plan.Origin != nil {
		in.Env.Hub = in.Env.Hub.WithVersionsOf(preview.found.Text)
	} else if preview.Previous.Origin != nil {
		in.Env.Hub = in.Env.Hub.WithVersionsOf(preview.Previous.Manifests())
	}
	hub, _ := s.Config.Hub(c.Hub)
	next := s.Revision(c, draft.Spec, template)
	in.HubValues, in.Presets, in.Locked = next.HubValues, next.Presets, s.LockedPaths(c, template.Name)
	in.CatalogTemplate, in.CatchUp = preview.NewerTemplate, draft.ahead
	if draft.Operation == cluster.Update {
		was, err := s.CurrentRevision(ctx, c, current)
		if err != nil {
			return err
		}
		in.Current = &was
		if draft.FollowsChoices {
			in.Spec.Values = plan.FollowingChoices(template, in.Spec.Values, was.Spec.Choices, in.Spec.Choices)
		}
		if !draft.ahead.IsZero() {
			in.Current = &next // The cluster is like that already, so there is no change for the back end to refuse.
		}
	}

	if err := s.buildWithAddresses(ctx, preview, org, in); err != nil {
		return err
	}
	preview.cluster.Name = preview.Spec.Name
	preview.Plan.RefreshesTemplate = draft.RefreshTemplate
	preview.Problems = append(preview.Problems, s.checkLayers(org, hub, template)...)
	for i, found := range preview.Found {
		preview.Found[i].Forbidden = found.Template != "" && !config.MatchesTemplate(org.Templates, found.Template)
	}
	if !hub.Enables(template.Driver) {
		preview.Problems.AddIn(cluster.InTarget, "leads to hub %s, where %s is not enabled", hub.Name, in.Driver.Info().Title)
	}
	s.layOut(preview)
	return nil
}

// layOut lets the target lay a sound plan out. A plan that it refuses is dropped.
func (s *Service) layOut(preview *Preview) {
	if preview.Problems.HasBlocker() {
		return
	}
	order := delivery.LayoutInput{
		Plan: preview.Plan, Previous: preview.Previous, Spec: preview.Spec, Template: preview.Template, Found: preview.found,
	}
	order.Input, order.Accepts, order.Watched = preview.Rendered, preview.acceptedFiles, preview.cluster.Hub != ""
	arranged, problems := s.Targets[preview.cluster.Target].LayOut(order)
	if problems.HasBlocker() {
		arranged = cluster.Plan{}
	}
	preview.Plan = arranged
	preview.addProblems(problems)
}

func checkReason(draft *Draft) (problems cluster.Problems) {
	var problem string
	draft.Reason, problem = cluster.CleanText(draft.Reason, cluster.MaxReason)
	if problem != "" {
		problems.AddIn(cluster.InReason, "%s", problem)
	}
	return problems
}

// Unchanged reports whether the draft is an update that would only write the current revision again.
func (preview Preview) Unchanged() bool {
	next := preview.Plan
	return plan.SameManifests(preview.Previous, next) && plan.SameSpec(preview.PreviousSpec, preview.Draft.Spec) &&
		preview.Previous.Lifetime == next.Lifetime && !preview.Draft.AcceptsEdits && !next.RefreshesTemplate && !next.CatchesUp()
}
