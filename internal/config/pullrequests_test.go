package config_test

import (
	"strings"
	"testing"
)

func withGit(keys string) string {
	return strings.Replace(valid, "url: gitops.git", strings.ReplaceAll(keys, "SECRET", "{file: client-secret}"), 1)
}

func TestAGitHostsSettingsComeFromTheURL(t *testing.T) {
	for keys, want := range map[string]string{
		`"https://github.com/acme/fleet.git", pullRequests: {}`:                      "github https://api.github.com acme/fleet https://github.com/acme/fleet/commit/{commit}",
		`"git@github.com:acme/fleet.git", pullRequests: {}`:                          "github https://api.github.com acme/fleet https://github.com/acme/fleet/commit/{commit}",
		`"https://GitLab.com/acme/sub/fleet/", pullRequests: {}`:                     "gitlab https://gitlab.com/api/v4 acme/sub/fleet https://gitlab.com/acme/sub/fleet/-/commit/{commit}",
		`"https://git.example.com:8443/acme/fleet", pullRequests: {host: github}`:    "github https://git.example.com:8443/api/v3 acme/fleet https://git.example.com:8443/acme/fleet/commit/{commit}",
		`"ssh://git@git.example.com:2222/acme/fleet", pullRequests: {host: forgejo}`: "forgejo https://git.example.com/api/v1 acme/fleet https://git.example.com/acme/fleet/commit/{commit}",
		`"https://example.com/git/acme/fleet", pullRequests: {host: gitea, UNDER}`:   "gitea https://example.com/git/api/v1 acme/fleet https://example.com/git/acme/fleet/commit/{commit}",
		`"git@ssh.example.com:acme/fleet.git", pullRequests: {host: gitea, UNDER}`:   "gitea https://example.com/git/api/v1 acme/fleet https://example.com/git/acme/fleet/commit/{commit}",
	} {
		loaded, _, err := load(t, withGit("password: SECRET, url: "+strings.Replace(keys, "UNDER", `apiURL: "https://example.com/git/api/v1/"`, 1)))
		if err != nil {
			t.Fatal(err)
		}
		git := loaded.Targets[1].Git
		token, _ := git.PullRequests.Token.Read()
		if got := strings.Join([]string{git.PullRequests.Host, git.PullRequests.APIURL, git.PullRequests.Repository, git.CommitURL}, " "); got != want || token != "hunter2" {
			t.Errorf("%s: got %q with token %q, want %q", keys, got, token, want)
		}
	}
}

func TestEachMistakeAboutAGitHostNamesItsKey(t *testing.T) {
	const github = `url: "https://github.com/acme/fleet", pullRequests: `
	for keys, want := range map[string]string{
		github:                                                            "pullRequests: is empty",
		github + "{}":                                                     "pullRequests.token: is required",
		github + "{token: hunter2}":                                       "pullRequests.token: must be {file: PATH}",
		github + "{host: bitbucket}":                                      "pullRequests.host: must be github, gitlab, gitea or forgejo",
		github + "{repository: a/b}":                                      "pullRequests.repository: unknown key; the keys here are apiURL, app, autoMerge, host, pollEvery, token",
		github + "{autoMerge: rebase}":                                    "pullRequests.autoMerge: must be merge or squash",
		`url: gitops.git, committer: {name: "A <b>"}`:                     "committer.name: must be one line",
		`url: gitops.git, committer: {email: "A <a@b.test>"}`:             "committer.email: must be an address",
		`url: gitops.git, committer: {email: "a[bot]"}`:                   "committer.email: must be an address",
		`url: gitops.git, committer: {signingKey: hunter2}`:               "committer.signingKey: must be {file: PATH}",
		github + "{pollEvery: 5ms}":                                       "pullRequests.pollEvery: must be at least 1s",
		github + `{apiURL: "http://a.test"}`:                              "pullRequests.apiURL: must be an https:// URL",
		github + `{apiURL: "https://u:hunter2@a.test"}`:                   "pullRequests.apiURL: must hold no credential",
		github + "{app: {id: 1}}":                                         "pullRequests.app.privateKey: is required",
		github + "{app: {privateKey: SECRET}}":                            "pullRequests.app.id: is required",
		github + "{token: SECRET, app: {}}":                               "pullRequests: takes either token or app",
		github + "{host: gitea, app: {}}":                                 "pullRequests.app: is only for GitHub",
		`url: "https://a.test/acme/fleet", pullRequests: {}`:              "pullRequests.host: must be",
		`url: "https://a.test/x/acme/fleet", pullRequests: {host: gitea}`: "url: must end in OWNER/REPOSITORY",
		"url: gitops.git, pullRequests: {host: gitea}":                    "url: must be the HTTPS or SSH URL",
		`url: gitops.git, commitURL: "https://a.test/commit"`:             "commitURL: must be a web address that contains {commit}",
		"url: gitops.git, reachesHubWithin: -1m":                          "reachesHubWithin: must be positive",
	} {
		_, _, err := load(t, withGit(keys))
		if err == nil || !strings.Contains(err.Error(), "targets[1].git."+want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("with %q: got %v, want %q", keys, err, want)
		}
	}
}
