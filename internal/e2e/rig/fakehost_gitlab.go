package rig

import (
	"cmp"
	"encoding/json"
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
			"sha": s.headOf(p), "merged_at": p.mergedAt, "updated_at": p.changedAt, "merge_when_pipeline_succeeds": p.autoMerge != "",
		}
		if p.fork {
			shown["source_project_id"] = 2
		}
		if p.Merged {
			shown["merge_user"] = object{"username": "reviewer"}
		}
		// A rebase at the moment of merging leaves the source branch as it was, and no field names its result.
		if p.Merged && p.style != "rebase" {
			shown[p.style+"_commit_sha"] = p.commit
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
		if s.branchLag > 0 {
			s.branchLag--
			return http.StatusBadRequest, object{"message": object{"source_branch": []string{"does not exist"}}}
		}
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
			p.setState("closed")
		}
		return http.StatusOK, show(p)
	}))
	s.handle("POST "+requests+"/{number}/notes", s.one(addComment))
	s.handle("PUT "+requests+"/{number}/merge", s.one(s.setGitLabAutoMerge))
	s.handle("POST "+requests+"/{number}/cancel_merge_when_pipeline_succeeds", s.one(func(p *fakePull, _ *http.Request) (int, any) {
		p.autoMerge = ""
		return http.StatusCreated, show(p)
	}))
	return s
}

func (s *FakeHost) setGitLabAutoMerge(p *fakePull, r *http.Request) (int, any) {
	var in struct {
		SHA       string
		Squash    bool
		AutoMerge bool `json:"auto_merge"`
	}
	if err := json.NewDecoder(r.Body).Decode(&in); err != nil {
		return http.StatusBadRequest, object{"message": err.Error()}
	}
	if in.SHA != s.headOf(p) {
		return http.StatusConflict, object{"message": "SHA does not match HEAD of source branch"}
	}
	style := "merge"
	if in.Squash {
		style = "squash"
	}
	if !s.checkRequired || !in.AutoMerge {
		return s.mergeNow(p, style)
	}
	p.autoMerge = style
	return http.StatusOK, object{"id": 1}
}

// LagBehindPushes makes GitLab deny that the source branch exists, at the next few attempts to open a merge request.
func (s *FakeHost) LagBehindPushes(attempts int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.branchLag = attempts
}
