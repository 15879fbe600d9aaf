package request

import (
	"cmp"
	"context"
	"errors"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/platform"
	"slipway.dev/slipway/internal/policy"
)

// assessment is a request with its Effect. Making one may call the hub and Git. Judging it calls only the database,
// so that can be done again in the transaction that acts on the verdict.
type assessment struct {
	cluster    cluster.Cluster
	effect     cluster.Effect
	template   policy.TemplateFacts
	state      platform.LiveState
	oldChoices map[string]string
	// usedRanges, if set, are the address ranges to judge by in place of the database's.
	usedRanges *cluster.UsedRanges
}

// readOptions says how a cluster's hub and Git target are read.
type readOptions struct {
	// skip leaves them unread, for a preview that runs as the user types.
	skip bool
	// notBefore is the age of the oldest fetch from Git that will do.
	notBefore time.Time
	// timeout, if set, is shorter than the usual one.
	timeout time.Duration
}

func readNow() readOptions { return readOptions{notBefore: time.Now()} }

// assess works out the Effect of a request, which need not have been stored, against its cluster as it is now.
func (s *Service) assess(
	ctx context.Context, r cluster.Request, c cluster.Cluster, template cluster.Template, how readOptions,
) (assessment, error) {
	org, _ := s.Config.Org(c.Org)
	a := assessment{cluster: c}
	subject := plan.EffectInput{
		Driver: s.Drivers[template.Driver], Env: s.Env(org, c.Hub)(template.Driver), Plan: r.Plan, Next: s.Revision(c, r.Spec, template),
	}
	if r.Plan.BaseRevision > 0 {
		if err := s.readCurrent(ctx, &a, &subject, how); err != nil {
			return a, err
		}
	}
	altered := s.buildFolder(ctx, r, &subject, how)
	effect, err := plan.EffectOf(subject)
	if err != nil {
		return a, err
	}
	effect.Unknown, effect.Ahead, effect.Protection = a.state.Unknown, a.state.Ahead, a.effect.Protection
	effect.Altered = altered
	if r.State != "" && (how.skip || effect.Unknown != "") {
		// Until the hub can tell otherwise, the request destroys what its review showed.
		effect.Changes = r.Plan.Changes
	}
	for _, ranges := range [][]cluster.AddressRange{effect.Written.Ranges, effect.After.Ranges} {
		policy.MarkExclusive(s.Config, org, template.Name, ranges, subject.Previous.Ranges)
	}
	a.effect = effect
	a.template, err = s.templateFacts(c, subject)
	return a, err
}

// readCurrent adds what a cluster has so far: in the database, on its hub and in Git.
func (s *Service) readCurrent(ctx context.Context, a *assessment, subject *plan.EffectInput, how readOptions) error {
	c, deletes := a.cluster, subject.Plan.Operation == cluster.Delete
	current, err := s.Store.Revision(ctx, c.ID, subject.Plan.BaseRevision)
	if err != nil {
		return err
	}
	revision, err := s.CurrentRevision(ctx, c, current)
	if err != nil {
		return err
	}
	subject.Current, subject.Previous = &revision, current.Plan
	a.oldChoices = current.Spec.Choices
	if deletes {
		// A mark of protection can be on any of the cluster's objects, which only the watches show.
		a.state = s.WatchFault(c.Hub)
	}
	if !how.skip && !a.state.HubUnread {
		a.state, err = s.ReadState(ctx, c, current, how.notBefore, cmp.Or(how.timeout, platform.ReadTimeout))
		if err != nil {
			return err
		}
	}
	subject.Live = a.state.LiveObjects
	if !deletes {
		return nil
	}
	subject.Adopted, err = s.WasAdopted(ctx, c)
	if err != nil {
		return err
	}
	current.Plan = subject.Plan
	a.effect.Protection, err = s.DeletionProtection(ctx, c, current, a.state.LiveObjects)
	return err
}

// buildFolder gives a plan what its Git repository adds to it today, or says how the repository would alter it.
// A repository that cannot be read or built leaves the plan as it is: the target builds again before it pushes, and reports that itself.
func (s *Service) buildFolder(ctx context.Context, r cluster.Request, subject *plan.EffectInput, how readOptions) (altered string) {
	builder, inGit := s.Targets[r.Plan.Target].(delivery.FolderBuilder)
	if !inGit || how.skip {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(how.timeout, platform.ReadTimeout))
	defer cancel()
	build, err := builder.BuildFolder(ctx, delivery.Job{Plan: r.Plan, Previous: subject.Previous}, how.notBefore)
	if refusal, isAltered := errors.AsType[delivery.AlteredError](err); isAltered {
		return refusal.Error()
	}
	if err == nil {
		subject.Plan.Build = build
	}
	return ""
}

// templateFacts asks the catalog and the config about a request's template.
func (s *Service) templateFacts(c cluster.Cluster, subject plan.EffectInput) (policy.TemplateFacts, error) {
	template := subject.Next.Template
	facts := policy.TemplateFacts{Driver: template.Driver, CredentialSum: credentialSum(subject.Env, subject.Next.Spec.Credential)}
	if subject.Plan.Operation == cluster.Delete {
		return facts, nil
	}
	org, _ := s.Config.Org(c.Org)
	env := s.Env(org, c.Hub)
	var inCatalog *cluster.Template
	today, found := s.Catalog.Find(template.Name, c.Hub, env)
	switch {
	case found && today.Driver == template.Driver:
		facts.Offered, facts.Deprecated, inCatalog = true, today.Deprecated, &today
	case s.Catalog.Unavailable(template.Name), s.Catalog.IsWithheld(template.Name, c.Hub, env):
		facts.Unknown = "Template " + template.Name + " cannot be loaded just now."
	case template.Hub != "" && !subject.Env.Hub.Known:
		facts.Unknown = "Hub " + c.Hub + " has not shown its templates yet."
	}
	var err error
	facts.Locks, err = subject.Next.Locks(subject.Driver, subject.Env, s.LockedPaths(c, template.Name), inCatalog, subject.Current)
	return facts, err
}

func credentialSum(env driver.Env, name string) string {
	for _, credential := range env.Credentials {
		if credential.Name == name {
			return cluster.Checksum(string(credential.Settings))
		}
	}
	return ""
}

// assessStored is assess for a request that has been submitted.
func (s *Service) assessStored(ctx context.Context, r cluster.Request, how readOptions) (assessment, error) {
	c, err := s.Store.ClusterByID(ctx, r.Spec.Org, r.ClusterID)
	if err != nil {
		return assessment{}, err
	}
	template, err := s.Store.Template(ctx, r)
	if err != nil {
		return assessment{}, err
	}
	return s.assess(ctx, r, c, template, how)
}
