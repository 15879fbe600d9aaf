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
	signed       *ghinstallation.AppsTransport
	apps         *github.AppsService
	owner, name  string
	installation atomic.Pointer[ghinstallation.Transport]
}

// NewApp reads an App's private key. Of the options it uses API, Repository and Transport.
func NewApp(options Options, id int64, privateKey string) (*App, error) {
	signed, err := ghinstallation.NewAppsTransport(&errorTransport{next: options.Transport}, id, []byte(privateKey))
	if err != nil {
		return nil, errors.New("the App's private key must be an RSA key in PEM, as GitHub gives it")
	}
	signed.BaseURL = options.API
	client, err := gitHubClient(options.API, signed)
	if err != nil {
		return nil, err
	}
	owner, name, _ := strings.Cut(options.Repository, "/")
	return &App{signed: signed, apps: client.Apps, owner: owner, name: name}, nil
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
	if known := a.installation.Load(); known != nil {
		return known, nil
	}
	found, _, err := a.apps.GetRepositoryInstallation(ctx, a.owner, a.name)
	if err != nil {
		return nil, fmt.Errorf("looking for the App's installation on %s/%s: %w", a.owner, a.name, err)
	}
	// The library writes to the transport that it is given, at each renewal.
	installation := ghinstallation.NewFromAppsTransport(new(*a.signed), found.GetID())
	installation.InstallationTokenOptions = &github.InstallationTokenOptions{Repositories: []string{a.name}}
	a.installation.Store(installation)
	return installation, nil
}

// forgetIfRefused drops the cached installation after a token was revoked, or the App was installed anew under another id.
func (a *App) forgetIfRefused(err error) {
	if HasStatus(err, http.StatusUnauthorized, http.StatusNotFound) {
		a.installation.Store(nil)
	}
}
