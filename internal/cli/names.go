package cli

import (
	"context"

	"slipway.dev/slipway/internal/apitypes"
)

// OrgNames returns the names of the user's orgs.
func (s *Session) OrgNames(ctx context.Context) ([]string, error) {
	me, err := s.Client.Me(ctx)
	return namesOf(me.Orgs, func(org apitypes.Org) (string, string) { return org.Name, "" }), err
}

// TemplateNames returns the org's templates, for shell completion.
func (s *Session) TemplateNames(ctx context.Context) ([]string, error) {
	if err := s.resolveOrg(ctx); err != nil {
		return nil, err
	}
	list, err := s.Client.Templates(ctx, s.Org)
	return namesOf(list.Items, func(t apitypes.Template) (string, string) { return t.Name, t.Title }), err
}

// ClusterNames returns the user's clusters, for shell completion.
func (s *Session) ClusterNames(ctx context.Context) ([]string, error) {
	list, err := s.Client.Clusters(ctx, s.Org, apitypes.ClusterFilter{})
	return namesOf(list.Items, func(c apitypes.ListedCluster) (string, string) { return c.Name, string(c.Phase) }), err
}

// RequestIDs returns the ids of the latest requests, for shell completion.
func (s *Session) RequestIDs(ctx context.Context) ([]string, error) {
	list, err := s.Client.Requests(ctx, s.Org, apitypes.RequestFilter{Paging: apitypes.Paging{Limit: 30}})
	return namesOf(list.Items, func(r apitypes.Request) (string, string) {
		return r.ID, string(r.Kind) + " " + r.Cluster + ", " + string(r.State)
	}), err
}

// namesOf returns words as shell completion takes them: each with its description, if any, after a tab.
func namesOf[T any](items []T, name func(T) (word, description string)) []string {
	names := make([]string, len(items))
	for i, item := range items {
		word, description := name(item)
		names[i] = plain(word).safe()
		if description != "" {
			names[i] += "\t" + plain(description).safe()
		}
	}
	return names
}
