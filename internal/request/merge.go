package request

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/values"
)

// mergeNewer moves an update that starts from an older revision on to the current one, if no field was changed on
// both sides. It returns the revision to plan against. A draft that it leaves as it is gets checkClear's refusal.
func (s *Service) mergeNewer(
	ctx context.Context, preview *Preview, org config.Org, draft *Draft, current cluster.Request,
) (cluster.Request, cluster.Problems, error) {
	c := preview.cluster
	if draft.Operation != cluster.Update || draft.BaseRevision < 1 || draft.BaseRevision >= c.Revision {
		return current, nil, nil
	}
	base, err := s.Store.Revision(ctx, c.ID, draft.BaseRevision)
	if err != nil {
		return current, nil, err
	}
	refuse := func(clashes cluster.Problems) (cluster.Request, cluster.Problems, error) {
		preview.cluster.Template, draft.Spec.Template = base.Spec.Template, base.Spec.Template
		preview.conflict = clash(c, draft.BaseRevision, clashes)
		return base, cluster.Problems{{In: cluster.InName, Message: preview.conflict.Error()}}, nil
	}
	if base.Spec.Template != c.Template || draft.Spec.Template != c.Template {
		return refuse(cluster.Problems{{In: cluster.InTemplate, Message: "is now " + c.Template}})
	}

	edited, problems, err := s.importedSpec(ctx, *preview, org, *draft, base)
	if err != nil {
		return base, nil, err
	}
	for _, text := range []string{edited.Values, edited.Options} {
		if document, _ := values.Parse("", text); document == nil {
			return base, nil, nil // Planning reports the syntax error.
		}
	}
	revision, err := s.CurrentRevision(ctx, c, current)
	if err != nil {
		return base, nil, err
	}
	merged, clashes, err := revision.Merge(base.Spec, edited)
	switch {
	case err != nil:
		return base, nil, err
	case len(clashes) > 0:
		return refuse(clashes)
	case plan.SameSpec(merged, current.Spec) && merged.Lifetime == current.Spec.Lifetime:
		return base, nil, nil
	}
	problems.Note("", "This change started from revision %d. It has been merged with revision %d, which changed other fields.",
		draft.BaseRevision, c.Revision)
	merged.Target = draft.Spec.Target
	draft.replaceInput(merged)
	draft.BaseRevision = c.Revision
	return current, problems, nil
}

// importedSpec returns a draft's Spec once uploads and manifests have become values, and what was said about that input alone.
func (s *Service) importedSpec(
	ctx context.Context, preview Preview, org config.Org, draft Draft, base cluster.Request,
) (cluster.Spec, cluster.Problems, error) {
	if _, err := s.keepTemplate(ctx, &preview, org, &draft, base); err != nil {
		return draft.Spec, nil, err
	}
	if err := s.render(ctx, &preview, org, draft, base); err != nil {
		return draft.Spec, nil, err
	}
	said := preview.Problems
	draft.replaceInput(preview.Spec)
	err := s.render(ctx, &preview, org, draft, base)
	return draft.Spec, said.Where(func(problem cluster.Problem) bool {
		return !slices.ContainsFunc(preview.Problems, func(again cluster.Problem) bool { return again.String() == problem.String() })
	}), err
}

// maxNamedClashes keeps the message a few lines long. The problems have them all.
const maxNamedClashes = 5

func clash(c cluster.Cluster, base int, clashes cluster.Problems) error {
	var named []string
	for _, problem := range clashes[:min(len(clashes), maxNamedClashes)] {
		named = append(named, problem.Field()+" "+problem.Message)
	}
	return &cluster.Error{Code: cluster.Conflict, Problems: clashes, Message: fmt.Sprintf(
		"This change starts from revision %d, but %s is now at revision %d, in which %s. "+
			"Leave that as it was, or start again from revision %[3]d.",
		base, c.Name, c.Revision, strings.Join(named, ", and "))}
}
