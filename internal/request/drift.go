package request

import (
	"cmp"
	"context"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/platform"
	"slipway.dev/slipway/internal/values"
)

// DriftResolution is a way to end a difference between a cluster's revision and what its hub or Git has.
type DriftResolution string

// The resolutions. Each is an update, and is approved like any other.
const (
	// RestoreDrift writes the revision's values over the changes on the hub.
	RestoreDrift DriftResolution = "restore"
	// AcceptDrift takes the changes on the hub into the values.
	AcceptDrift DriftResolution = "accept"
	// AcceptHandEdits takes the changes in Git into the values, and keeps the files as people made them.
	AcceptHandEdits DriftResolution = "hand-edits"
	// CatchUp takes the whole cluster from a hub or Git repository that is ahead of the database.
	CatchUp DriftResolution = "catch-up"
)

var reasons = map[DriftResolution]string{
	RestoreDrift:    "Undo the changes that were made on the hub.",
	AcceptDrift:     "Keep the changes that were made on the hub.",
	AcceptHandEdits: "Keep the changes that were made in Git.",
	CatchUp:         "Bring Slipway's database in line with the cluster as it is.",
}

// drifted is a cluster with its current revision, and the update that is being drafted for it.
type drifted struct {
	cluster   cluster.Cluster
	delivered cluster.Request
	revision  plan.Revision
	driver    driver.Driver
	draft     Draft
}

// DraftOfDrift returns the update that resolves changes which were made outside Slipway.
// Changes on the hub are in its Spec, which the user may edit. For the other resolutions, Review reads the Spec each time.
func (s *Service) DraftOfDrift(ctx context.Context, caller identity.Caller, org, name string, resolution DriftResolution) (Draft, error) {
	d, err := s.loadDrifted(ctx, caller, org, name)
	if err != nil {
		return Draft{}, err
	}
	if reasons[resolution] == "" {
		return Draft{}, cluster.Refuse(cluster.NotFound, "Drift can be restored or accepted.")
	}
	if resolution == RestoreDrift || resolution == AcceptDrift {
		resolution, err = s.readHubChanges(ctx, d, resolution)
	}
	d.draft.Reason = reasons[resolution]
	d.draft.AcceptsEdits = resolution == AcceptHandEdits
	d.draft.CatchesUp = resolution == CatchUp
	return d.draft, err
}

// ResolutionsOf returns those of RestoreDrift and AcceptDrift that would not be refused for drift that has been read. While the
// cluster's files have been changed in Git, both would be.
func (s *Service) ResolutionsOf(
	ctx context.Context, caller identity.Caller, org, name string, found platform.Drift, edits platform.HandEdits,
) (resolutions []DriftResolution, err error) {
	if len(found.Objects) == 0 || len(edits.Files) > 0 {
		return nil, nil
	}
	d, err := s.loadDrifted(ctx, caller, org, name)
	if cluster.CodeOf(err) != "" {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if d.restore(found) == nil {
		resolutions = append(resolutions, RestoreDrift)
	}
	if d.accept(found) == nil {
		resolutions = append(resolutions, AcceptDrift)
	}
	return resolutions, nil
}

func (s *Service) loadDrifted(ctx context.Context, caller identity.Caller, org, name string) (*drifted, error) {
	c, delivered, err := s.currentRevision(ctx, caller, org, name)
	if err != nil {
		return nil, err
	}
	revision, err := s.CurrentRevision(ctx, c, delivered)
	draft := Draft{Operation: cluster.Update, Spec: delivered.Spec, BaseRevision: c.Revision}
	return &drifted{cluster: c, delivered: delivered, revision: revision, driver: s.Drivers[c.Driver], draft: draft}, err
}

// previewOutsideChanges plans an update whose Spec comes from the hub or from Git, and takes only the reason from the user.
// Any other Spec would show approvers, rules and quotas a cluster that is not the one which is there.
func (s *Service) previewOutsideChanges(ctx context.Context, caller identity.Caller, asked Draft, how readOptions) (Preview, error) {
	d, err := s.loadDrifted(ctx, caller, asked.Spec.Org, asked.Spec.Name)
	if err != nil {
		return Preview{}, err
	}
	d.draft.Reason = asked.Reason
	d.draft.CatchesUp = asked.CatchesUp
	d.draft.AcceptsEdits = !asked.CatchesUp
	if asked.CatchesUp {
		err = s.readMissedRevisions(ctx, d, how)
	} else {
		err = s.readGitChanges(ctx, d)
	}
	if err != nil {
		return Preview{}, err
	}
	preview, err := s.previewWithFiles(ctx, caller, d.draft, how)
	if err != nil {
		return preview, err
	}
	if !asked.CatchesUp || !preview.Problems.HasBlocker() {
		return preview, nil
	}
	// One of the revisions that the database has missed may have refreshed the template.
	d.draft.RefreshTemplate = true
	refreshed, err := s.previewWithFiles(ctx, caller, d.draft, how)
	if refreshed.Problems.HasBlocker() {
		return preview, err
	}
	return refreshed, err
}

// previewWithFiles previews a draft, and checks any files that were read from Git for it.
func (s *Service) previewWithFiles(ctx context.Context, caller identity.Caller, draft Draft, how readOptions) (Preview, error) {
	preview, err := s.preview(ctx, caller, draft, how)
	if err != nil {
		return preview, err
	}
	known := len(preview.Problems)
	if draft.found.Plan.Origin != nil {
		preview.checkAdoptedFiles()
	} else {
		preview.checkAcceptedFiles()
	}
	if len(preview.Problems) > known {
		preview.conflict = nil // The files themselves are at fault, whatever else is in their way.
	}
	return preview, nil
}

// readMissedRevisions gives the draft the cluster as its hub or Git target has it, if that is ahead of the database.
func (s *Service) readMissedRevisions(ctx context.Context, d *drifted, how readOptions) error {
	state, err := s.ReadState(ctx, d.cluster, d.delivered, how.notBefore, platform.ReadTimeout)
	switch {
	case err != nil:
		return err
	case state.Unknown != "":
		return cluster.Refuse(cluster.Conflict, "%s", state.Unknown)
	case state.Ahead.IsZero():
		return cluster.Refuse(cluster.Conflict, "Slipway's database is up to date on %s.", d.cluster.Name)
	case d.delivered.Plan.InGit:
		err = s.readGitChanges(ctx, d)
	default:
		err = s.readHubCluster(ctx, d)
	}
	d.draft.ahead = state.Ahead
	if d.cluster.Expiry.Lifetime() > 0 {
		// The lifetime on record may have been extended since, or be that of a former cluster of this name.
		org, _ := s.Config.Org(d.cluster.Org)
		d.draft.Spec.Lifetime = cmp.Or(org.Lifetime.Max.String(), cluster.Never)
	}
	return err
}

// useNamedTemplate has the draft take the template that manifests name, in case a missed revision has moved to another.
func (s *Service) useNamedTemplate(d *drifted, manifests []values.Source) {
	org, _ := s.Config.Org(d.cluster.Org)
	own := d.revision.Template
	templates := append([]cluster.Template{own}, s.templatesByFit(org, d.cluster, manifests)...)
	suggestions, _ := plan.SuggestTemplates(templates, s.Drivers, manifests)
	if len(suggestions) > 0 && suggestions[0].IsNamedByInput() && suggestions[0].Template.Upstream != own.Upstream {
		d.draft.Spec.Template = suggestions[0].Template.Name
	}
}
