package request

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/platform"
	"slipway.dev/slipway/internal/policy"
	"slipway.dev/slipway/internal/store"
)

// LatestVersion stands for the newest version that a cluster is offered.
const LatestVersion = "latest"

// DraftOfChange applies a rollout's change to a cluster's current revision.
func (s *Service) DraftOfChange(
	ctx context.Context, caller identity.Caller, org, name string, change cluster.RolloutChange,
) (Draft, error) {
	draft, err := s.DraftOfCluster(ctx, caller, org, name, cluster.Update)
	if err == nil && change.Upgrade != "" {
		upgrade := BulkUpgradeItem{Org: org, Name: name, To: change.Upgrade}
		if upgrade.To == LatestVersion {
			upgrade.To = ""
		}
		draft, err = s.draftOfUpgrade(ctx, caller, &upgrade)
	}
	if err != nil {
		return draft, err
	}
	spec := &draft.Spec
	draft.Set, draft.RefreshTemplate, draft.FollowsChoices = change.Set, change.RefreshTemplate, true
	spec.Template = cmp.Or(change.Template, spec.Template)
	spec.Choices = cluster.WithChoices(spec.Choices, change.Choices)
	labels := map[string]string{}
	maps.Copy(labels, spec.Labels)
	for key, value := range change.Labels {
		delete(labels, key)
		if value != nil {
			labels[key] = *value
		}
	}
	spec.Labels = labels
	return draft, nil
}

// PreviewForRollout previews one cluster's part in a rollout, against its hub and against Git as fetched after a time.
// The hub's dry run is left until the cluster's wave.
func (s *Service) PreviewForRollout(ctx context.Context, caller identity.Caller, draft Draft, notBefore time.Time) (Preview, error) {
	draft.rolloutID = "preview"
	return s.preview(ctx, caller, draft, readOptions{notBefore: notBefore})
}

// Prepared is a request from a rollout's stored plan, with its cluster as the hub and Git have just shown it.
type Prepared struct {
	request    cluster.Request
	template   cluster.Template
	assessment assessment
}

// Prepare makes the request for one of a rollout's clusters, without storing it.
func (s *Service) Prepare(ctx context.Context, r cluster.Rollout, c cluster.Cluster, notBefore time.Time) (prepared Prepared, err error) {
	stored, err := s.Store.RolloutPlan(ctx, r.ID, c.ID)
	if err != nil {
		return prepared, err
	}
	prepared.template, err = s.Store.Snapshot(ctx, stored.Snapshot)
	if err != nil {
		return prepared, err
	}
	prepared.request = cluster.Request{
		ID: store.NewID(), ClusterID: c.ID, State: cluster.Approved, Requester: r.Requester, Reason: r.Reason,
		RolloutID: r.ID, WindowOverride: r.WindowOverride,
		Spec: stored.Spec, Plan: stored.Plan, Digest: stored.Plan.Digest(), Findings: stored.Findings,
		Unchecked: "A rollout leaves that to the delivery.",
	}
	prepared.assessment, err = s.assess(ctx, prepared.request, c, prepared.template, readOptions{notBefore: notBefore})
	if err == nil && stored.Plan.InGit {
		err = s.dryRunPrepared(ctx, &prepared.request, c)
	}
	return prepared, err
}

// dryRunPrepared refuses a commit that the hub would refuse. A delivery to the hub itself finds that out before it writes.
func (s *Service) dryRunPrepared(ctx context.Context, r *cluster.Request, c cluster.Cluster) error {
	hub, watched := s.Hubs[c.Hub]
	if !watched {
		r.Unchecked = "Slipway knows no hub behind this target."
		return nil
	}
	current, err := s.Store.Revision(ctx, c.ID, c.Revision)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, platform.ReadTimeout)
	defer cancel()
	job := delivery.Job{Plan: r.Plan, Previous: current.Plan, Driver: s.Drivers[c.Driver], UID: c.UIDFor(r.Plan)}
	dryRun := hub.Target.DryRun(ctx, job, job.Driver)
	r.Unchecked = dryRun.Unchecked
	for _, problem := range dryRun.Problems {
		if problem.Severity == cluster.Blocker {
			return cluster.Refuse(cluster.Invalid, "Its hub would refuse the change: %s", problem.Message)
		}
	}
	return nil
}

// Digest is that of the plan that would be requested.
func (p Prepared) Digest() string { return p.request.Digest }

// Open stores a prepared request as approved, with those of a rollout's approvals that count for it.
// It returns a refusal if Admit would not let the request be written as it was approved, and a cause if it has to wait.
func (s *Service) Open(ctx context.Context, tx *store.Tx, p Prepared, approvals []cluster.Approval) (id, waitsFor string, err error) {
	r := p.request
	r.CreatedAt, r.ChangedAt = tx.Now, tx.Now
	draft := Draft{Operation: cluster.Update, Spec: r.Spec, BaseRevision: r.Plan.BaseRevision}
	subject, err := clearSubjectOf(ctx, tx.Queries, identity.Caller{}, draft)
	if err != nil {
		return "", "", err
	}
	if subject.cluster.ID != r.ClusterID {
		return "", "", cluster.Refuse(cluster.Conflict, "It has been deleted, and its name is now another cluster's.")
	}
	for _, approval := range approvals {
		approval.Digest = r.Digest
		r.Approvals = append(r.Approvals, approval)
	}
	p.assessment.cluster = subject.cluster
	verdict, err := s.verdictOn(ctx, tx.Queries, r, p.assessment)
	switch {
	case err != nil:
		return "", "", err
	case verdict.Refusal() != "":
		return "", "", cluster.Refuse(cluster.Conflict, "%s", verdict.Refusal())
	case verdict.Wait != "", verdict.Hold.Cause != "":
		return "", cmp.Or(verdict.Wait, verdict.Hold.Cause), nil
	case verdict.SendBack != nil:
		return "", "", cluster.Refuse(cluster.Conflict, "%s", verdict.SendBack.Cause)
	}
	r.Approvals = slices.DeleteFunc(r.Approvals, func(approval cluster.Approval) bool {
		return !slices.ContainsFunc(verdict.Approvers, func(approver policy.Actor) bool { return approver.ID == approval.ID })
	})
	r.SetRequiredApprovals(verdict.Required(r.Spec.Org))
	return r.ID, "", s.saveRequest(ctx, tx, subject, subject.cluster, &r, p.template, cluster.Submit)
}
