package api

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/fleet"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/values"
	"slipway.dev/slipway/web/view"
)

// FeedPath is the URL path of the file that lists all clusters for Backstage's catalog.
const FeedPath = apitypes.Prefix + "/backstage/catalog-info.yaml"

type feedInput struct {
	Token string `query:"token" doc:"A feed-only token, since Backstage sends a URL location no header. No other token is taken here."`
	Org   string `query:"org" doc:"The default is all of the caller's."`
}

type feed struct {
	ContentType string `header:"Content-Type"`
	Body        []byte
}

const feedPageSize = 1000

// backstageFeed lists the fleet as a catalog-info file.
func (h *handlers) backstageFeed(ctx context.Context, caller identity.Caller, in *feedInput) (*feed, error) {
	var err error
	if in.Token != "" || caller.ID == "" {
		caller, err = h.Identity.ByFeedToken(ctx, in.Token)
		if err != nil {
			return nil, err
		}
	}
	out := &feed{ContentType: "application/yaml", Body: []byte{}}
	for query := (fleet.Query{Limit: feedPageSize}); ; {
		page, err := h.Fleet.List(ctx, caller, in.Org, query)
		if err != nil {
			return nil, err
		}
		for _, c := range page.Items {
			out.Body = append(out.Body, "---\n"+values.Marshal(entityOf(c, h.url))...)
		}
		query.After = page.Next
		if query.After == "" {
			return out, nil
		}
	}
}

// entityOf returns a cluster's Backstage entity. Its namespace is the org, since two orgs may use one cluster name.
func entityOf(c fleet.Cluster, portalURL string) map[string]any {
	page := portalURL + view.ClusterPath(c.Org, c.Name)
	annotations := map[string]any{"backstage.io/view-url": page, "backstage.io/edit-url": page}
	for key, value := range map[string]string{"template": c.Template, "target": c.Target, "hub": c.Hub, "version": c.Version} {
		if value != "" {
			annotations["slipway.dev/"+key] = value
		}
	}
	return map[string]any{
		"apiVersion": "backstage.io/v1alpha1",
		"kind":       "Resource",
		"metadata": map[string]any{
			"name": entityName(c.Name), "namespace": c.Org, "title": c.Name,
			"description": strings.TrimSpace(fmt.Sprintf("%s %s", c.Phase, c.Version)),
			"labels":      map[string]any{"slipway.dev/phase": string(c.Phase)},
			"tags":        []any{c.Driver, strings.ToLower(string(c.Phase))},
			"annotations": annotations,
			"links":       []any{map[string]any{"url": page, "title": "Slipway"}},
		},
		"spec": map[string]any{"type": "kubernetes-cluster", "owner": "group:default/" + c.Org},
	}
}

const maxEntityName = 63

// entityName shortens the name of a discovered cluster, which may be longer than Backstage allows.
func entityName(name string) string {
	if len(name) <= maxEntityName {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s-%x", strings.TrimRight(name[:maxEntityName-9], "-"), sum[:4])
}
