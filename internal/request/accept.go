package request

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/platform"
)

// DraftOfHandEdits returns the update that takes what is in Git into the cluster's values. Reviewing it reads them.
func (s *Service) DraftOfHandEdits(ctx context.Context, caller identity.Caller, org, name string) (Draft, error) {
	draft, err := s.DraftOfCluster(ctx, caller, org, name, cluster.Update)
	draft.Reason, draft.AcceptsEdits = "Keep the changes that were made in Git.", true
	return draft, err
}

// previewHandEdits takes only the cluster and the reason from what was asked. The files stay as people made them,
// so any other Spec than theirs would show approvers, rules and quotas a cluster that Git does not have.
func (s *Service) previewHandEdits(ctx context.Context, caller identity.Caller, asked Draft, how reading) (Preview, error) {
	draft, err := s.DraftOfHandEdits(ctx, caller, asked.Spec.Org, asked.Spec.Name)
	if err != nil {
		return Preview{}, err
	}
	draft.Reason = asked.Reason
	c, err := s.Store.Cluster(ctx, draft.Spec.Org, draft.Spec.Name)
	if err != nil {
		return Preview{}, err
	}
	if err := s.readFromGit(ctx, c, &draft); err != nil {
		return Preview{}, err
	}
	return s.previewFromGit(ctx, caller, draft, how)
}

// previewFromGit is preview for a draft that may hold files which were read from Git.
func (s *Service) previewFromGit(ctx context.Context, caller identity.Caller, draft Draft, how reading) (Preview, error) {
	preview, err := s.preview(ctx, caller, draft, how)
	if err != nil {
		return preview, err
	}
	known := len(preview.Problems)
	if draft.found.Plan.Origin != nil {
		preview.holdToFound()
	} else {
		preview.refuseAcceptedSecrets()
	}
	if len(preview.Problems) > known {
		preview.conflict = nil // The files themselves are at fault, whatever else is in their way.
	}
	return preview, nil
}

// readFromGit fetches a cluster's files, and gives a draft those and the Spec that they come to.
func (s *Service) readFromGit(ctx context.Context, c cluster.Cluster, draft *Draft) error {
	edits, err := s.ReadHandEdits(ctx, c, time.Now(), platform.ReadTimeout)
	switch {
	case err != nil:
		return err
	case edits.Unchecked != "":
		return cluster.Refuse(cluster.Conflict, "%s", edits.Unchecked)
	case len(edits.Files) == 0 && draft.CatchesUp:
		return nil
	case len(edits.Files) == 0:
		return cluster.Refuse(cluster.Conflict, "The files of %s are as Slipway wrote them.", draft.Spec.Name)
	case len(edits.Found) == 0:
		return cluster.Refuse(cluster.Conflict, "Nothing of %s is left in Git. Restore it there, or delete the cluster.", draft.Spec.Name)
	}
	current, err := s.Current(ctx, c, edits.Current)
	if err != nil {
		return err
	}
	revision := edits.Current.Plan
	wrote, found := revision.Files, edits.Found
	if revision.Origin == nil {
		draft.accepts = found
	} else {
		draft.found, err = s.find(ctx, draft.Spec, revision.Origin.Entry)
		if err != nil {
			return err
		}
		wrote = []cluster.File{{Content: revision.Manifests()}}
		found = []cluster.File{{Path: revision.Origin.Root, Content: draft.found.Text}}
	}
	draft.Spec, err = current.WithFileChanges(s.Drivers[c.Driver], wrote, found)
	if err != nil {
		return err
	}
	if draft.CatchesUp {
		s.followTemplate(c, current.Template, plan.SourcesOf(found), draft)
	}
	return nil
}

// refuseAcceptedSecrets drops a plan that would store a secret from Git. An entry is all values, which the planner has searched.
func (preview *Preview) refuseAcceptedSecrets() {
	own := preview.Plan.Manifests() + preview.Previous.Manifests()
	for _, file := range preview.Plan.Files {
		if file.Replaces != "" && !file.Entry && plan.Redact(preview.Template, file.Content, own) != file.Content {
			preview.Problems.AddIn(cluster.InTarget, "%s holds what looks like a secret, and Slipway stores none. Take it out in Git", file.Path)
			preview.Plan = cluster.Plan{}
		}
	}
}
