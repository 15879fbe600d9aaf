package rig

import (
	"fmt"
	"net/http"
	"testing"
)

// PullHost is a repository on a Git host, as the people who review its pull requests use it.
type PullHost interface {
	Access() Access
	// Pulls returns every pull request from a branch of the repository.
	Pulls(t testing.TB) []Pull
	// Merge merges a pull request in the style "merge", "squash" or "rebase". It fails on a conflict.
	Merge(t testing.TB, number int64, style string) error
	Close(t testing.TB, number int64)
	Reopen(t testing.TB, number int64)
	// Comments returns what has been written on a pull request, as one text.
	Comments(t testing.TB, number int64) string
	// RequireCheck keeps each pull request into main from merging by itself until PassCheck is called for it.
	RequireCheck(t testing.TB)
	// PassCheck passes the check on the head that a pull request has now.
	PassCheck(t testing.TB, number int64)
}

// Access holds the addresses and credentials of a PullHost.
type Access struct {
	// URL is the repository's, and API the root of the REST API.
	URL, API      string
	CAFile, Token string
	// Dir is the bare repository on disk.
	Dir string
}

// Pull is a pull request.
type Pull struct {
	Number      int64
	Title, Body string
	// State is open or closed.
	State  string
	Merged bool
}

type giteaPulls struct {
	*Gitea
	repository Repository
}

// PullHost creates an empty repository on Gitea, and returns it as a PullHost.
func (g *Gitea) PullHost(t testing.TB, name string) PullHost {
	t.Helper()
	return giteaPulls{g, g.NewRepository(t, name)}
}

func (g giteaPulls) Access() Access {
	return Access{URL: g.repository.HTTPSURL, API: g.URL + "/api/v1", CAFile: g.CAFile, Token: g.Token, Dir: g.repository.Dir}
}

func (g giteaPulls) Pulls(t testing.TB) (pulls []Pull) {
	t.Helper()
	g.Call(t, http.MethodGet, g.repository.API+"/pulls?state=all&limit=50", nil, &pulls)
	return pulls
}

// Merge also fails while Gitea is still looking for conflicts.
func (g giteaPulls) Merge(t testing.TB, number int64, style string) error {
	return g.call(t.Context(), http.MethodPost, fmt.Sprintf("%s/pulls/%d/merge", g.repository.API, number),
		map[string]any{"Do": style, "delete_branch_after_merge": true}, nil)
}

func (g giteaPulls) Close(t testing.TB, number int64) {
	t.Helper()
	g.Call(t, http.MethodPatch, fmt.Sprintf("%s/pulls/%d", g.repository.API, number), map[string]any{"state": "closed"}, nil)
}

func (g giteaPulls) Reopen(t testing.TB, number int64) {
	t.Helper()
	g.Call(t, http.MethodPatch, fmt.Sprintf("%s/pulls/%d", g.repository.API, number), map[string]any{"state": "open"}, nil)
}

func (g giteaPulls) Comments(t testing.TB, number int64) string {
	t.Helper()
	var comments []struct{ Body string }
	g.Call(t, http.MethodGet, fmt.Sprintf("%s/issues/%d/comments", g.repository.API, number), nil, &comments)
	return fmt.Sprint(comments)
}

func (g giteaPulls) RequireCheck(t testing.TB) {
	t.Helper()
	rule := map[string]any{"rule_name": "main", "enable_status_check": true, "status_check_contexts": []string{"ci"}}
	g.Call(t, http.MethodPost, g.repository.API+"/branch_protections", rule, nil)
}

func (g giteaPulls) PassCheck(t testing.TB, number int64) {
	t.Helper()
	var pull struct{ Head struct{ SHA string } }
	g.Call(t, http.MethodGet, fmt.Sprintf("%s/pulls/%d", g.repository.API, number), nil, &pull)
	g.Call(t, http.MethodPost, g.repository.API+"/statuses/"+pull.Head.SHA, map[string]any{"context": "ci", "state": "success"}, nil)
}
