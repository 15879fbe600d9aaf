package git_test

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/crypto/ssh/knownhosts"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/git"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/e2e/rig"
)

const token = "planted-token"

// serve puts Git's own HTTP server between the target and the repository, behind a handler that can misbehave.
func (r *repo) serve(front func(w http.ResponseWriter, request *http.Request, backend http.Handler)) {
	backend := &cgi.Handler{
		Path: need.Program(r.t, "git"), Args: []string{"http-backend"}, InheritEnv: []string{"PATH"},
		Env: []string{"GIT_PROJECT_ROOT=" + filepath.Dir(r.bare), "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=slipway"},
	}
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) { front(w, request, backend) }))
	r.t.Cleanup(server.Close)
	caFile := filepath.Join(r.t.TempDir(), "ca.crt")
	must(r.t, os.WriteFile(caFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	r.Target = newTarget(r.t, git.Options{URL: server.URL + "/gitops.git", Password: token, CAFile: caFile})
}

// fixed is a key that is never rotated.
func fixed(key string) func() (string, error) { return func() (string, error) { return key, nil } }

func isPush(request *http.Request) bool {
	return strings.HasSuffix(request.URL.Path, "/git-receive-pack")
}

func TestALostRaceIsRedoneHoweverTheHostWordsIt(t *testing.T) {
	r := newRepo(t)
	rival := r.Target
	var pushes atomic.Int32
	r.serve(func(w http.ResponseWriter, request *http.Request, backend http.Handler) {
		if isPush(request) {
			// The first is refused oddly. The second reaches Git, which finds that its parent is stale.
			switch pushes.Add(1) {
			case 1:
				_, _ = rival.Deliver(t.Context(), create(rival, "rival1"))
				http.Error(w, "I am a teapot", http.StatusTeapot)
				return
			case 2:
				_, _ = rival.Deliver(t.Context(), create(rival, "rival2"))
			}
		}
		backend.ServeHTTP(w, request)
	})
	r.deliver(create(r.Target, "c1"), "c1", "rival1", "rival2")
}

func TestAPushWhoseReplyIsLostIsNotRepeated(t *testing.T) {
	r := newRepo(t)
	r.serve(func(w http.ResponseWriter, request *http.Request, backend http.Handler) {
		if isPush(request) {
			w.WriteHeader(http.StatusBadGateway)
			w = httptest.NewRecorder()
		}
		backend.ServeHTTP(w, request)
	})
	if receipt := r.deliver(create(r.Target, "c1"), "c1"); r.git("rev-list", "HEAD") != receipt.Commit+"\n" {
		t.Errorf("got %+v, and the commits are:\n%s", receipt, r.git("rev-list", "HEAD"))
	}
}

func TestLostRacesDoNotAddUpToARefusal(t *testing.T) {
	r := newRepo(t)
	rival := r.Target
	var pushes atomic.Int32
	r.serve(func(w http.ResponseWriter, request *http.Request, backend http.Handler) {
		if isPush(request) {
			// Git declines each time: first for a rival's lock, with the tip unmoved, and then for the rival's commit.
			switch n := pushes.Add(1); {
			case n > 6:
			case n%2 == 1:
				lock := filepath.Join(r.bare, "refs/heads/main.lock")
				_ = os.WriteFile(lock, nil, 0o644)
				defer os.Remove(lock)
			default:
				_, _ = rival.Deliver(t.Context(), create(rival, fmt.Sprint("rival", n)))
			}
		}
		backend.ServeHTTP(w, request)
	})
	r.deliver(create(r.Target, "c1"), "c1", "rival2", "rival4", "rival6")
}

func TestWhatWasFetchedOrPushedIsNotFetchedAgain(t *testing.T) {
	r := newRepo(t)
	r.deliver(create(r.Target, "c1"), "c1")
	var downloads atomic.Int32
	r.serve(func(w http.ResponseWriter, request *http.Request, backend http.Handler) {
		if strings.HasSuffix(request.URL.Path, "/git-upload-pack") {
			downloads.Add(1)
		}
		backend.ServeHTTP(w, request)
	})
	r.deliver(create(r.Target, "c2"), "c1", "c2")
	r.refuses(create(r.Target, "c2"), cluster.Conflict, "already exists")
	if got := downloads.Load(); got != 1 {
		t.Errorf("got %d downloads, want 1", got)
	}
}

func TestAHooksReasonIsShownAndTheTokenIsNot(t *testing.T) {
	r := newRepo(t)
	must(t, os.MkdirAll(filepath.Join(r.bare, "hooks"), 0o755))
	must(t, os.WriteFile(filepath.Join(r.bare, "hooks/pre-receive"), []byte("#!/bin/sh\necho Frozen for "+token+" until Monday\nexit 1\n"), 0o755))
	r.serve(func(w http.ResponseWriter, request *http.Request, backend http.Handler) {
		backend.ServeHTTP(w, request)
	})
	_, err := r.Deliver(t.Context(), create(r.Target, "c1"))
	wantError(t, err, cluster.Forbidden, "(pre-receive hook declined). Frozen for [hidden] until Monday")
}

func TestAnOutageThatArrivesAsARejectedRefIsRetried(t *testing.T) {
	r := newRepo(t)
	hook := filepath.Join(r.bare, "hooks/pre-receive")
	must(t, os.MkdirAll(filepath.Dir(hook), 0o755))
	must(t, os.WriteFile(hook, []byte("#!/bin/sh\necho GitLab: 500 Internal Server Error\nexit 1\n"), 0o755))
	r.serve(func(w http.ResponseWriter, request *http.Request, backend http.Handler) {
		backend.ServeHTTP(w, request)
	})
	jobs := []delivery.Job{create(r.Target, "c1"), create(r.Target, "c2"), create(r.Target, "c3")}
	for _, result := range r.DeliverAll(t.Context(), jobs) {
		wantError(t, result.Err, "", "(pre-receive hook declined). GitLab: 500 Internal Server Error")
	}
	must(t, os.Remove(hook))
	r.deliver(jobs[0], "c1")
}

func TestAProbeFetchesNothingAndWaitsForNoFetch(t *testing.T) {
	r := newRepo(t)
	r.deliver(create(r.Target, "c1"), "c1")
	fetching, probed := make(chan struct{}), make(chan struct{})
	r.serve(func(w http.ResponseWriter, request *http.Request, backend http.Handler) {
		if strings.HasSuffix(request.URL.Path, "/git-upload-pack") {
			close(fetching)
			<-probed
		}
		backend.ServeHTTP(w, request)
	})
	fetched := make(chan error)
	go func() { fetched <- r.ProbeFetch(t.Context()) }()
	<-fetching
	err := r.Probe(t.Context())
	close(probed)
	must(t, errors.Join(err, <-fetched))
}

func TestAHostThatEchoesTheCredentialDoesNotGetItIntoAnError(t *testing.T) {
	r := newRepo(t)
	r.serve(func(w http.ResponseWriter, request *http.Request, _ http.Handler) {
		http.Error(w, request.Header.Get("Authorization")+" means "+token, http.StatusForbidden)
	})
	_, err := r.Deliver(t.Context(), create(r.Target, "c1"))
	wantError(t, err, "", "Basic [hidden] means [hidden]")
}

func TestARedirectToAnotherHostIsNotFollowed(t *testing.T) {
	other := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	defer other.Close()
	r := newRepo(t)
	r.serve(func(w http.ResponseWriter, request *http.Request, _ http.Handler) {
		http.Redirect(w, request, other.URL+request.URL.RequestURI(), http.StatusFound)
	})
	_, err := r.Deliver(t.Context(), create(r.Target, "c1"))
	wantError(t, err, "", "redirects to another host")
}

func TestCheckGivesUpOnAHostThatSaysNothing(t *testing.T) {
	t.Parallel()
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer silent.Close()
	key, public := rig.SSHKey(t)
	hosts := filepath.Join(t.TempDir(), "known_hosts")
	must(t, os.WriteFile(hosts, []byte(knownhosts.Line([]string{silent.Addr().String()}, public)), 0o600))
	target := newTarget(t, git.Options{URL: "ssh://git@" + silent.Addr().String() + "/gitops.git", SSHKey: fixed(key), KnownHostsFile: hosts})
	if err := target.Check(t.Context(), create(target, "c1")); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want a timeout", err)
	}
}
