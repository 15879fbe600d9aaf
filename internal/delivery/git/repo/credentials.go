package repo

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"strconv"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/transport"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
	gitssh "github.com/go-git/go-git/v5/plumbing/transport/ssh"
)

// defaultUser is what hosts expect over SSH, and accept beside a token over HTTPS.
const defaultUser = "git"

// credential is what one connection signs in with.
type credential struct {
	auth transport.AuthMethod
	// secrets are cut from whatever the host says.
	secrets []string
}

func overHTTPS(options Options, endpoint *transport.Endpoint, branch plumbing.ReferenceName) (Remote, error) {
	if options.SSHKey != nil {
		return nil, errors.New("an SSH key needs an SSH URL; HTTPS takes a password or token")
	}
	roundTripper, err := Transport(options.CAFile)
	if err != nil {
		return nil, err
	}
	roundTripper.ResponseHeaderTimeout = answerTimeout
	client := &http.Client{Transport: roundTripper, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if next.URL.Host != via[0].URL.Host {
			return fmt.Errorf("the repository redirects to another host, %s: set its new URL", next.URL.Host)
		}
		return nil
	}}
	read := func(ctx context.Context) (credential, error) { return httpsCredential(ctx, options) }
	return &HostedRemote{transport: githttp.NewClient(client), endpoint: *endpoint, branch: branch, readCredential: read}, nil
}

func httpsCredential(ctx context.Context, options Options) (credential, error) {
	password := options.Password
	if password == "" && options.Token != nil {
		var err error
		password, err = options.Token(ctx)
		if err != nil {
			return credential{}, err
		}
	}
	if password == "" {
		return credential{}, nil
	}
	user := cmp.Or(options.Username, defaultUser)
	return credential{
		auth:    &githttp.BasicAuth{Username: user, Password: password},
		secrets: []string{base64.StdEncoding.EncodeToString([]byte(user + ":" + password)), password},
	}, nil
}

// signIn reads the credential again, since a file may have been rotated and a GitHub App's token expires.
func (h *HostedRemote) signIn(ctx context.Context) (err error) {
	h.credential, err = h.readCredential(ctx)
	return err
}

// Transport returns an HTTP transport that trusts the system's certificate authorities, and those in caFile if it is set.
func Transport(caFile string) (*http.Transport, error) {
	roundTripper := http.DefaultTransport.(*http.Transport).Clone()
	if caFile != "" {
		roots, err := trustedRoots(caFile)
		if err != nil {
			return nil, err
		}
		roundTripper.TLSClientConfig = &tls.Config{RootCAs: roots}
	}
	return roundTripper, nil
}

func trustedRoots(file string) (*x509.CertPool, error) {
	bundle, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("reading the CA file: %w", err)
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, fmt.Errorf("reading the system's certificates: %w", err)
	}
	if !roots.AppendCertsFromPEM(bundle) {
		return nil, fmt.Errorf("the CA file %s holds no PEM certificate", file)
	}
	return roots, nil
}

func overSSH(options Options, endpoint *transport.Endpoint, branch plumbing.ReferenceName) (Remote, error) {
	if options.SSHKey == nil || options.KnownHostsFile == "" {
		return nil, errors.New("an SSH URL needs an SSH key and a known-hosts file")
	}
	if _, err := sshAuth(options, endpoint); err != nil {
		return nil, err
	}
	read := func(context.Context) (credential, error) {
		auth, err := sshAuth(options, endpoint)
		return credential{auth: auth}, err
	}
	return &HostedRemote{transport: gitssh.DefaultClient, endpoint: *endpoint, branch: branch, readCredential: read}, nil
}

func sshAuth(options Options, endpoint *transport.Endpoint) (*gitssh.PublicKeys, error) {
	key, err := options.SSHKey()
	if err != nil {
		return nil, fmt.Errorf("reading the SSH key: %w", err)
	}
	auth, err := gitssh.NewPublicKeys(cmp.Or(endpoint.User, options.Username, defaultUser), []byte(key), "")
	if err != nil {
		return nil, fmt.Errorf("reading the SSH key, which must be a private key with no passphrase: %w", err)
	}
	if _, err := os.Stat(options.KnownHostsFile); err != nil {
		return nil, fmt.Errorf("reading the known-hosts file: %w", err)
	}
	known, err := gitssh.NewKnownHostsDb(options.KnownHostsFile)
	if err != nil {
		return nil, fmt.Errorf("reading the known-hosts file: %w", err)
	}
	// Asking for the kinds of key on file keeps a host that has several from offering another.
	address := net.JoinHostPort(endpoint.Host, strconv.Itoa(cmp.Or(endpoint.Port, gitssh.DefaultPort)))
	auth.HostKeyCallback = known.HostKeyCallback()
	auth.HostKeyAlgorithms = known.HostKeyAlgorithms(address)
	if len(auth.HostKeyAlgorithms) == 0 {
		return nil, fmt.Errorf("%s has no key for %s", options.KnownHostsFile, address)
	}
	return auth, nil
}
