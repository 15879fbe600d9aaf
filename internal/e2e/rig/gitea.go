package rig

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"

	"slipway.dev/slipway/internal/e2e/need"
)

const giteaConfig = `RUN_MODE = prod
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
PROTOCOL = https
DOMAIN = 127.0.0.1
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[2]d
CERT_FILE = %[1]s/tls.crt
KEY_FILE = %[1]s/tls.key
START_SSH_SERVER = true
BUILTIN_SSH_SERVER_USER = git
SSH_LISTEN_HOST = 127.0.0.1
SSH_PORT = %[3]d
SSH_LISTEN_PORT = %[3]d
SSH_SERVER_HOST_KEYS = %[1]s/host.key
SSH_ROOT_PATH = %[1]s/ssh
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = warn
`

// Gitea is a real Git host that serves HTTPS and SSH, with one administrator.
type Gitea struct {
	URL    string
	CAFile string
	// KnownHostsFile has the host's key.
	KnownHostsFile string

	User     string
	Password string
	// Token and SSHKey, the text of a private key, are User's.
	Token  string
	SSHKey string

	dir        string
	sshAddress string
	client     *http.Client
}

// Repository is a private repository of Gitea.User.
type Repository struct {
	// API is its path for Gitea.Call.
	API      string
	HTTPSURL string
	SSHURL   string
	// Dir is the bare repository on disk.
	Dir string
}

// StartGitea starts a Gitea that stays offline, and stops it when the test ends.
func StartGitea(t testing.TB) *Gitea {
	t.Helper()
	program, dir := need.Program(t, "gitea"), t.TempDir()
	g := configureGitea(t, dir)
	gitea := func(args ...string) *exec.Cmd {
		command := exec.Command(program, append([]string{"--work-path", dir, "--config", filepath.Join(dir, "app.ini")}, args...)...)
		path := filepath.Dir(need.Program(t, "git")) + string(os.PathListSeparator) + os.Getenv("PATH")
		command.Env = append(os.Environ(), "HOME="+dir, "PATH="+path)
		return command
	}
	for _, args := range [][]string{
		{"migrate"},
		{"admin", "user", "create", "--admin", "--username", g.User, "--password", g.Password,
			"--email", "slipway@example.com", "--must-change-password=false"},
	} {
		if output, err := gitea(args...).CombinedOutput(); err != nil {
			t.Fatalf("gitea %s: %v\n%s", args[0], err, output)
		}
	}
	server := startProcess(t, gitea("web"))
	server.await(t, "Gitea", func(ctx context.Context) bool { return g.call(ctx, http.MethodGet, "/version", nil, nil) == nil })

	var token struct {
		Secret string `json:"sha1"`
	}
	g.Call(t, http.MethodPost, "/users/"+g.User+"/tokens", map[string]any{"name": "test", "scopes": []string{"all"}}, &token)
	private, public := SSHKey(t)
	g.Call(t, http.MethodPost, "/user/keys", map[string]any{"title": "test", "key": string(ssh.MarshalAuthorizedKey(public))}, nil)
	g.Token, g.SSHKey = token.Secret, private
	return g
}

func configureGitea(t testing.TB, dir string) *Gitea {
	t.Helper()
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	client, err := rest.HTTPClientFor(&rest.Config{TLSClientConfig: rest.TLSClientConfig{CAData: certificate}, Timeout: waitLimit})
	if err != nil {
		t.Fatal(err)
	}
	ports := freePorts(t, 2)
	g := &Gitea{
		URL:    "https://127.0.0.1:" + strconv.Itoa(ports[0]),
		CAFile: filepath.Join(dir, "tls.crt"), KnownHostsFile: filepath.Join(dir, "known_hosts"),
		User: "slipway", Password: "a password for tests", sshAddress: "127.0.0.1:" + strconv.Itoa(ports[1]), client: client, dir: dir,
	}
	hostKey, hostPublic := SSHKey(t)
	for name, content := range map[string]string{
		"app.ini": fmt.Sprintf(giteaConfig, dir, ports[0], ports[1]), "tls.crt": string(certificate), "tls.key": string(key),
		"host.key": hostKey, "known_hosts": knownhosts.Line([]string{g.sshAddress}, hostPublic) + "\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return g
}

// NewRepository makes an empty repository whose default branch is main.
func (g *Gitea) NewRepository(t testing.TB, name string) Repository {
	t.Helper()
	g.Call(t, http.MethodPost, "/user/repos", map[string]any{"name": name, "private": true, "default_branch": "main"}, nil)
	path := "/" + g.User + "/" + name
	return Repository{
		API:      "/repos" + path,
		HTTPSURL: g.URL + path + ".git",
		SSHURL:   "ssh://git@" + g.sshAddress + path + ".git",
		Dir:      filepath.Join(g.dir, "data", "gitea-repositories", path+".git"),
	}
}

// Call sends JSON to a path under /api/v1 as User, and decodes the reply unless that is nil.
func (g *Gitea) Call(t testing.TB, method, path string, body, reply any) {
	t.Helper()
	if err := g.call(t.Context(), method, path, body, reply); err != nil {
		t.Fatalf("%s %s: %v", method, path, err)
	}
}

func (g *Gitea) call(ctx context.Context, method, path string, body, reply any) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, method, g.URL+"/api/v1"+path, bytes.NewReader(encoded))
	if err != nil {
		return err
	}
	// A password is slow to check, and only making a token needs it.
	if g.Token == "" || strings.HasSuffix(path, "/tokens") {
		request.SetBasicAuth(g.User, g.Password)
	} else {
		request.Header.Set("Authorization", "token "+g.Token)
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := g.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	switch {
	case response.StatusCode >= http.StatusMultipleChoices:
		return errors.New(response.Status + ": " + string(text))
	case err != nil:
		return err
	case reply == nil:
		return nil
	}
	return json.Unmarshal(text, reply)
}

// SSHKey makes a key pair.
func SSHKey(t testing.TB) (private string, public ssh.PublicKey) {
	t.Helper()
	publicKey, privateKey, err := ed25519.GenerateKey(nil)
	if err != nil {
		t.Fatal(err)
	}
	block, err := ssh.MarshalPrivateKey(privateKey, "")
	if err != nil {
		t.Fatal(err)
	}
	public, err = ssh.NewPublicKey(publicKey)
	if err != nil {
		t.Fatal(err)
	}
	return string(pem.EncodeToMemory(block)), public
}

// freePorts holds each port until it has them all, so that they differ.
func freePorts(t testing.TB, n int) (ports []int) {
	t.Helper()
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}
