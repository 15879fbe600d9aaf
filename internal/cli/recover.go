package cli

import (
	"context"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/client"
	"slipway.dev/slipway/internal/cluster"
)

// Recover asks to adopt each discovered cluster that has Slipway's labels. One that cannot be adopted does not stop the others.
func (s *Session) Recover(ctx context.Context) error {
	list, err := s.Client.Clusters(ctx, s.Org, apitypes.ClusterFilter{Selector: cluster.ClusterLabel})
	for _, c := range list.Items {
		if !c.ReadOnly {
			continue
		}
		adoption := client.Derived{Route: []string{"clusters", c.Name, "adopt"}, Reason: "Slipway made it, and has lost its record."}
		r, failure := s.Client.SubmitDerived(ctx, c.Org, adoption)
		if failure != nil {
			s.Err.Linef("%s/%s cannot be taken back:", c.Org, c.Name)
			s.Err.PrintError(failure)
			err = ErrReported
			continue
		}
		s.Out.Linef("%s/%s: request %s is %s.", c.Org, r.Cluster, r.ID, r.State)
	}
	return err
}
