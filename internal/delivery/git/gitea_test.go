package git_test

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh/knownhosts"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery/git"
	"slipway.dev/slipway/internal/e2e/rig"
)

func TestGitea(t *testing.T) {
	t.Parallel()
	gitea := rig.StartGitea(t)
	https := func(hosted rig.Repository) git.Options {
		return git.Options{URL: hosted.HTTPSURL, Password: gitea.Token, CAFile: gitea.CAFile}
	}
	ssh := func(hosted rig.Repository) git.Options {
		return git.Options{URL: hosted.SSHURL, SSHKey: fixed(gitea.SSHKey), KnownHostsFile: gitea.KnownHostsFile}
	}
	open := func(t *testing.T, hosted rig.Repository, options git.Options) *repo {
		r := newRepo(t)
		r.bare, r.Target = hosted.Dir, newTarget(t, options)
		r.git("remote", "set-url", "origin", hosted.Dir)
		r.git("remote", "set-url", "--push", "origin", strings.Replace(hosted.HTTPSURL, "://", "://"+gitea.User+":"+gitea.Token+"@", 1))
		r.env = []string{"GIT_SSL_CAINFO=" + gitea.CAFile}
		return r
	}

	for name, options := range map[string]func(rig.Repository) git.Options{"https": https, "ssh": ssh} {
		t.Run("a cluster's life and a protected branch over "+name, func(t *testing.T) {
			hosted := gitea.NewRepository(t, name)
			r := open(t, hosted, options(hosted))
			lifecycle(t, r)

			gitea.Call(t, http.MethodPost, hosted.API+"/branch_protections", map[string]any{"rule_name": "main"}, nil)
			_, err := r.Deliver(t.Context(), create(r.Target, "c2"))
			wantError(t, err, cluster.Forbidden, "Not allowed to push to protected branch main")
		})
	}

	hosted := gitea.NewRepository(t, "busy")
	t.Run("racing writers each land once", func(t *testing.T) {
		withPassword := https(hosted)
		withPassword.Username, withPassword.Password = gitea.User, gitea.Password
		r := open(t, hosted, withPassword)
		race(t, r, 2, 1, r.Target, newTarget(t, ssh(hosted)))
	})

	t.Run("a wrong credential or an unproven host is a fault", func(t *testing.T) {
		address, err := url.Parse(hosted.SSHURL)
		must(t, err)
		otherKey, otherPublic := rig.SSHKey(t)
		otherHosts := filepath.Join(t.TempDir(), "known_hosts")
		must(t, os.WriteFile(otherHosts, []byte(knownhosts.Line([]string{address.Host}, otherPublic)), 0o600))
		for words, options := range map[string]git.Options{
			"authentication required": {URL: hosted.HTTPSURL, Password: "wrong", CAFile: gitea.CAFile},
			"certificate":             {URL: hosted.HTTPSURL, Password: gitea.Token},
			"unable to authenticate":  {URL: hosted.SSHURL, SSHKey: fixed(otherKey), KnownHostsFile: gitea.KnownHostsFile},
			"key mismatch":            {URL: hosted.SSHURL, SSHKey: fixed(gitea.SSHKey), KnownHostsFile: otherHosts},
		} {
			target := newTarget(t, options)
			_, err := target.Deliver(t.Context(), create(target, "c9"))
			wantError(t, err, "", words)
		}
		key := otherKey
		rotated := newTarget(t, git.Options{URL: hosted.SSHURL, SSHKey: func() (string, error) { return key, nil }, KnownHostsFile: gitea.KnownHostsFile})
		wantError(t, rotated.Probe(t.Context()), "", "unable to authenticate")
		key = gitea.SSHKey
		must(t, rotated.Probe(t.Context()))

		_, err = git.New(git.Options{URL: hosted.SSHURL, SSHKey: fixed(gitea.SSHKey), KnownHostsFile: os.DevNull})
		wantError(t, err, "", "has no key for "+address.Host)
	})
}
