package config

import (
	"cmp"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/transport"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"slipway.dev/slipway/internal/cluster"
)

// commitPlaceholder stands for a commit's hash in a Git target's commitURL.
const commitPlaceholder = "{commit}"

// PullRequests configures a Git target to open a pull request for each request, instead of pushing to the branch.
type PullRequests struct {
	// Host is the kind of Git host: `github`, `gitlab`, `gitea` (1.22 or later) or `forgejo`. You can leave it out for github.com,
	// gitlab.com, gitea.com and codeberg.org.
	Host string `json:"host,omitempty"`
	// APIURL is the address of the host's API, such as `https://HOST/api/v4`. The default is derived from `git.url`. Set it if the
	// host is served under a path, or has another name for SSH. `git.caFile` applies to it.
	APIURL string `json:"apiURL,omitempty"`
	// Token is the token for the host's API. The default is `git.password`. If there is no `git.password`, it is also used for Git
	// over HTTPS.
	Token SecretSource `json:"token,omitzero"`
	// App is a GitHub App to use in place of a token.
	App *GitHubApp `json:"app,omitempty"`
	// PollEvery is how often Slipway asks the API about its pull requests. The default is `30s`, and the minimum is `1s`.
	PollEvery metav1.Duration `json:"pollEvery,omitzero"`
	// AutoMerge is `merge` or `squash`, and has the host merge each pull request once the repository's rules allow it. By default,
	// people merge.
	AutoMerge string `json:"autoMerge,omitempty"`
	// Repository is OWNER/NAME as the Git host's API expects it. It is derived from the repository's URL.
	Repository string `json:"-"`
}

// GitHubApp is an App that is installed on the repository.
type GitHubApp struct {
	// ID is the App's ID. It is required.
	ID int64 `json:"id"`
	// PrivateKey is the App's private key. It is required.
	PrivateKey SecretSource `json:"privateKey"`
}

var (
	apiPaths    = map[string]string{"github": "/api/v3", "gitlab": "/api/v4", "gitea": "/api/v1", "forgejo": "/api/v1"}
	publicHosts = map[string]string{"github.com": "github", "gitlab.com": "gitlab", "gitea.com": "gitea", "codeberg.org": "forgejo"}
)

// setHostDefaults fills in the Git host's kind, API URL and commit links from the repository's URL.
func (g *Git) setHostDefaults() {
	g.ReachesHubWithin.Duration = cmp.Or(g.ReachesHubWithin.Duration, 15*time.Minute)
	endpoint, err := transport.NewEndpoint(g.URL)
	if err != nil {
		return
	}
	if endpoint.Protocol != "https" && endpoint.Protocol != "ssh" {
		return
	}
	host := strings.ToLower(endpoint.Host)
	kind := publicHosts[host]
	site := "https://" + host
	repository := strings.TrimSuffix(strings.Trim(endpoint.Path, "/"), ".git")
	if endpoint.Protocol == "https" && endpoint.Port != 0 {
		site = "https://" + net.JoinHostPort(strings.Trim(host, "[]"), strconv.Itoa(endpoint.Port))
	}
	page := site + "/" + repository
	if p := g.PullRequests; p != nil {
		p.Host = cmp.Or(p.Host, kind)
		p.PollEvery.Duration = cmp.Or(p.PollEvery.Duration, 30*time.Second)
		if p.App == nil {
			p.Token = cmp.Or(p.Token, g.Password)
		}
		if host == "github.com" {
			p.APIURL = cmp.Or(p.APIURL, "https://api.github.com")
		}
		kind = p.Host
		p.APIURL = strings.TrimSuffix(cmp.Or(p.APIURL, site+apiPaths[p.Host]), "/")
		// A host that is served under a path has it in its HTTPS URLs, and not in its SSH ones.
		root, standard := strings.CutSuffix(p.APIURL, apiPaths[kind])
		p.Repository = repository
		if strings.HasPrefix(page, root+"/") && endpoint.Protocol == "https" {
			p.Repository = strings.TrimPrefix(page, root+"/")
		} else if standard && endpoint.Protocol == "ssh" {
			page = root + "/" + repository
		}
	}
	if kind == "gitlab" {
		page += "/-"
	}
	if kind != "" {
		g.CommitURL = cmp.Or(g.CommitURL, page+"/commit/"+commitPlaceholder)
	}
}

func (m *problems) gitHost(key cluster.Path, git Git) {
	if git.CommitURL != "" && !isCommitURL(git.CommitURL) {
		m.add(key.Key("commitURL"), "must be a web address that contains %s, and no credential", commitPlaceholder)
	}
	m.positive(key.Key("reachesHubWithin"), int64(git.ReachesHubWithin.Duration))
	if git.PullRequests != nil {
		m.pullRequests(key, git, *git.PullRequests)
	}
}

func (m *problems) pullRequests(gitKey cluster.Path, git Git, p PullRequests) {
	key := gitKey.Key("pullRequests")
	switch parts := strings.Split(p.Repository, "/"); {
	case p.Repository == "":
		m.add(gitKey.Key("url"), "must be the HTTPS or SSH URL of a repository, to open pull requests")
		return
	case apiPaths[p.Host] == "":
		m.add(key.Key("host"), "must be github, gitlab, gitea or forgejo")
		return
	case len(parts) < 2 || len(parts) > 2 && p.Host != "gitlab" || slices.Contains(parts, ""):
		m.add(gitKey.Key("url"), "must end in OWNER/REPOSITORY; if the host is served under a path, set pullRequests.apiURL")
	}
	switch address := m.address(key.Key("apiURL"), p.APIURL); {
	case address == nil:
	case address.User != nil || address.RawQuery != "":
		m.add(key.Key("apiURL"), "must hold no credential and no query")
	case p.Host != "github" && !strings.HasSuffix(p.APIURL, apiPaths[p.Host]):
		m.add(key.Key("apiURL"), "must end in %s", apiPaths[p.Host])
	}
	if !slices.Contains([]string{"", "merge", "squash"}, p.AutoMerge) {
		m.add(key.Key("autoMerge"), "must be merge or squash")
	}
	if p.PollEvery.Duration < time.Second {
		m.add(key.Key("pollEvery"), "must be at least 1s")
	}
	switch {
	case p.App == nil && p.Token == SecretSource{}:
		m.add(key.Key("token"), "is required, unless git.password is a token or there is an app")
	case p.App == nil && p.Token != git.Password:
		m.secret(key.Key("token"), p.Token)
	case p.App == nil:
	case p.Host != "github":
		m.add(key.Key("app"), "is only for GitHub: use a token")
	case p.Token != SecretSource{}:
		m.add(key, "takes either token or app, not both")
	default:
		if p.App.ID <= 0 {
			m.add(key.Key("app").Key("id"), "is required")
		}
		if p.App.PrivateKey == (SecretSource{}) {
			m.add(key.Key("app").Key("privateKey"), "is required")
		}
		m.secret(key.Key("app").Key("privateKey"), p.App.PrivateKey)
	}
}

func isCommitURL(text string) bool {
	link, err := url.Parse(text)
	if err != nil {
		return false
	}
	isWeb := link.Scheme == "https" || link.Scheme == "http"
	return isWeb && link.User == nil && strings.Contains(text, commitPlaceholder)
}
