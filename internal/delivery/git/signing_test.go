package git_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/delivery/git"
	gitrepo "slipway.dev/slipway/internal/delivery/git/repo"
	"slipway.dev/slipway/internal/e2e/need"
)

func (r *repo) run(program string, args ...string) string {
	r.t.Helper()
	command := exec.Command(need.Program(r.t, program), args...)
	command.Env = append(os.Environ(), r.env...)
	output, err := command.Output()
	if err != nil {
		r.t.Fatalf("%s %v: %v", program, args, err)
	}
	return string(output)
}

// trustedSSHKey returns a new private key, which is then the only one that the clone trusts.
func (r *repo) trustedSSHKey(kind, passphrase string) string {
	file := filepath.Join(r.t.TempDir(), "key")
	r.run("ssh-keygen", "-q", "-t", kind, "-N", passphrase, "-f", file)
	must(r.t, os.WriteFile(file+".signers", []byte("bot@example.com "+r.run("ssh-keygen", "-y", "-P", passphrase, "-f", file)), 0o600))
	r.git("config", "gpg.ssh.allowedSignersFile", file+".signers")
	key, err := os.ReadFile(file)
	must(r.t, err)
	return strings.TrimSpace(string(key))
}

// trustedGPGKey returns a new private key from a keyring that the clone uses.
func (r *repo) trustedGPGKey(kind, passphrase string) string {
	// The path of the agent's socket must be short.
	home, err := os.MkdirTemp("", "gpg")
	must(r.t, err)
	r.env = []string{"GNUPGHOME=" + home}
	r.t.Cleanup(func() {
		r.run("gpgconf", "--homedir", home, "--kill", "gpg-agent")
		_ = os.RemoveAll(home)
	})
	batch := []string{"--batch", "--pinentry-mode", "loopback", "--passphrase", passphrase}
	r.run("gpg", append(batch, "--quick-generate-key", "Fleet bot <bot@example.com>", kind, "sign", "never")...)
	return strings.TrimSpace(r.run("gpg", append(batch, "--armor", "--export-secret-keys")...))
}

func TestGitVerifiesCommitsSignedWithEachKindOfKeyAsItIsRotated(t *testing.T) {
	t.Parallel()
	r := newRepo(t)
	key := r.trustedSSHKey("ed25519", "")
	committer := gitrepo.Identity{Name: "Fleet bot", Email: "bot@example.com", SigningKey: func() (string, error) { return key, nil }}
	r.Target = newTarget(t, git.Options{URL: r.bare, Committer: committer})
	var names []string
	deliverSigned := func(name string) {
		t.Helper()
		names = append(names, name)
		job := create(r.Target, name)
		job.Requester.Email = ""
		r.deliver(job, names...)
		r.git("verify-commit", "HEAD")
		if got, want := r.git("log", "-1", "--format=%an %ae, %cn %ce"), "acme-dev bot@example.com, Fleet bot bot@example.com\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	deliverSigned("ssh-ed25519")
	for _, kind := range []string{"rsa", "ecdsa"} {
		key = r.trustedSSHKey(kind, "")
		deliverSigned("ssh-" + kind)
	}
	for _, kind := range []string{"ed25519", "rsa2048"} {
		key = r.trustedGPGKey(kind, "")
		deliverSigned("gpg-" + kind)
	}

	key = "planted"
	before := r.refs()
	_, err := r.Deliver(t.Context(), create(r.Target, "unsigned"))
	wantError(t, err, "", "using the signing key")
	if r.refs() != before {
		t.Error("a commit was pushed without a signature")
	}
}

func TestAKeyThatCannotSignIsRefusedAtOnce(t *testing.T) {
	t.Parallel()
	r := newRepo(t)
	for _, key := range []string{"planted", r.trustedSSHKey("ed25519", "secret"), r.trustedGPGKey("ed25519", "secret"), r.run("gpg", "--armor", "--export")} {
		_, err := git.New(git.Options{URL: r.bare, Committer: gitrepo.Identity{SigningKey: fixed(key)}})
		wantError(t, err, "", "must be a private SSH or GPG key with no passphrase")
		if err != nil && strings.Contains(err.Error(), key) {
			t.Errorf("%v holds the key", err)
		}
	}
}
