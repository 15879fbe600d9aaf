package request

import (
	"cmp"
	"context"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	hubtarget "slipway.dev/slipway/internal/delivery/hub"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/platform"
	"slipway.dev/slipway/internal/store"
	"slipway.dev/slipway/internal/values"
)

// maxTries is how many of the best-fitting templates an adoption tries by itself.
const maxTries = 4

// DraftOfAdoption asks for a discovered cluster to be taken over. With no template or credential, the one that fits is used.
func DraftOfAdoption(org, name, template, credential, reason string) Draft {
	return Draft{Operation: cluster.Adopt, Spec: cluster.Spec{Org: org, Name: name, Template: template, Credential: credential}, Reason: reason}
}

// reviewAdoption recovers a Spec from the live objects, and checks that writing it would change nothing.
func (s *Service) reviewAdoption(ctx context.Context, caller identity.Caller, asked Draft) (Preview, error) {
	if err := caller.MayAdopt(asked.Spec.Org); err != nil {
		return Preview{}, err
	}
	draft := DraftOfAdoption(asked.Spec.Org, asked.Spec.Name, asked.Spec.Template, asked.Spec.Credential, asked.Reason)
	draft.adoptee = draft.Spec.Name
	sub, err := subjectOf(ctx, s.Store.Queries, caller, draft)
	if err == nil {
		err = sub.checkClear(ctx, s.Store.Queries, draft)
	}
	if err != nil {
		return Preview{}, err
	}
	org, _ := s.Config.Org(draft.Spec.Org)
	preview := Preview{Draft: draft, cluster: sub.cluster}
	preview.Spec = draft.Spec
	if err := s.planAdoption(ctx, &preview, org); err != nil {
		return Preview{}, err
	}
	return s.admitAdoption(ctx, caller, preview)
}

func (s *Service) admitAdoption(ctx context.Context, caller identity.Caller, preview Preview) (Preview, error) {
	preview.Draft.Spec, preview.Problems = preview.Spec, append(preview.Problems, checkNotes(&preview.Draft)...)
	if err := preview.noteConflict(s.Store.CheckFree(ctx, preview.cluster, preview.Plan.Objects)); err != nil {
		return preview, err
	}
	err := s.admit(ctx, caller, &preview, readNow())
	return preview, err
}

func (s *Service) planAdoption(ctx context.Context, preview *Preview, org config.Org) error {
	c, draft, targets := preview.cluster, preview.Draft, s.TargetsOf(org)
	at := slices.IndexFunc(targets, func(target config.Target) bool { return target.Hub == c.Hub && target.Git == nil })
	if at < 0 {
		preview.Problems.AddIn(cluster.InTarget, "adoption writes straight to hub %s, and %s has no target that does", c.Hub, org.Title)
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, platform.ReadTimeout)
	defer cancel()
	live, err := s.gather(ctx, c)
	if err != nil {
		return err
	}
	for _, object := range live {
		if managed := hubtarget.ManagedElsewhere(object); managed != "" {
			preview.Problems.Add("", "%s", managed)
		}
	}
	if preview.Problems.Block() {
		preview.Problems.Note("", "If the cluster's files are in one of the org's Git targets, choose Adopt from Git on the list of clusters.")
		return nil
	}

	draft.Sources = []values.Source{plan.SourceOf(live)}
	preview.Candidates = s.candidates(org, c, draft.Sources)
	tries := slices.DeleteFunc(slices.Clone(preview.Candidates), func(t cluster.Template) bool { return t.Name != cmp.Or(draft.Spec.Template, t.Name) })
	if len(tries) == 0 {
		preview.Problems.AddIn(cluster.InTemplate, "must be one of %s's templates for %s", org.Title, s.Drivers[c.Driver].Info().Title)
		return nil
	}
	preview.cluster.Target = targets[at].Name
	if err := s.recoverSpec(ctx, preview, org, draft, tries[:min(len(tries), maxTries)]); err != nil {
		return err
	}
	preview.Spec.Name = cmp.Or(preview.Spec.Name, c.Name)
	preview.dropImportNotes()
	if preview.Problems.Block() {
		return nil
	}
	return s.vetAdoption(ctx, preview, driver.RefOf(live[0]))
}

// dropImportNotes is for an adoption. What its import leaves out is not lost: it stays where it is.
func (preview *Preview) dropImportNotes() {
	preview.Problems = preview.Problems.Where(func(problem cluster.Problem) bool { return problem.Severity != cluster.Notice })
	for i := range preview.Problems {
		preview.Problems[i].Source, preview.Problems[i].Line = "", 0 // Nobody sees that text.
	}
}

// recoverSpec imports with the first of the templates that the hub can use or, if there is none, with the first.
func (s *Service) recoverSpec(ctx context.Context, preview *Preview, org config.Org, draft Draft, templates []cluster.Template) error {
	blank := *preview
	for i, template := range templates {
		try := blank
		// The back end may name its objects after the cluster, so the name comes from them.
		try.Template, draft.Spec.Name, draft.Spec.Template, draft.Spec.Target = template, "", template.Name, try.cluster.Target
		if err := s.render(ctx, &try, org, draft, cluster.Request{}); err != nil {
			return err
		}
		usable := !slices.ContainsFunc(try.Problems, func(problem cluster.Problem) bool { return problem.Blocks() && problem.In == cluster.InTemplate })
		if usable || i == 0 {
			*preview = try
		}
		if usable {
			break
		}
	}
	return nil
}

// gather fetches a discovered cluster's objects, the main one first.
func (s *Service) gather(ctx context.Context, c cluster.Cluster) ([]*driver.Object, error) {
	held, err := s.Store.ReservedObjects(ctx, c.ID)
	if err != nil {
		return nil, err
	}
	sightings, err := s.Store.ObjectStatuses(ctx, c.ID)
	if err != nil {
		return nil, err
	}
	var seen []cluster.Ref
	for _, sighting := range sightings {
		seen = append(seen, sighting.Ref)
	}
	var live []*driver.Object
	if len(held) > 0 {
		live, err = s.Hubs[c.Hub].Target.ReadCluster(ctx, s.Drivers[c.Driver], held[0], seen)
		if err != nil {
			return nil, platform.Unreadable(c.Hub, err)
		}
	}
	if len(live) == 0 {
		return nil, cluster.Refuse(cluster.Conflict, "%s is no longer on hub %s.", c.Name, c.Hub)
	}
	return live, nil
}

// candidates returns the org's templates for a cluster's back end, those that fit its objects first.
func (s *Service) candidates(org config.Org, c cluster.Cluster, objects []values.Source) []cluster.Template {
	templates := slices.DeleteFunc(s.Catalog.For(c.Hub, s.Env(org, c.Hub)), func(t cluster.Template) bool {
		return t.Driver != c.Driver || !config.Matches(org.Templates, t.Name)
	})
	suggestions, _ := plan.Suggest(templates, s.Drivers, objects) // Rendering reports the same problems.
	rank := func(t cluster.Template) int {
		if at := slices.IndexFunc(suggestions, func(s plan.Suggestion) bool { return s.Template.Name == t.Name }); at >= 0 {
			return at
		}
		return len(suggestions)
	}
	slices.SortStableFunc(templates, func(a, b cluster.Template) int { return rank(a) - rank(b) })
	return templates
}

func (s *Service) vetAdoption(ctx context.Context, preview *Preview, found cluster.Ref) error {
	main := preview.Plan.Main().Ref
	if main.Namespace != found.Namespace {
		preview.Problems.Add("", "%s would change at metadata.namespace: it is in %s, and Slipway keeps this cluster in %s", found, found.Namespace, main.Namespace)
	}
	if main.Name != found.Name {
		preview.Problems.Add("", "%s would change at metadata.name: Slipway would call it %s", found, main.Name)
	}
	if preview.Problems.Block() {
		return nil
	}
	pinned, obstacles, err := s.Hubs[preview.cluster.Hub].Target.PrepareAdoption(ctx, preview.Plan)
	if err != nil {
		return platform.Unreadable(preview.cluster.Hub, err)
	}
	for _, obstacle := range obstacles {
		preview.Problems.Add("", "%s", obstacle)
	}
	preview.Plan.Objects = pinned
	return nil
}

// checkAdoptedName makes sure that a discovered cluster can take the name that its values have.
func checkAdoptedName(ctx context.Context, tx *store.Tx, c cluster.Cluster, name string) error {
	if c.Name == name {
		return nil
	}
	taken, err := tx.NameTaken(ctx, c.Org, name)
	if taken {
		return cluster.Refuse(cluster.Conflict, "Adopted, %s would be called %s, and that name is taken.", c.Name, name)
	}
	return err
}
