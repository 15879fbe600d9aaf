package request

import (
	"cmp"
	"context"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/platform"
	"slipway.dev/slipway/internal/values"
)

// previewCatchUp plans the update that takes a cluster as its hub or Git target has it, when that is ahead of the database.
// It takes only the cluster and the reason from what was asked.
func (s *Service) previewCatchUp(ctx context.Context, caller identity.Caller, asked Draft, how reading) (Preview, error) {
	draft, err := s.DraftOfCluster(ctx, caller, asked.Spec.Org, asked.Spec.Name, cluster.Update)
	if err != nil {
		return Preview{}, err
	}
	draft.Reason, draft.CatchesUp = asked.Reason, true
	c, err := s.Store.Cluster(ctx, draft.Spec.Org, draft.Spec.Name)
	if err != nil {
		return Preview{}, err
	}
	current, err := s.Store.Revision(ctx, c.ID, draft.BaseRevision)
	if err != nil {
		return Preview{}, err
	}
	state, err := s.ReadState(ctx, c, current, how.notBefore, platform.ReadTimeout)
	switch {
	case err != nil:
		return Preview{}, err
	case state.Unknown != "":
		return Preview{}, cluster.Refuse(cluster.Conflict, "%s", state.Unknown)
	case state.Ahead.IsZero():
		return Preview{}, cluster.Refuse(cluster.Conflict, "Slipway's database is up to date on %s.", c.Name)
	}
	draft.ahead = state.Ahead
	if c.Expiry.Lifetime() > 0 {
		// The lifetime on record may have been extended since, or be that of a former cluster of this name.
		org, _ := s.Config.Org(c.Org)
		draft.Spec.Lifetime = cmp.Or(org.Lifetime.Max.String(), cluster.Never)
	}
	lifetime := draft.Spec.Lifetime
	if current.Plan.InGit {
		err = s.readFromGit(ctx, c, &draft)
	} else {
		err = s.readFromHub(ctx, c, current, &draft)
	}
	if err != nil {
		return Preview{}, err
	}
	draft.Spec.Lifetime = lifetime
	preview, err := s.previewFromGit(ctx, caller, draft, how)
	if err != nil || !preview.Problems.Block() {
		return preview, err
	}
	// One of the revisions that were missed may have refreshed the template.
	draft.RefreshTemplate = true
	refreshed, err := s.previewFromGit(ctx, caller, draft, how)
	if err != nil || !refreshed.Problems.Block() {
		return refreshed, err
	}
	return preview, nil
}

// readFromHub gives a draft the Spec that a cluster's live objects come to.
func (s *Service) readFromHub(ctx context.Context, c cluster.Cluster, current cluster.Request, draft *Draft) error {
	reading, cancel := context.WithTimeout(ctx, platform.ReadTimeout)
	defer cancel()
	live, err := s.gather(reading, c)
	if err != nil {
		return err
	}
	revision, err := s.Current(ctx, c, current)
	if err != nil {
		return err
	}
	draft.Spec, err = revision.CatchUp(s.Drivers[c.Driver], current.Plan, live)
	if err != nil {
		return err
	}
	s.followTemplate(c, revision.Template, []values.Source{plan.SourceOf(live)}, draft)
	return nil
}

// followTemplate has a draft take the template that the objects name, if a revision that was missed has moved to another.
func (s *Service) followTemplate(c cluster.Cluster, own cluster.Template, objects []values.Source, draft *Draft) {
	org, _ := s.Config.Org(c.Org)
	suggestions, _ := plan.Suggest(append([]cluster.Template{own}, s.candidates(org, c, objects)...), s.Drivers, objects)
	if len(suggestions) > 0 && suggestions[0].Named() && suggestions[0].Template.Upstream != own.Upstream {
		draft.Spec.Template = suggestions[0].Template.Name
	}
}
