package request

import (
	"context"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
)

// recheckProtection refuses a delete whose cluster has been protected since it was submitted.
// It waits for the observer, so it cannot be part of the transaction that follows.
func (s *Service) recheckProtection(ctx context.Context, caller identity.Caller, org, id string) error {
	if _, err := caller.In(org); err != nil {
		return err
	}
	r, c, err := requestAndCluster(ctx, s.Store.Queries, org, id)
	if err != nil || r.Plan.Operation != cluster.Delete || c.Removing {
		return err
	}
	delivered, err := s.Store.Revision(ctx, c.ID, c.Revision)
	if err != nil {
		return err
	}
	return s.CheckProtection(ctx, c, delivered)
}

// checkTemplateChange allows only the templates that a quick action leads to.
func (s *Service) checkTemplateChange(ctx context.Context, c cluster.Cluster, delivered cluster.Request, template string) (problems cluster.Problems, err error) {
	r, err := s.Running(ctx, c, delivered)
	if err != nil {
		return nil, err
	}
	refusal := "cannot be changed from " + c.Template + " to one that no upgrade or rebase offers"
	for _, action := range r.Driver.Actions(r.Running) {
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
