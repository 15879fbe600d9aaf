package request

import (
	"cmp"
	"context"
	"slices"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/platform"
	"slipway.dev/slipway/internal/policy"
	"slipway.dev/slipway/internal/store"
)

// verdictOn puts an assessed request to the gate, with the people and the usage as they are now.
func (s *Service) verdictOn(ctx context.Context, q store.Queries, r cluster.Request, a assessment) (policy.Verdict, error) {
	c := policy.Input{
		Config: s.Config, Request: r, Cluster: a.cluster, Effect: a.effect, Template: a.template, OldChoices: a.oldChoices,
		Started: s.Started, Now: q.Now(),
	}
	var err error
	c.Requester, err = s.actorToday(ctx, q, r.Spec.Org, r.Requester)
	if err != nil {
		return policy.Verdict{}, err
	}
	if r.RolloutID != "" {
		c.Requester = c.Requester.ForRollout()
	}
	for _, approval := range r.Approvals {
		approver, err := s.actorToday(ctx, q, r.Spec.Org, approval.Person)
		if err != nil {
			return policy.Verdict{}, err
		}
		c.Approvers = append(c.Approvers, approver)
	}
	org, _ := s.Config.Org(r.Spec.Org)
	c.Usage, err = s.usage(ctx, org, a.cluster)
	if err != nil {
		return policy.Verdict{}, err
	}
	c.UsedRanges = a.usedRanges
	if c.UsedRanges == nil && hasNewRanges(a.effect) && len(s.Config.AddressPools) > 0 {
		c.UsedRanges, err = s.Store.UsedRanges(ctx, a.cluster.ID)
		if err != nil {
			return policy.Verdict{}, err
		}
	}
	return policy.Admit(c), nil
}

func hasNewRanges(effect cluster.Effect) bool {
	return slices.ContainsFunc(effect.Written.Ranges, func(r cluster.AddressRange) bool { return !slices.Contains(effect.Approved.Ranges, r) })
}

// ActorToday returns a person with the rights that they have now.
func (s *Service) ActorToday(ctx context.Context, q store.Queries, person cluster.Person) (policy.Actor, error) {
	return s.actorToday(ctx, q, "", person)
}

// actorToday gives a person the rights of their stored groups. Someone whom the provider has refused has none, even if named in the config.
func (s *Service) actorToday(ctx context.Context, q store.Queries, org string, person cluster.Person) (policy.Actor, error) {
	if person == cluster.Slipway {
		return policy.SystemActor(org), nil
	}
	disowned, err := q.UserRevoked(ctx, person.ID)
	if err != nil {
		return policy.Actor{}, err
	}
	if disowned {
		return policy.Actor{}, nil
	}
	user, err := q.User(ctx, person.ID)
	return policy.ActorFor(s.Config, user), err
}

// Admit implements delivery.Gate.
func (s *Service) Admit(ctx context.Context, r cluster.Request, notBefore time.Time) (delivery.Admission, error) {
	// This is read first, since the hub may finish starting after the assessment has found it unread.
	target, _ := s.Config.Target(r.Plan.Target)
	starting := s.WatchFault(target.Hub).Starting
	a, err := s.assessStored(ctx, r, readOptions{notBefore: notBefore})
	if err != nil {
		return delivery.Admission{}, err
	}
	altered, unknown := s.checkEngine(ctx, a.cluster.Hub, r.Plan, notBefore)
	a.effect.Altered, a.effect.Unknown = cmp.Or(a.effect.Altered, altered), cmp.Or(a.effect.Unknown, unknown)
	verdict, err := s.verdictOn(ctx, s.Store.Queries, r, a)
	if err != nil {
		return delivery.Admission{}, err
	}
	if refusal := verdict.Refusal(); refusal != "" {
		return delivery.Admission{Stop: &cluster.Stop{To: cluster.DeliveryFailed, Cause: refusal}}, nil
	}
	return delivery.Admission{
		Stop: verdict.SendBack, Wait: verdict.Wait, Starting: starting, Live: a.state.Objects,
		Hold: verdict.Hold.Cause, HeldUntil: verdict.Hold.Until,
	}, nil
}

// checkEngine says how the settings of a hub's Flux or Argo CD would certainly change a plan's objects, or why that cannot be told.
func (s *Service) checkEngine(ctx context.Context, hubName string, plan cluster.Plan, notBefore time.Time) (altered, unknown string) {
	hub, watched := s.Hubs[hubName]
	if !watched || !plan.InGit {
		return "", ""
	}
	ctx, cancel := context.WithTimeout(ctx, platform.ReadTimeout)
	defer cancel()
	problems, unread := hub.GitOps.CheckOverrides(ctx, s.Config, s.Targets[plan.Target], plan, notBefore)
	if unread != "" {
		return "", "Slipway cannot read " + unread + " just now, to see what Flux or Argo CD would make of the change."
	}
	if refusals := problems.Where(cluster.Problem.Blocks); len(refusals) > 0 {
		return refusals[0].Message + ".", ""
	}
	return "", ""
}

// admit puts a rendered draft to the gate, and gives its plan the Effect to show.
func (s *Service) admit(ctx context.Context, caller identity.Caller, preview *Preview, how readOptions) (err error) {
	org, _ := s.Config.Org(preview.Draft.Spec.Org)
	if preview.cluster.ID == "" {
		preview.cluster.OwnerID, preview.cluster.CreatedBy = caller.ID, caller.Name
	}
	preview.Limits = org.Lifetime
	preview.setLifetime(s.Store.Now())
	if preview.Problems.HasBlocker() {
		preview.Cost = s.draftCost(preview)
		held := cluster.QuotaAmountOf(preview.Previous)
		held.Cost = preview.Cost.Before.Counted()
		used, err := s.usage(ctx, org, preview.cluster)
		preview.Quota = policy.MeasureUsage(org, used, held, held)
		return err
	}
	if err := s.assessPreview(ctx, caller, preview, how); err != nil {
		return err
	}
	// A range that another request takes just now is replaced at the submission, so it is no reason to refuse.
	preview.assessment.usedRanges = preview.usedRanges
	err = s.addVerdictTo(ctx, s.Store.Queries, caller, preview)
	preview.assessment.usedRanges = nil
	version := preview.Plan.Shape.Version
	if support := s.Config.SupportOf(preview.Spec.Template, version, s.Store.Now()); support.State != "" && !preview.Problems.HasBlocker() {
		preview.Problems.WarnIn(cluster.InPolicy, "version %s %s", version, support)
	}
	return err
}

func (s *Service) assessPreview(ctx context.Context, caller identity.Caller, preview *Preview, how readOptions) (err error) {
	preview.assessment, err = s.assess(ctx, preview.request(caller), preview.cluster, preview.Template, how)
	if err != nil {
		return err
	}
	preview.Plan.EffectSummary = preview.assessment.effect.Summary()
	preview.Plan.CredentialSum = preview.assessment.template.CredentialSum
	return nil
}

func (s *Service) addVerdictTo(ctx context.Context, q store.Queries, caller identity.Caller, preview *Preview) error {
	verdict, err := s.verdictOn(ctx, q, preview.request(caller), preview.assessment)
	if err != nil {
		return err
	}
	preview.Needs, preview.Quota, preview.Cost = verdict.Needs, verdict.Quota, verdict.Cost
	preview.addProblems(verdict.Problems)
	preview.Hold = verdict.Hold
	for _, conflict := range verdict.Conflicts {
		preview.addConflict(conflict.In, cluster.Refuse(cluster.Conflict, "%s", conflict.Message))
	}
	switch {
	case verdict.Wait == "":
	case preview.Plan.Operation == cluster.Delete && preview.assessment.state.HubUnread:
		preview.addConflict(cluster.InTarget, cluster.Refuse(cluster.Conflict,
			"%s Until it can be read, there is no telling whether %s is protected from deletion.", verdict.Wait, preview.Spec.Name))
	default:
		preview.Problems.WarnIn(cluster.InTarget,
			"%s So this review compares with the last revision. Slipway compares again before it writes, and asks again if more would change",
			verdict.Wait)
	}
	return nil
}

// request returns the request that the preview would be, before it has a state.
func (preview *Preview) request(caller identity.Caller) cluster.Request {
	return cluster.Request{Requester: caller.Person, Spec: preview.Spec, Plan: preview.Plan, RolloutID: preview.Draft.rolloutID}
}

// Expiry is the cluster's before the request.
func (preview *Preview) Expiry() cluster.Expiry { return preview.cluster.Expiry }

func (preview *Preview) setLifetime(now time.Time) {
	operation := preview.Draft.Operation
	if operation == cluster.Delete {
		return
	}
	expiry := preview.cluster.Expiry
	if preview.Plan.CatchesUp() {
		expiry = cluster.Expiry{} // Its lifetime starts again.
	}
	lifetime, err := policy.Lifetime(preview.Limits, preview.Spec.Lifetime, operation == cluster.Create, expiry, now)
	if err != nil {
		preview.Problems.AddIn(cluster.InLifetime, "%v", err)
	}
	preview.Plan.Lifetime = lifetime
}

// PolicyFactsOf returns a cluster's current revision as rules see it. A cluster that has none has only its name.
func (s *Service) PolicyFactsOf(ctx context.Context, c cluster.Cluster) (cluster.Spec, cluster.PolicyFacts, error) {
	if c.Revision == 0 {
		spec := cluster.Spec{Org: c.Org, Name: c.Name, Template: c.Template, Target: c.Target}
		return spec, cluster.PolicyFacts{Values: map[string]any{}}, nil
	}
	current, err := s.Store.Revision(ctx, c.ID, c.Revision)
	if err != nil {
		return cluster.Spec{}, cluster.PolicyFacts{}, err
	}
	revision, err := s.CurrentRevision(ctx, c, current)
	if err != nil {
		return cluster.Spec{}, cluster.PolicyFacts{}, err
	}
	assessed, err := s.assess(ctx, current, c, revision.Template, readOptions{skip: true})
	return current.Spec, assessed.effect.After, err
}
