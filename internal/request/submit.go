package request

import (
	"cmp"
	"context"
	"errors"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/gitops"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/platform"
	"slipway.dev/slipway/internal/store"
	"slipway.dev/slipway/internal/values"
)

// Review is Preview plus all that needs the target: the cluster as it is there, that a new name is free, and a dry run on the hub.
func (s *Service) Review(ctx context.Context, caller identity.Caller, draft Draft) (Preview, error) {
	render := s.previewAsPasted
	switch {
	case draft.Operation == cluster.Adopt:
		return s.reviewAdoption(ctx, caller, draft)
	case draft.Operation == cluster.Update && (draft.CatchesUp || draft.AcceptsEdits):
		render = s.previewOutsideChanges
	}
	preview, err := render(ctx, caller, draft, readNow())
	if err != nil {
		return preview, err
	}
	if preview.Problems.HasBlocker() {
		return preview, nil
	}
	job := delivery.Job{RequestID: preview.Draft.RequestID, Plan: preview.Plan, Previous: preview.Previous}
	job.Driver, job.UID = s.Drivers[preview.Template.Driver], preview.cluster.UIDFor(preview.Plan)
	if job.Plan.InGit {
		gitCtx, cancel := context.WithTimeout(ctx, platform.ReadTimeout)
		defer cancel()
		err := s.Targets[job.Plan.Target].Check(gitCtx, job)
		if refusal, refused := errors.AsType[*cluster.Error](err); refused && refusal.Problems.HasBlocker() {
			preview.addProblems(refusal.Problems)
			return preview, nil
		} else if refused {
			return preview, preview.noteConflict(cluster.Refuse(cluster.Conflict, "%v", err))
		} else if err != nil {
			preview.Problems.WarnIn(cluster.InTarget, "the Git repository could not be read just now, so the name is checked there on delivery")
		}
	}
	hub, watched := s.Hubs[preview.cluster.Hub]
	if !watched {
		if draft.Operation != cluster.Delete {
			preview.Unchecked = "Slipway knows no hub behind this target."
		}
		return preview, nil
	}

	hubCtx, cancel := context.WithTimeout(ctx, platform.ReadTimeout)
	defer cancel()
	if err := hub.Target.Check(hubCtx, job); cluster.CodeOf(err) == cluster.Conflict {
		return preview, preview.noteConflict(err)
	}
	if job.Plan.InGit {
		problems, unread := hub.GitOps.CheckOverrides(hubCtx, s.Config, s.Targets[job.Plan.Target], job.Plan, time.Now())
		if unread != "" {
			problems.WarnIn(cluster.InTarget, gitops.Unchecked+", since %s could not be read just now", unread)
		}
		preview.addProblems(problems)
	}
	if draft.Operation == cluster.Delete {
		return preview, nil
	}
	dryRun := hub.Target.DryRun(hubCtx, job, job.Driver)
	preview.addProblems(dryRun.Problems)
	preview.Unchecked = dryRun.Unchecked
	return preview, nil
}

// previewAsPasted refuses manifests that would give another cluster than they describe, until the user has agreed to that.
func (s *Service) previewAsPasted(ctx context.Context, caller identity.Caller, draft Draft, how readOptions) (Preview, error) {
	preview, err := s.preview(ctx, caller, draft, how)
	if draft.AcceptLeftOut {
		return preview, err
	}
	for i, problem := range preview.Problems {
		if problem.LostSetting {
			preview.Problems[i].Severity = cluster.Blocker
			preview.Problems[i].Message += ". Take it out, or agree with --accept-left-out (acceptLeftOut in the API)"
		}
	}
	return preview, err
}

// addProblems adds what was found after planning, with its lines in the values.
func (preview *Preview) addProblems(problems cluster.Problems) {
	if len(problems) == 0 {
		return
	}
	text, _ := values.Parse("", preview.Spec.Values)
	for _, problem := range problems {
		if problem.In == cluster.InValues && problem.Path != "" && text != nil {
			problem.Line = text.Line(problem.Path)
		}
		preview.Problems = append(preview.Problems, problem)
	}
}

// refusal says why the preview cannot be submitted, if it cannot.
func (preview *Preview) refusal() error {
	if preview.conflict != nil || !preview.Problems.HasBlocker() {
		return preview.conflict
	}
	return &cluster.Error{Code: cluster.Invalid, Message: "The request has problems.", Problems: preview.Problems}
}

// DryRun reviews a draft and returns the error that Submit would, without storing anything.
func (s *Service) DryRun(ctx context.Context, caller identity.Caller, draft Draft, reviewedDigest string) (Preview, error) {
	preview, err := s.Review(ctx, caller, draft)
	return preview, cmp.Or(err, preview.refusal(), preview.expect(reviewedDigest))
}

func (preview *Preview) expect(reviewedDigest string) error {
	if reviewedDigest != "" && reviewedDigest != preview.Plan.Digest() {
		return cluster.Refuse(cluster.Conflict,
			"The manifests, or the cluster on its hub, have changed since you reviewed them. Review them again.")
	}
	return nil
}

// Submit makes a request of a draft, or replaces the request that the draft edits.
// If the caller has reviewed a digest, nothing else is accepted.
func (s *Service) Submit(ctx context.Context, caller identity.Caller, draft Draft, reviewedDigest string) (cluster.Request, error) {
	preview, err := s.DryRun(ctx, caller, draft, reviewedDigest)
	if err != nil {
		return cluster.Request{}, err
	}
	var request cluster.Request
	err = s.Store.Write(ctx, func(tx *store.Tx) (err error) {
		return tx.Pipelined(ctx, func() error {
			request, err = s.storeRequest(ctx, tx, caller, preview, reviewedDigest)
			return err
		})
	})
	return request, err
}

// storeRequest puts the draft to the gate again in the transaction, and stores it.
func (s *Service) storeRequest(
	ctx context.Context, tx *store.Tx, caller identity.Caller, preview Preview, reviewedDigest string,
) (cluster.Request, error) {
	draft, findings := preview.Draft, preview.Problems
	subject, err := clearSubjectOf(ctx, tx.Queries, caller, draft)
	if err != nil {
		return cluster.Request{}, err
	}
	if err := s.reallocate(ctx, caller, &preview); err != nil {
		return cluster.Request{}, err
	}
	if err := s.addVerdictTo(ctx, tx.Queries, caller, &preview); err != nil {
		return cluster.Request{}, err
	}
	if err := cmp.Or(preview.refusal(), preview.expect(reviewedDigest)); err != nil {
		return cluster.Request{}, err
	}

	request, action := subject.edited, cluster.Edit
	if request.ID == "" {
		request = cluster.Request{
			ID: store.NewID(), ClusterID: cmp.Or(subject.cluster.ID, store.NewID()), Requester: caller.Person, CreatedAt: tx.Now,
		}
		action = cluster.Submit
		request.Resubmits, err = resubmitted(ctx, tx.Queries, draft)
	} else {
		err = tx.KeepVersion(ctx, request)
	}
	if err != nil {
		return request, err
	}
	if err := request.SetPlan(preview.Plan, preview.Needs.RuleName(), preview.Needs.Approvals()); err != nil {
		return request, err
	}
	request.Spec, request.Reason, request.Findings, request.Unchecked = preview.Draft.Spec, draft.Reason, findings, preview.Unchecked
	request.Spec.Lifetime = cmp.Or(request.Plan.Lifetime.String(), draft.Spec.Lifetime)

	err = s.saveRequest(ctx, tx, subject, preview.cluster, &request, preview.Template, action)
	return request, err
}

// saveRequest stores a request that the gate has passed, with its cluster and what it reserves.
func (s *Service) saveRequest(
	ctx context.Context, tx *store.Tx, subject subject, planned cluster.Cluster,
	r *cluster.Request, template cluster.Template, action cluster.Action,
) error {
	c, err := saveSubmitted(ctx, tx, subject.cluster, planned, *r)
	if err != nil {
		return err
	}
	if err := tx.Reserve(ctx, c, r.Plan, subject.current.Plan); err != nil {
		return err
	}
	if err := tx.PutRequest(ctx, *r, template); err != nil {
		return err
	}
	return tx.RecordTransition(ctx, r, action, r.Requester, r.Reason)
}

// saveSubmitted stores the cluster of a request that has been submitted or edited. planned is the cluster as the preview placed it.
func saveSubmitted(ctx context.Context, tx *store.Tx, before, planned cluster.Cluster, r cluster.Request) (cluster.Cluster, error) {
	if before.ID == "" {
		planned.ID, planned.CreatedAt = r.ClusterID, tx.Now
		c := planned.WithRequest(r, tx.Now)
		return c, tx.AddCluster(ctx, c)
	}
	after := before
	switch r.Plan.Operation {
	case cluster.Create:
		after = before.WithEditedCreate(planned)
	case cluster.Adopt:
		if err := checkAdoptedName(ctx, tx, before, r.Spec.Name); err != nil {
			return before, err
		}
	}
	after = after.WithRequest(r, tx.Now)
	return after, tx.UpdateCluster(ctx, before, after)
}
