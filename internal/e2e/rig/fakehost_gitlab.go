package rig

import (
	"cmp"
	"fmt"
	"net/http"
	"testing"
)

// StartGitLab starts a simulation of GitLab, with the project acme/platform/fleet.
func StartGitLab(t testing.TB) *FakeHost {
	t.Helper()
	s := startFakeHost(t, "acme/platform/fleet", "/api/v4")
	const requests = "/api/v4/projects/acme%2Fplatform%2Ffleet/merge_requests"
	state := func(p *fakePull) string {
		if p.Merged {
			return "merged"
		}
		return map[string]string{"open": "opened", "closed": "closed"}[p.State]
	}
	show := func(p *fakePull) object {
		shown := object{
			"id": 9000 + p.Number, "iid": p.Number, "state": state(p), "web_url": fmt.Sprintf("%s/-/merge_requests/%d", s.site, p.Number),
			"source_branch": p.branch, "target_branch": p.base, "source_project_id": 1, "target_project_id": 1,
			"sha": s.headOf(p), "merged_at": p.mergedAt,
		}
		if p.fork {
			shown["source_project_id"] = 2
		}
		if p.Merged {
			// A rebase moves the source branch, and is then a fast-forward.
			field := map[string]string{"merge": "merge_commit_sha", "squash": "squash_commit_sha", "rebase": "sha"}[p.style]
			shown[field], shown["merge_user"] = p.commit, object{"username": "reviewer"}
		}
		return shown
	}
	s.handle("GET "+requests, func(header http.Header, r *http.Request) (int, any) {
		wanted := cmp.Or(r.FormValue("state"), "all")
		items, next := s.page(r, func(p *fakePull) bool {
			return (wanted == "all" || wanted == state(p)) && passes(r, "source_branch", p.branch) && passes(r, "target_branch", p.base)
		}, show)
		header.Set("X-Next-Page", next)
		return http.StatusOK, items
	})
	s.handle("POST "+requests, func(_ http.Header, r *http.Request) (int, any) {
		in := fieldsOf(r)
		p, added := s.open(in["source_branch"], in["target_branch"], in["title"], in["description"])
		if !added {
			message := fmt.Sprintf("Another open merge request already exists for this source branch: !%d", p.Number)
			return http.StatusConflict, object{"message": []string{message}}
		}
		return http.StatusCreated, show(p)
	})
	s.handle("GET "+requests+"/{number}", s.one(func(p *fakePull, _ *http.Request) (int, any) { return http.StatusOK, show(p) }))
	s.handle("PUT "+requests+"/{number}", s.one(func(p *fakePull, r *http.Request) (int, any) {
		if fieldsOf(r)["state_event"] == "close" {
			p.State = "closed"
		}
		return http.StatusOK, show(p)
	}))
	return s
}
