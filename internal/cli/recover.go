package cli

import (
	"cmp"
	"context"

	"slipway.dev/slipway/internal/client"
)

// Recover asks to adopt each cluster that Slipway made and has no record of. One that cannot be adopted does not stop the others.
// With no org named, it goes through all of the user's.
func (s *Session) Recover(ctx context.Context) (err error) {
	orgs := []string{s.Org}
	if s.Org == "" {
		orgs, err = s.OrgNames(ctx)
	}
	if err != nil {
		return err
	}
	if len(orgs) == 0 {
		return s.resolveOrg(ctx)
	}
	for _, org := range orgs {
		failure := s.recoverOrg(ctx, org)
		if failure != nil && len(orgs) > 1 {
			s.Err.PrintError(failure)
			failure = ErrReported
		}
		err = cmp.Or(err, failure)
	}
	return err
}

func (s *Session) recoverOrg(ctx context.Context, org string) error {
	list, err := s.Client.Recoverable(ctx, org)
	if err == nil && len(list.Items) == 0 {
		s.Out.Linef("%s has no cluster to take back.", org)
	}
	for _, c := range list.Items {
		adoption := client.Derived{Route: []string{"clusters", c.Name, "adopt"}}
		if c.Path != "" {
			adoption = client.Derived{Route: []string{"adopt"}, Cluster: c.Name, Target: c.Target, Path: c.Path}
		}
		adoption.Reason = "Slipway made it, and has lost its record."
		r, failure := s.Client.SubmitDerived(ctx, org, adoption)
		if failure != nil {
			s.Err.Linef("%s/%s cannot be taken back:", org, c.Name)
			s.Err.PrintError(failure)
			err = ErrReported
			continue
		}
		s.Out.Linef("%s/%s: request %s is %s.", org, r.Cluster, r.ID, r.State)
	}
	return err
}
