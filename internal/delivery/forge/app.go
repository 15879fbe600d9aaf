package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/google/go-github/v88/github"
)

// AppUser is the user name that goes with an App's token, for Git over HTTPS.
const AppUser = "x-access-token"

// App is a GitHub App's installation on one repository. Its tokens last an hour, and are renewed as needed.
type App struct {
	id           int64
	privateKey   func() (string, error)
	transport    http.RoundTripper
	api          string
	owner, name  string
	installation atomic.Pointer[installation]
}

// installation renews its tokens with the private key that it was found with.
type installation struct {
	*ghinstallation.Transport
	key string
}

// NewApp checks an App's private key, which is read again at each use. Of the options it uses API, Repository and Transport.
func NewApp(options Options, id int64, privateKey func() (string, error)) (*App, error) {
	app := &App{id: id, privateKey: privateKey, transport: &errorTransport{next: options.Transport}, api: options.API}
	app.owner, app.name, _ = strings.Cut(options.Repository, "/")
	key, err := privateKey()
	if err != nil {
		return nil, err
	}
	if _, err := app.signedWith(key); err != nil {
		return nil, err
	}
	return app, nil
}

func (a *App) signedWith(key string) (*ghinstallation.AppsTransport, error) {
	signed, err := ghinstallation.NewAppsTransport(a.transport, a.id, []byte(key))
	if err != nil {
		return nil, errors.New("the App's private key must be an RSA key in PEM, as GitHub gives it")
	}
	signed.BaseURL = a.api
	return signed, nil
}

// Token returns a token that is good for the repository alone, and for at least another minute.
func (a *App) Token(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	installation, err := a.install(ctx)
	if err != nil {
		return "", err
	}
	token, err := installation.Token(ctx)
	a.forgetIfRefused(err)
	return token, err
}

// RoundTrip sends a request to GitHub's API with the installation's token.
func (a *App) RoundTrip(request *http.Request) (*http.Response, error) {
	installation, err := a.install(request.Context())
	if err != nil {
		return nil, err
	}
	reply, err := installation.RoundTrip(request)
	a.forgetIfRefused(err)
	return reply, err
}

func (a *App) install(ctx context.Context) (*ghinstallation.Transport, error) {
	key, err := a.privateKey()
	if err != nil {
		return nil, fmt.Errorf("reading the App's private key: %w", err)
	}
	if known := a.installation.Load(); known != nil && known.key == key {
		return known.Transport, nil
	}
	signed, err := a.signedWith(key)
	if err != nil {
		return nil, err
	}
	client, err := gitHubClient(a.api, signed)
	if err != nil {
		return nil, err
	}
	found, _, err := client.Apps.GetRepositoryInstallation(ctx, a.owner, a.name)
	if err != nil {
		return nil, fmt.Errorf("looking for the App's installation on %s/%s: %w", a.owner, a.name, err)
	}
	transport := ghinstallation.NewFromAppsTransport(signed, found.GetID())
	transport.InstallationTokenOptions = &github.InstallationTokenOptions{Repositories: []string{a.name}}
	a.installation.Store(&installation{transport, key})
	return transport, nil
}

// forgetIfRefused drops the cached installation after a token was revoked, or the App was installed anew under another id.
func (a *App) forgetIfRefused(err error) {
	if HasStatus(err, http.StatusUnauthorized, http.StatusNotFound) {
		a.installation.Store(nil)
	}
}
