package rig

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"slipway.dev/slipway/internal/e2e/need"
)

// FakeHost simulates the pull request API of GitHub or GitLab, as their documentation describes it.
// The repository and its merges are real Git. A page of a list holds one item, so that every list is paged.
type FakeHost struct {
	access  Access
	site    string
	program string
	work    string
	mux     *http.ServeMux

	mu    sync.Mutex
	pulls []*fakePull
	// tokens are those that an App has been given, and that have not expired.
	tokens []string
	// checkRequired keeps auto-merge waiting for PassCheck.
	checkRequired bool
	branchLag     int
}

type fakePull struct {
	Pull
	branch, base, head string
	// fork marks a pull request that someone else opened from a fork's branch of the same name.
	fork          bool
	style, commit string
	mergedAt      *time.Time
	changedAt     time.Time
	comments      string
	// autoMerge is the style in which it is merged once its check passes, or "".
	autoMerge string
}

type object = map[string]any

func startFakeHost(t testing.TB, repository, api string) *FakeHost {
	t.Helper()
	root := t.TempDir()
	s := &FakeHost{program: need.Program(t, "git"), work: t.TempDir(), mux: http.NewServeMux()}
	server := httptest.NewTLSServer(s.mux)
	t.Cleanup(server.Close)
	s.site = server.URL + "/" + repository
	s.access = Access{
		URL: s.site + ".git", API: server.URL + api, CAFile: filepath.Join(root, "ca.pem"), Token: rand.Text(),
		Dir: filepath.Join(root, repository+".git"),
	}
	err := os.WriteFile(s.access.CAFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600)
	if err := errors.Join(err, s.git(
		[]string{"init", "--bare", "-b", "main", s.access.Dir},
		[]string{"-C", s.access.Dir, "config", "receive.denyNonFastForwards", "true"},
		[]string{"init"}, []string{"remote", "add", "origin", s.access.Dir},
	)); err != nil {
		t.Fatal(err)
	}
	backend := &cgi.Handler{
		Path: s.program, Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=someone"},
	}
	s.mux.HandleFunc("/"+repository+".git/", func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		s.mu.Lock()
		known := password == s.access.Token || user == "x-access-token" && slices.Contains(s.tokens, password)
		s.mu.Unlock()
		if !known {
			w.Header().Set("WWW-Authenticate", `Basic realm="Git"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	})
	return s
}

// Access implements PullHost.
func (s *FakeHost) Access() Access { return s.access }

func (s *FakeHost) command(args ...string) *exec.Cmd {
	settings := []string{"-c", "user.name=Reviewer", "-c", "user.email=reviewer@example.com", "-c", "maintenance.auto=false"}
	command := exec.Command(s.program, append(settings, args...)...)
	command.Dir, command.Env = s.work, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	return command
}

func (s *FakeHost) git(commands ...[]string) error {
	for _, args := range commands {
		if output, err := s.command(args...).CombinedOutput(); err != nil {
			return fmt.Errorf("git %v: %w\n%s", args, err, output)
		}
	}
	return nil
}

// tip returns a branch's latest commit, or "" if there is no such branch.
func (s *FakeHost) tip(branch string) string {
	output, _ := s.command("-C", s.access.Dir, "rev-parse", "--verify", "-q", "refs/heads/"+branch).Output()
	return strings.TrimSpace(string(output))
}

// handle serves JSON to callers that have a token, one at a time.
func (s *FakeHost) handle(pattern string, handler func(http.Header, *http.Request) (status int, reply any)) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		_, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		token += r.Header.Get("Private-Token")
		if token != s.access.Token && !slices.Contains(s.tokens, token) {
			answer(w, http.StatusUnauthorized, object{"message": "Bad credentials"})
			return
		}
		status, reply := handler(w.Header(), r)
		answer(w, status, reply)
	})
}

func answer(w http.ResponseWriter, status int, reply any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(reply) // This fails only if the client has disconnected.
}

// fieldsOf returns the text fields of a request's body.
func fieldsOf(r *http.Request) (fields map[string]string) {
	_ = json.NewDecoder(r.Body).Decode(&fields) // fields of other types are skipped
	return fields
}

// open adds a pull request, unless the branch has one open, which it returns instead.
func (s *FakeHost) open(branch, base, title, body string) (pull *fakePull, added bool) {
	if i := slices.IndexFunc(s.pulls, func(p *fakePull) bool { return !p.fork && p.branch == branch && p.State == "open" }); i >= 0 {
		return s.pulls[i], false
	}
	pull = &fakePull{Pull: Pull{Number: int64(len(s.pulls) + 1), Title: title, Body: body, State: "open"}, branch: branch, base: base}
	pull.setState("open")
	s.pulls = append(s.pulls, pull)
	return pull, true
}

// OpenFromFork opens a pull request from a branch of someone else's fork.
func (s *FakeHost) OpenFromFork(branch string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	pull := Pull{Number: int64(len(s.pulls) + 1), State: "open"}
	s.pulls = append(s.pulls, &fakePull{Pull: pull, branch: branch, base: "main", fork: true})
}

func (p *fakePull) setState(state string) {
	p.State, p.changedAt, p.autoMerge = state, time.Now(), ""
}

func (s *FakeHost) headOf(p *fakePull) string {
	if p.State == "open" {
		p.head = s.tip(p.branch)
	}
	return p.head
}

// one serves the pull request that the path names.
func (s *FakeHost) one(serve func(*fakePull, *http.Request) (int, any)) func(http.Header, *http.Request) (int, any) {
	return func(_ http.Header, r *http.Request) (int, any) {
		number, _ := strconv.Atoi(r.PathValue("number"))
		if number < 1 || number > len(s.pulls) {
			return http.StatusNotFound, object{"message": "Not Found"}
		}
		return serve(s.pulls[number-1], r)
	}
}

// page returns one of the matching pull requests, newest first, and the next page's number if there is one.
func (s *FakeHost) page(r *http.Request, matches func(*fakePull) bool, show func(*fakePull) object) (items []object, next string) {
	found := slices.DeleteFunc(slices.Clone(s.pulls), func(p *fakePull) bool { return !matches(p) })
	if r.FormValue("sort") == "updated" || r.FormValue("order_by") == "updated_at" {
		slices.SortStableFunc(found, func(a, b *fakePull) int { return a.changedAt.Compare(b.changedAt) })
	}
	page, _ := strconv.Atoi(r.FormValue("page"))
	page = max(page, 1)
	if page > len(found) {
		return []object{}, ""
	} else if page < len(found) {
		next = strconv.Itoa(page + 1)
	}
	return []object{show(found[len(found)-page])}, next
}

// Pulls implements PullHost.
func (s *FakeHost) Pulls(testing.TB) (pulls []Pull) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.pulls {
		if !p.fork {
			pulls = append(pulls, p.Pull)
		}
	}
	return pulls
}

// Close implements PullHost.
func (s *FakeHost) Close(_ testing.TB, number int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pulls[number-1].setState("closed")
}

// Reopen implements PullHost.
func (s *FakeHost) Reopen(_ testing.TB, number int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pulls[number-1].setState("open")
}

// Comments implements PullHost.
func (s *FakeHost) Comments(_ testing.TB, number int64) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pulls[number-1].comments
}

func addComment(p *fakePull, r *http.Request) (int, any) {
	p.comments += fieldsOf(r)["body"]
	return http.StatusCreated, object{"id": 1}
}

// RequireCheck implements PullHost.
func (s *FakeHost) RequireCheck(testing.TB) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.checkRequired = true
}

// PassCheck implements PullHost.
func (s *FakeHost) PassCheck(t testing.TB, number int64) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if p := s.pulls[number-1]; p.autoMerge != "" {
		if err := s.merge(p, p.autoMerge); err != nil {
			t.Fatal(err)
		}
	}
}

// Merge implements PullHost.
func (s *FakeHost) Merge(_ testing.TB, number int64, style string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.merge(s.pulls[number-1], style)
}

// mergeNow answers a call of the API that merges a pull request.
func (s *FakeHost) mergeNow(p *fakePull, style string) (int, any) {
	if err := s.merge(p, style); err != nil {
		return http.StatusMethodNotAllowed, object{"message": "It is not mergeable"}
	}
	return http.StatusOK, object{"id": 1}
}

func (s *FakeHost) merge(p *fakePull, style string) error {
	if p.State != "open" {
		return errors.New("the pull request is not open")
	}
	head, base := s.headOf(p), "origin/"+p.base
	steps := map[string][][]string{
		"merge":  {{"checkout", "-f", "--detach", base}, {"merge", "--no-ff", "-m", "Merge: " + p.Title, head}},
		"squash": {{"checkout", "-f", "--detach", base}, {"merge", "--squash", head}, {"commit", "-m", p.Title}},
		"rebase": {{"checkout", "-f", "--detach", head}, {"rebase", "--force-rebase", base}},
	}[style]
	// GitLab keeps a merge request's head under a reference of its own.
	push := []string{"push", "origin", "HEAD:" + p.base, ":" + p.branch, fmt.Sprintf("%s:refs/merge-requests/%d/head", head, p.Number)}
	if err := s.git(slices.Concat([][]string{{"fetch"}}, steps, [][]string{push})...); err != nil {
		return err
	}
	p.setState("closed")
	p.Merged = true
	p.mergedAt = new(time.Now())
	p.style = style
	p.commit = s.tip(p.base)
	return nil
}

// passes reports whether a value gets through a filter in the query. An absent filter lets everything through.
func passes(r *http.Request, parameter, value string) bool {
	return cmp.Or(r.FormValue(parameter), value) == value
}
