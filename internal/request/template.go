package request

import (
	"context"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/catalog"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
)

// checkTemplateChange allows only the templates that a quick action leads to, and the successor of a deprecated one.
func (s *Service) checkTemplateChange(
	ctx context.Context, c cluster.Cluster, delivered cluster.Request, template string,
) (problems cluster.Problems, err error) {
	r, err := s.RunningCluster(ctx, c, delivered)
	if err != nil {
		return nil, err
	}
	if deprecated := r.Current.Template.Deprecated; deprecated != nil && deprecated.Successor == template {
		if !slices.ContainsFunc(r.Templates, func(t cluster.Template) bool { return t.Name == template }) {
			problems.AddIn(cluster.InTemplate, "cannot be changed to %s, which the org may not use or which has another driver", template)
		}
		return problems, nil
	}
	refusal := "cannot be changed from " + c.Template + " to one that no upgrade or rebase offers"
	for _, action := range r.Driver.Actions(r.RunningCluster) {
		for _, choice := range action.Choices {
			switch {
			case choice.Template != template || template == "":
			case choice.Unavailable != "":
				refusal = choice.Unavailable
			case action.Unavailable != "":
				refusal = "cannot be changed now. " + action.Unavailable
			default:
				return nil, nil
			}
		}
	}
	problems.AddIn(cluster.InTemplate, "%s", refusal)
	return problems, nil
}

// chooseTemplate finds a new cluster's template on the hub behind its target.
func (s *Service) chooseTemplate(preview *Preview, org config.Org, spec *cluster.Spec) (problems cluster.Problems, err error) {
	var names []string
	for _, target := range s.TargetsOf(org) {
		template, found := s.Catalog.Find(spec.Template, target.Hub, s.Env(org, target.Hub))
		if !found || !config.MatchesTemplate(org.Templates, template.Name) || !s.Targets[target.Name].Supports(template.Driver) {
			continue
		}
		if len(names) == 0 || target.Name == spec.Target {
			preview.Template, preview.cluster.Target, preview.cluster.Hub = template, target.Name, target.Hub
		}
		preview.Targets, names = append(preview.Targets, target), append(names, target.Name)
	}
	if len(names) == 0 {
		return nil, cluster.Refuse(cluster.NotFound, "There is no such template.")
	}
	if spec.Target != "" && spec.Target != preview.cluster.Target {
		problems.AddIn(cluster.InTarget, "must be one of: %s", strings.Join(names, ", "))
	}
	spec.Target = preview.cluster.Target
	c := &preview.cluster
	c.Org, c.Name, c.Template, c.Driver = org.Name, spec.Name, preview.Template.Name, preview.Template.Driver
	return problems, nil
}

// keepTemplate holds an existing cluster to its target, and to its template unless an upgrade or a rebase leads to another.
// The cluster keeps its snapshot of the template, also of one that has been retired, until a draft asks to refresh it.
func (s *Service) keepTemplate(
	ctx context.Context, preview *Preview, org config.Org, draft *Draft, current cluster.Request,
) (problems cluster.Problems, err error) {
	c, spec := preview.cluster, &draft.Spec
	if spec.Template != c.Template && draft.ahead.IsZero() {
		problems, err = s.checkTemplateChange(ctx, c, current, spec.Template)
		if err != nil {
			return nil, err
		}
	}
	if len(problems) == 0 {
		c.Template = spec.Template
	}
	if spec.Target != c.Target {
		problems.AddIn(cluster.InTarget, "cannot be changed from %s", c.Target)
	}
	spec.Name, spec.Template, spec.Target = c.Name, c.Template, c.Target
	target, configured := s.Config.Target(c.Target)
	if !configured || target.Hub != c.Hub || !slices.Contains(org.Targets, c.Target) {
		return nil, cluster.Refuse(cluster.Conflict, "%s was delivered to target %s, which %s can no longer use as it was.",
			c.Name, c.Target, org.Title)
	}
	preview.Targets = []config.Target{target}
	if c.Template != current.Spec.Template {
		preview.Template, _ = s.Catalog.Find(c.Template, c.Hub, s.Env(org, c.Hub)) // The catalog has offered it.
		return problems, nil
	}
	snapshot, err := s.TemplateSnapshot(ctx, c, current)
	if err != nil {
		return nil, err
	}
	draft.RefreshTemplate = draft.RefreshTemplate && snapshot.Newer != nil && draft.Operation == cluster.Update
	preview.Template, preview.NewerTemplate = snapshot.Template, snapshot.Newer
	if draft.RefreshTemplate {
		preview.Template, preview.NewerTemplate = *snapshot.Newer, nil
	}
	return problems, nil
}

// checkLayers refuses a request while the operator's values or locks for its template have a path that is misspelt.
func (s *Service) checkLayers(org config.Org, hub config.Hub, template cluster.Template) (problems cluster.Problems) {
	all := func() (templates []cluster.Template) {
		for _, name := range s.hubsOf(org) {
			templates = append(templates, s.Catalog.ForOrg(name, s.Env(org, name))...)
		}
		return templates
	}
	for _, layer := range slices.Concat(hub.Values, org.Presets) {
		problems = append(problems, catalog.LayerProblems(layer, template, all)...)
	}
	return problems
}
