package e2e

import (
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery/git/repo"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/e2e/rig"
)

// pullSite is a site whose target "git" takes pull requests, and a reviewer with a clone.
type pullSite struct {
	*site
	host rig.PullHost
	// front stands before the host's API, and calls counts what it has passed on.
	front *link
	calls atomic.Int32
	clone string
	dev   user
}

// startPullSite takes the keys of pullRequests, in which TOKEN stands for the host's token.
func startPullSite(t *testing.T, host rig.PullHost, settings string) *pullSite {
	t.Helper()
	return startPullSiteOn(t, bareHub(t), host, settings)
}

func startPullSiteOn(t *testing.T, hub *rig.RealHub, host rig.PullHost, settings string, changes ...string) *pullSite {
	t.Helper()
	p, access := &pullSite{host: host, clone: t.TempDir()}, host.Access()
	address, err := url.Parse(access.API)
	must(t, err)
	proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		p.calls.Add(1)
		r.SetURL(&url.URL{Scheme: address.Scheme, Host: address.Host})
		r.Out.URL.RawQuery = strings.Replace(r.Out.URL.RawQuery, "limit=100", "limit=2", 1) // so that Gitea's lists are paged too
	}}
	proxy.Transport, err = repo.Transport(access.CAFile)
	must(t, err)
	p.front = newLink(t, proxy, func(r *http.Request) bool {
		return r.Method != http.MethodGet && !strings.HasSuffix(r.URL.Path, "/access_tokens")
	})

	settings = strings.ReplaceAll(settings, "TOKEN", secretFile(t, access.Token))
	p.site = startSite(t, hub, append(changes, "url: gitops.git", fmt.Sprintf("url: %q, caFile: %q, pullRequests: {%s, apiURL: %q, pollEvery: 1s}",
		access.URL, tempFile(t, readFile(t, access.CAFile)+readFile(t, p.front.caFile)), settings, p.front.server.URL+address.Path))...)
	p.dev = p.as("dev")

	p.git("init", "-b", "main")
	must(t, os.WriteFile(filepath.Join(p.clone, "README.md"), []byte("Clusters\n"), 0o600))
	p.git("remote", "add", "origin", strings.Replace(access.URL, "://", "://reviewer:"+access.Token+"@", 1))
	p.git("add", ".")
	p.git("commit", "-m", "Start")
	p.git("push", "origin", "main")
	return p
}

func tempFile(t *testing.T, content string) string {
	file := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(file, []byte(content), 0o600))
	return file
}

func secretFile(t *testing.T, secret string) string {
	return fmt.Sprintf("{file: %q}", tempFile(t, secret))
}

func readFile(t *testing.T, file string) string {
	content, err := os.ReadFile(file)
	must(t, err)
	return string(content)
}

func (p *pullSite) git(args ...string) string {
	p.t.Helper()
	command := exec.Command(need.Program(p.t, "git"), append([]string{"-c", "user.name=Reviewer", "-c", "user.email=reviewer@example.com", "-c", "maintenance.auto=false"}, args...)...)
	command.Dir, command.Env = p.clone, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_SSL_CAINFO="+p.host.Access().CAFile)
	output, err := command.CombinedOutput()
	if err != nil {
		p.t.Fatalf("git %v: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

// hosted asks the host's own copy of the repository.
func (p *pullSite) hosted(args ...string) string {
	p.t.Helper()
	return runGit(p.t, p.host.Access().Dir, args...)
}

// propose approves requests together, and waits for their pull requests.
func (p *pullSite) propose(bodies ...fields) (open []apitypes.Request) {
	p.t.Helper()
	for _, body := range bodies {
		r := p.dev.submit(body)
		p.as("admin").approve(r).expect(http.StatusOK)
		open = append(open, r)
	}
	for i, r := range open {
		open[i] = p.dev.awaitState(r, "awaiting-merge").Request
	}
	return open
}

// merge waits until the host finds no conflict.
func (p *pullSite) merge(r apitypes.Request, style string) {
	p.t.Helper()
	var err error
	eventually(p.t, &err, func() bool { err = p.host.Merge(p.t, r.PullRequest.Number, style); return err == nil })
}

func (p *pullSite) deliver(r apitypes.Request, style string) apitypes.RequestDetail {
	p.t.Helper()
	p.merge(r, style)
	return p.dev.awaitState(r, "delivered")
}

// edit pushes a commit that appends a line to a file, and returns its hash.
func (p *pullSite) edit(branch, file, line string) string {
	p.t.Helper()
	p.git("fetch", "origin", branch)
	p.git("checkout", "--detach", "FETCH_HEAD")
	file = filepath.Join(p.clone, file)
	must(p.t, os.WriteFile(file, []byte(readFile(p.t, file)+line+"\n"), 0o600))
	p.git("commit", "-am", "Edit by hand")
	p.git("push", "origin", "HEAD:"+branch)
	return p.git("rev-parse", "HEAD")
}

// awaitRebuilt waits until a request's branch builds on the tip of main.
func (p *pullSite) awaitRebuilt(r apitypes.Request) {
	p.t.Helper()
	tip := p.hosted("rev-parse", "main")
	eventually(p.t, r.PullRequest, func() bool { return p.hosted("merge-base", "main", r.PullRequest.Branch) == tip })
}

func (p *pullSite) awaitOutcome(r apitypes.Request, words string) (detail apitypes.RequestDetail) {
	p.t.Helper()
	eventually(p.t, &detail.Outcome, func() bool { detail = p.dev.request(r.ID); return strings.Contains(detail.Outcome, words) })
	return detail
}

func (p *pullSite) pull(r apitypes.Request) rig.Pull {
	pulls := p.host.Pulls(p.t)
	return pulls[slices.IndexFunc(pulls, func(pull rig.Pull) bool { return pull.Number == r.PullRequest.Number })]
}

// steps returns a request's entries in its cluster's timeline, and their types as one text.
func (u user) steps(r apitypes.Request) (entries []apitypes.Entry, types string) {
	for _, entry := range u.timeline(r.Cluster, "") {
		if entry.Kind == cluster.RequestEntry && entry.RequestID == r.ID {
			entries, types = append(entries, entry), types+" "+entry.Type
		}
	}
	return entries, strings.TrimSpace(types)
}
