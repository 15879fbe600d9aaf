package request

import (
	"context"
	"path"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/store"
	"slipway.dev/slipway/internal/values"
)

// maxTemplatesTried is how many of the best-fitting templates an adoption tries when none is named.
const maxTemplatesTried = 4

// DraftOfAdoption asks for an existing cluster to be taken over. With no path, it is the discovered cluster that the Spec names.
// With one, it is the cluster at that path of a Git target. Where the Spec names no template, option or credential,
// the one that fits is used.
func DraftOfAdoption(spec cluster.Spec, path, reason string) Draft {
	chosen := cluster.Spec{
		Org: spec.Org, Name: spec.Name, Target: spec.Target, Template: spec.Template, Choices: spec.Choices, Credential: spec.Credential,
	}
	return Draft{Operation: cluster.Adopt, Spec: chosen, Reason: reason, path: path}
}

// adoptionSource is where a cluster is adopted from: its hub, or Git. What prevents the adoption goes into the preview's problems.
type adoptionSource interface {
	// read returns the cluster's manifests, and gives the preview its target and the templates to choose from.
	read(ctx context.Context, preview *Preview) ([]values.Source, error)
	// fits reports whether the template that a preview was rendered with can be kept.
	fits(preview *Preview) bool
	// verify checks that managing the cluster with the preview's plan would change nothing.
	verify(ctx context.Context, preview *Preview) error
}

// reviewAdoption works out a Spec from a cluster's manifests, and checks that Slipway would render the same from it.
func (s *Service) reviewAdoption(ctx context.Context, caller identity.Caller, asked Draft) (Preview, error) {
	if err := caller.MayAdopt(asked.Spec.Org); err != nil {
		return Preview{}, err
	}
	org, _ := s.Config.Org(asked.Spec.Org)
	if asked.path == "" {
		if err := s.pointToOwnFolder(ctx, org, &asked); err != nil {
			return Preview{}, err
		}
	}
	var source adoptionSource = &hubAdoption{Service: s, caller: caller, org: org}
	if asked.path != "" {
		source = &gitAdoption{Service: s, caller: caller, org: org}
	}
	preview := Preview{Draft: DraftOfAdoption(asked.Spec, asked.path, asked.Reason)}
	preview.Spec = preview.Draft.Spec
	if err := s.planAdoption(ctx, source, org, &preview); err != nil {
		return Preview{}, err
	}

	preview.Draft.Spec = preview.Spec
	preview.Problems = append(preview.Problems, checkReason(&preview.Draft)...)
	if preview.Problems.HasBlocker() {
		return preview, nil
	}
	if err := preview.noteConflict(s.Store.CheckFree(ctx, preview.cluster, preview.Plan.Objects)); err != nil {
		return preview, err
	}
	err := s.admit(ctx, caller, &preview, readNow())
	return preview, err
}

// pointToOwnFolder turns the adoption of a discovered cluster into one from Git, if Slipway once wrote it to one of the org's repositories.
func (s *Service) pointToOwnFolder(ctx context.Context, org config.Org, asked *Draft) error {
	c, err := s.Store.Cluster(ctx, org.Name, asked.Spec.Name)
	if err != nil {
		return err
	}
	profile, err := s.Store.Profile(ctx, c.ID)
	if err != nil {
		return err
	}
	name := profile.Labels[cluster.ClusterLabel]
	for _, target := range s.TargetsOf(org) {
		if name == "" || !c.ReadOnly() || target.Git == nil || target.Hub != c.Hub {
			continue
		}
		spec := asked.Spec
		spec.Name, spec.Target = name, target.Name
		folder := path.Join(strings.ReplaceAll(target.Git.Path, config.OrgPlaceholder, org.Name), name)
		if _, err := s.findInGit(ctx, spec, folder); err == nil {
			asked.Spec, asked.path = spec, folder
			break
		}
	}
	return nil
}

func (s *Service) planAdoption(ctx context.Context, source adoptionSource, org config.Org, preview *Preview) error {
	manifests, err := source.read(ctx, preview)
	if err != nil {
		return err
	}
	if preview.Problems.HasBlocker() {
		return nil
	}
	fits, err := s.tryGoldenPaths(ctx, source, org, preview, manifests)
	if err != nil {
		return err
	}
	if fits {
		return nil
	}
	if err := s.importManifests(ctx, source, org, preview, manifests); err != nil {
		return err
	}
	if preview.Problems.HasBlocker() {
		return nil
	}
	return source.verify(ctx, preview)
}

// tryGoldenPaths looks for a golden path and options that give the cluster just as it is, since that is how it was most likely ordered.
// It does not guess between two that would leave the cluster under different locks.
func (s *Service) tryGoldenPaths(
	ctx context.Context, source adoptionSource, org config.Org, preview *Preview, manifests []values.Source,
) (found bool, err error) {
	var orders []plan.InferredOrder
	for _, template := range preview.templatesToTry() {
		if template.IsGoldenPath() {
			orders = append(orders, plan.InferOrders(s.Drivers[template.Driver], template, preview.Spec.Choices, manifests)...)
		}
	}
	slices.SortStableFunc(orders, plan.ByEvidence)

	blank := *preview
	var best plan.InferredOrder
	for _, order := range orders {
		if found && (order.Evidence < best.Evidence || order.ConstrainsAlike(best)) {
			continue
		}
		attempt := blank
		attempt.Template, attempt.Draft.Spec.Choices = order.Template, order.Choices
		fits, err := s.tryExactly(ctx, source, org, &attempt, manifests)
		switch {
		case err != nil:
			return false, err
		case fits && found:
			preview.Problems.AddIn(cluster.InTemplate, "could be %s or %s: name the template and its choices", best, order)
			return true, nil
		case fits:
			*preview, best, found = attempt, order, true
		}
	}
	return found, nil
}

// tryExactly reports whether the attempt's template gives the cluster as it is. Something else may still be in the adoption's way.
func (s *Service) tryExactly(
	ctx context.Context, source adoptionSource, org config.Org, attempt *Preview, manifests []values.Source,
) (fits bool, err error) {
	if _, err := s.renderImport(ctx, source, org, attempt, manifests); err != nil {
		return false, err
	}
	if attempt.Problems.HasBlocker() {
		return false, nil
	}
	err = source.verify(ctx, attempt)
	return !attempt.Problems.HasBlocker() || attempt.conflict != nil, err
}

// templatesToTry returns the template that the adoption names, or else all candidates.
func (preview *Preview) templatesToTry() []cluster.Template {
	named := preview.Spec.Template
	return slices.DeleteFunc(slices.Clone(preview.Candidates), func(t cluster.Template) bool { return named != "" && t.Name != named })
}

// importManifests renders with the first candidate template that fits. If none does, the first one's problems are shown.
func (s *Service) importManifests(
	ctx context.Context, source adoptionSource, org config.Org, preview *Preview, manifests []values.Source,
) error {
	templates := preview.templatesToTry()
	// A golden path has been tried already, and is only tried again to show why it does not fit.
	if others := slices.DeleteFunc(slices.Clone(templates), cluster.Template.IsGoldenPath); len(others) > 0 {
		templates = others
	}
	if len(templates) == 0 {
		preview.Problems.AddIn(cluster.InTemplate, "must be one of %s's templates that can read this cluster", org.Title)
	}
	blank := *preview
	for i, template := range templates[:min(len(templates), maxTemplatesTried)] {
		attempt := blank
		attempt.Template = template
		fits, err := s.renderImport(ctx, source, org, &attempt, manifests)
		if err != nil {
			return err
		}
		if fits || i == 0 {
			*preview = attempt
		}
		if fits {
			break
		}
	}
	return nil
}

// renderImport renders the manifests with the attempt's template, and reports whether that fits.
func (s *Service) renderImport(
	ctx context.Context, source adoptionSource, org config.Org, attempt *Preview, manifests []values.Source,
) (fits bool, err error) {
	draft := attempt.Draft
	draft.Sources = manifests
	draft.Spec.Template = attempt.Template.Name
	draft.Spec.Target = attempt.cluster.Target
	draft.Spec.Name = "" // A back end may name its objects after the cluster, so the name comes from the manifests.
	if err := s.render(ctx, attempt, org, draft, cluster.Request{}); err != nil {
		return false, err
	}
	fits = source.fits(attempt)
	attempt.dropImportNotes()
	return fits, nil
}

// dropImportNotes removes the notes on what an import has left out. In an adoption that is not lost: it stays where it is.
func (preview *Preview) dropImportNotes() {
	preview.Problems = preview.Problems.Where(func(problem cluster.Problem) bool { return problem.Severity != cluster.Notice })
	for i := range preview.Problems {
		// The user never sees the manifests that these lines are in.
		preview.Problems[i].Source, preview.Problems[i].Line = "", 0
	}
}

// orderableTemplates returns the templates on a hub that an org may use.
func (s *Service) orderableTemplates(org config.Org, hub string) []cluster.Template {
	return slices.DeleteFunc(s.Catalog.ForOrg(hub, s.Env(org, hub)), func(t cluster.Template) bool {
		return !config.MatchesTemplate(org.Templates, t.Name)
	})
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
