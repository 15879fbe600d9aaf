package cli

import (
	"context"

	"slipway.dev/slipway/internal/client"
)

// Recover asks to adopt each cluster that Slipway made and has no record of. One that cannot be adopted does not stop the others.
func (s *Session) Recover(ctx context.Context) error {
	list, err := s.Client.Recoverable(ctx, s.Org)
	if err == nil && len(list.Items) == 0 {
		s.Out.Linef("%s has no cluster to take back.", s.Org)
	}
	for _, c := range list.Items {
		adoption := client.Derived{Route: []string{"clusters", c.Name, "adopt"}}
		if c.Path != "" {
			adoption = client.Derived{Route: []string{"adopt"}, Cluster: c.Name, Target: c.Target, Path: c.Path}
		}
		adoption.Reason = "Slipway made it, and has lost its record."
		r, failure := s.Client.SubmitDerived(ctx, s.Org, adoption)
		if failure != nil {
			s.Err.Linef("%s/%s cannot be taken back:", s.Org, c.Name)
			s.Err.PrintError(failure)
			err = ErrReported
			continue
		}
		s.Out.Linef("%s/%s: request %s is %s.", s.Org, r.Cluster, r.ID, r.State)
	}
	return err
}
