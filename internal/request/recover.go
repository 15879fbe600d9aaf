package request

import (
	"context"
	"maps"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/identity"
)

// Recoverable is a cluster that Slipway made, and that its database does not manage.
type Recoverable struct {
	Name string
	// Target and Path are empty for a cluster that is known only from its hub.
	Target, Path string
}

// RecoverableClusters returns the clusters that an org's repositories and hubs show to be Slipway's, and that nobody has asked to adopt.
func (s *Service) RecoverableClusters(ctx context.Context, caller identity.Caller, org string) ([]Recoverable, error) {
	targets, err := s.GitTargets(caller, org)
	if err != nil {
		return nil, err
	}
	found, taken, err := s.labelledOnHubs(ctx, org)
	if err != nil {
		return nil, err
	}
	// Git takes precedence over the hub, and the first target over later ones.
	for _, target := range slices.Backward(targets) {
		paths, err := s.writtenTo(ctx, org, target.Name)
		if err != nil {
			return nil, err
		}
		for name, path := range paths {
			found[name] = Recoverable{Name: name, Target: target.Name, Path: path}
		}
	}

	var clusters []Recoverable
	for _, name := range slices.Sorted(maps.Keys(found)) {
		if !taken[name] {
			clusters = append(clusters, found[name])
		}
	}
	return clusters, nil
}

// labelledOnHubs returns the discovered clusters that have Slipway's label, by the name in it, and the names that are managed
// or about to be.
func (s *Service) labelledOnHubs(ctx context.Context, org string) (found map[string]Recoverable, taken map[string]bool, err error) {
	listings, err := s.Store.Listings(ctx, org)
	if err != nil {
		return nil, nil, err
	}
	found, taken = map[string]Recoverable{}, map[string]bool{}
	for _, listing := range listings {
		if !listing.ReadOnly() {
			taken[listing.Name] = true
			continue
		}
		c, err := s.Store.ClusterByID(ctx, org, listing.ID)
		if err != nil {
			return nil, nil, err
		}
		last, err := s.Store.LastRequest(ctx, c)
		if err != nil {
			return nil, nil, err
		}
		if last.ID != "" && last.State.Open() {
			taken[last.Spec.Name] = true
		} else if name := listing.Labels[cluster.ClusterLabel]; name != "" {
			found[name] = Recoverable{Name: listing.Name}
		}
	}
	return found, taken, nil
}

func (s *Service) writtenTo(ctx context.Context, org, target string) (map[string]string, error) {
	source, isGit := s.Targets[target].(delivery.GitAdoptionSource)
	if !isGit {
		return nil, nil
	}
	paths, err := source.Written(ctx, s.gitQuery(cluster.Spec{Org: org, Target: target}, ""))
	if err != nil && cluster.CodeOf(err) == "" {
		return nil, &cluster.Outage{Message: "The repository of target " + target + " could not be read just now. Try again.", Cause: err}
	}
	return paths, err
}
