// Package view holds the pages and the components that they share.
package view

import (
	"maps"
	"net/url"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/request"
)

func orgPath(org string) string { return "/orgs/" + url.PathEscape(org) }

// CatalogPath is the address of an org's catalog.
func CatalogPath(org string) string { return orgPath(org) + "/catalog" }

// NewPath is the address of a template's form.
func NewPath(org, template string) string { return orgPath(org) + "/new/" + url.PathEscape(template) }

// TemplatePath is the address of a template's page.
func TemplatePath(org, template string) string {
	return orgPath(org) + "/templates/" + url.PathEscape(template)
}

// copyPath is the address of a form that starts from a cluster ("from") or a request ("request").
func copyPath(org, template, kind, original string) string {
	return NewPath(org, template) + "?" + url.Values{kind: {original}}.Encode()
}

// RequestPath is the address of a request.
func RequestPath(org, id string) string { return orgPath(org) + "/requests/" + url.PathEscape(id) }

// AccessPath is the address of the page that says who has access to a cluster.
func AccessPath(org, name string) string { return ClusterPath(org, name) + "/access" }

// RolloutPath is the address of a rollout.
func RolloutPath(id string) string { return "/rollouts/" + url.PathEscape(id) }

// ClusterPath is the address of a cluster.
func ClusterPath(org, name string) string { return orgPath(org) + "/clusters/" + url.PathEscape(name) }

// EditorPath is the address of the form that a draft is edited in.
func EditorPath(draft request.Draft) string {
	switch {
	case draft.RequestID != "":
		return RequestPath(draft.Spec.Org, draft.RequestID) + "/edit"
	case draft.Operation == cluster.Create:
		return NewPath(draft.Spec.Org, draft.Spec.Template)
	default:
		return ClusterPath(draft.Spec.Org, draft.Spec.Name) + "/edit"
	}
}

// The query parameters of a form's address that name a stored draft, and ask for its review.
const (
	DraftParameter  = "draft"
	ReviewParameter = "review"
)

// DraftPath is the address of a stored draft of a form.
func DraftPath(formPath, id string) string {
	return formPath + "?" + url.Values{DraftParameter: {id}}.Encode()
}

// SignInPath is the address that signs a user in and then takes them to next.
func SignInPath(next string) string { return Query{Path: "/auth/login"}.With("next", next) }

func livePath(c cluster.Cluster) string {
	return "/live?" + url.Values{"org": {c.Org}, "cluster": {c.ID}}.Encode()
}

// Query is a list page's URL path with its query parameters.
type Query struct {
	Path string
	url.Values
}

// With returns the URL with one parameter set, or removed if value is empty. Changing a filter goes back to the first page.
func (q Query) With(key, value string) string {
	changed := url.Values{}
	maps.Copy(changed, q.Values)
	changed.Del("after")
	changed.Set(key, value)
	maps.DeleteFunc(changed, func(_ string, values []string) bool { return values[0] == "" })
	return (&url.URL{Path: q.Path, RawQuery: changed.Encode()}).String()
}

func (q Query) without(key string) Query {
	q.Values = maps.Clone(q.Values)
	q.Del(key)
	return q
}
