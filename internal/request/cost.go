package request

import (
	"context"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/cost"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/plan"
)

// OptionCosts holds a cluster's cost by the name of a choice and of the option that is picked.
// It has only the choices that make a difference to the cost.
type OptionCosts map[string]map[string]cost.Estimate

// OptionCostsOf prices a draft with each option of its template's choices in turn.
func (s *Service) OptionCostsOf(preview Preview) OptionCosts {
	return s.optionCosts(preview.cluster, preview.Spec, preview.Template)
}

func (s *Service) optionCosts(c cluster.Cluster, spec cluster.Spec, template cluster.Template) OptionCosts {
	costs := OptionCosts{}
	for _, choice := range template.Choices {
		byOption, amounts := map[string]cost.Estimate{}, map[string]bool{}
		for _, option := range choice.Options {
			other := spec
			other.Choices = cluster.WithChoices(spec.Choices, map[string]string{choice.Name: option.Name})
			other.Values = plan.FollowingChoices(template, spec.Values, spec.Choices, other.Choices)
			byOption[option.Name] = s.estimate(c, other, template)
			amounts[byOption[option.Name].String()] = true
		}
		if len(amounts) > 1 {
			costs[choice.Name] = byOption
		}
	}
	return costs
}

// estimate prices a Spec without checking it. It is the zero Estimate if the values cannot be read.
func (s *Service) estimate(c cluster.Cluster, spec cluster.Spec, template cluster.Template) cost.Estimate {
	if s.Config.Prices == nil {
		return cost.Estimate{}
	}
	org, _ := s.Config.Org(c.Org)
	in, err := s.Revision(c, spec, template).Input(s.Env(org, c.Hub)(template.Driver))
	if err != nil {
		return cost.Estimate{}
	}
	return s.Config.Prices.Of(s.Drivers[template.Driver].Outline(in).Shape(), template.Name, template.Driver)
}

// draftCost prices a draft that has problems, such as a missing name, as far as its values could be read.
func (s *Service) draftCost(preview *Preview) (change cost.Change) {
	template := preview.Template
	if preview.Previous.Operation != "" {
		change.Before = s.Config.Prices.Of(preview.Previous.Shape, preview.PreviousSpec.Template, template.Driver)
	}
	if preview.Merged != nil {
		change.After = s.Config.Prices.Of(s.Drivers[template.Driver].Outline(preview.Rendered).Shape(), template.Name, template.Driver)
	}
	return change
}

// OrgCost estimates what the clusters of an org that have been delivered or discovered cost together.
func (s *Service) OrgCost(ctx context.Context, caller identity.Caller, orgName string) (cost.Estimate, error) {
	org, err := s.org(caller, orgName)
	if err != nil {
		return cost.Estimate{}, err
	}
	total := s.Config.Prices.None()
	if total.IsZero() {
		return total, nil
	}
	clusters, err := s.Store.Listings(ctx, org.Name)
	for _, c := range clusters {
		if c.Revision > 0 || c.Discovered {
			total = total.Plus(s.Config.Prices.OfCluster(c.Cluster, c.Profile))
		}
	}
	return total, err
}

// CostOf prices a request, and the revision that it starts from, as their reviews showed them.
func (s *Service) CostOf(driver string, previous, r cluster.Request) (change cost.Change) {
	if previous.Plan.Operation != "" {
		change.Before = s.Config.Prices.Of(previous.Plan.Shape, previous.Spec.Template, driver)
	}
	change.After = s.Config.Prices.None()
	if r.Plan.Operation != cluster.Delete {
		change.After = s.Config.Prices.Of(r.Plan.Shape, r.Spec.Template, driver)
	}
	return change
}
