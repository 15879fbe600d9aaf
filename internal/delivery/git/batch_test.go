package git_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
)

func (r *repo) creates(names ...string) (jobs []delivery.Job) {
	for _, name := range names {
		jobs = append(jobs, create(r.Target, name))
	}
	return jobs
}

// countPushes serves the repository, and calls before ahead of each push. If that returns a status, it is the answer.
func (r *repo) countPushes(before func(n int32, body []byte) (status int)) *atomic.Int32 {
	pushes := new(atomic.Int32)
	r.serve(func(w http.ResponseWriter, request *http.Request, backend http.Handler) {
		if isPush(request) {
			body, _ := io.ReadAll(request.Body)
			if status := before(pushes.Add(1), body); status != 0 {
				w.WriteHeader(status)
				return
			}
			request.Body = io.NopCloser(bytes.NewReader(body))
		}
		backend.ServeHTTP(w, request)
	})
	return pushes
}

func TestABatchIsRedoneOnAMovedTipAndPushedOnceWithoutItsRefusedJob(t *testing.T) {
	r := newRepo(t)
	rival, jobs := r.Target, r.creates("a", "arrived", "taken", "b")
	arrived := r.deliver(jobs[1], "arrived")
	pushes := r.countPushes(func(n int32, _ []byte) int {
		if n == 1 {
			_, _ = rival.Deliver(t.Context(), create(rival, "taken"))
		}
		return 0
	})
	results := r.DeliverAll(t.Context(), jobs)
	r.wantBuilt("a", "arrived", "b", "taken")
	wantError(t, results[2].Err, cluster.Conflict, "already exists")
	want := fmt.Sprintf("%s\n%s\n%s%s\n", results[3].Receipt.Commit, results[0].Receipt.Commit, r.git("rev-parse", "HEAD~2"), arrived.Commit)
	if got := r.git("rev-list", "HEAD"); got != want || results[1].Receipt != arrived || pushes.Load() != 2 {
		t.Errorf("%d pushes gave %+v, and the commits are:\n%s", pushes.Load(), results, got)
	}
}

func TestACommitThatTheHostDeclinesFailsAlone(t *testing.T) {
	r := newRepo(t)
	must(t, os.MkdirAll(filepath.Join(r.bare, "hooks"), 0o755))
	must(t, os.WriteFile(filepath.Join(r.bare, "hooks/pre-receive"),
		[]byte("#!/bin/sh\nread old new ref\nif git log --format=%ae $new | grep -q elsewhere; then echo Unknown author; exit 1; fi\n"), 0o755))
	r.countPushes(func(int32, []byte) int { return 0 })
	// The second job for c is in conflict only with the one that is declined.
	jobs := r.creates("a", "b", "c", "c", "d")
	jobs[2].Requester.Email = "dev@elsewhere.example"
	results := r.DeliverAll(t.Context(), jobs)
	wantError(t, results[2].Err, cluster.Forbidden, "Unknown author")
	for _, result := range slices.Delete(results, 2, 3) {
		must(t, result.Err)
	}
	r.wantBuilt("a", "b", "c", "d")
}

func TestACommitTooLargeForTheHostHoldsUpNoOther(t *testing.T) {
	r := newRepo(t)
	r.countPushes(func(_ int32, body []byte) int {
		if len(body) > 8<<10 {
			return http.StatusRequestEntityTooLarge
		}
		return 0
	})
	var noise strings.Builder
	for i := range 5000 {
		fmt.Fprint(&noise, i*i*7919)
	}
	results := r.DeliverAll(t.Context(), append([]delivery.Job{create(r.Target, "large", configMap("noise", noise.String()))}, r.creates("a", "b")...))
	wantError(t, results[0].Err, "", "413")
	r.wantBuilt("a", "b")
}

func TestAHostThatTakesNoPushIsNotAskedOnceForEachJob(t *testing.T) {
	r := newRepo(t)
	pushes := r.countPushes(func(int32, []byte) int { return http.StatusServiceUnavailable })
	for _, result := range r.DeliverAll(t.Context(), r.creates(strings.Split("abcdefghijklmnop", "")...)) {
		wantError(t, result.Err, "", "503")
	}
	if pushes.Load() > 6 {
		t.Errorf("16 jobs took %d pushes", pushes.Load())
	}
}

func TestAPushLeavesOutTheClustersThatDidNotChange(t *testing.T) {
	r := newRepo(t)
	var names []string
	for i := range 100 {
		names = append(names, fmt.Sprint(strings.Repeat("long-", 10), i))
	}
	for _, result := range r.DeliverAll(t.Context(), r.creates(names...)) {
		must(t, result.Err)
	}
	before := r.git("-C", r.bare, "rev-parse", "main^{tree}")
	var sent atomic.Int64
	r.countPushes(func(_ int32, body []byte) int { sent.Store(int64(len(body))); return 0 })
	jobs := r.creates("a", "b", "c")
	_, err := r.Deliver(t.Context(), jobs[0])
	must(t, err)
	// The folder's listing and its kustomization go whole. The other clusters' files would be over 30 KiB.
	if sent.Load() > 5<<10 {
		t.Errorf("one more cluster took %d bytes", sent.Load())
	}
	// These come back to trees that the batch's own deltas build on.
	for _, result := range r.DeliverAll(t.Context(), append(jobs[1:], remove(r.Target, jobs[2]), remove(r.Target, jobs[1]), remove(r.Target, jobs[0]))) {
		must(t, result.Err)
	}
	r.git("-C", r.bare, "fsck", "--strict")
	if after := r.git("-C", r.bare, "rev-parse", "main^{tree}"); after != before {
		t.Errorf("the tree is %s, want %s", after, before)
	}
}
