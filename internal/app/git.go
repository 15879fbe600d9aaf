package app

import (
	"context"
	"errors"
	"fmt"

	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/forge"
	"slipway.dev/slipway/internal/delivery/git"
	"slipway.dev/slipway/internal/delivery/git/pullrequest"
	"slipway.dev/slipway/internal/delivery/git/repo"
)

func gitTarget(remote config.Git) (delivery.Target, error) {
	password, passwordErr := remote.Password.Read()
	key, keyErr := remote.SSHKey.Read()
	if err := errors.Join(passwordErr, keyErr); err != nil {
		return nil, err
	}
	options := git.Options{
		URL: remote.URL, Branch: remote.Branch, Layout: remote.Layout, Path: remote.Path, FluxSource: remote.FluxSource,
		Username: remote.Username, Password: password, CAFile: remote.CAFile,
		SSHKey: key, KnownHostsFile: remote.KnownHosts,
		CommitURL: remote.CommitURL, ReachesHubWithin: remote.ReachesHubWithin.Duration,
	}
	if remote.PullRequests == nil {
		return git.New(options)
	}
	host, token, err := gitHost(remote, *remote.PullRequests)
	if err != nil {
		return nil, fmt.Errorf("pullRequests: %w", err)
	}
	options.Token = token
	if remote.PullRequests.App != nil && password == "" {
		options.Username = forge.AppUser
	}
	target, err := git.New(options)
	if err != nil {
		return nil, err
	}
	return pullrequest.New(target, host, remote.PullRequests.PollEvery.Duration)
}

// gitHost returns the host's API, and the token for it.
func gitHost(remote config.Git, settings config.PullRequests) (host forge.Host, token func(context.Context) (string, error), err error) {
	options := forge.Options{Kind: settings.Host, API: settings.APIURL, Repository: settings.Repository, Base: remote.Branch}
	options.Transport, err = repo.Transport(remote.CAFile)
	if err != nil {
		return nil, nil, err
	}
	options.Token, err = settings.Token.Read()
	if err != nil {
		return nil, nil, err
	}
	token = func(context.Context) (string, error) { return options.Token, nil }
	if app := settings.App; app != nil {
		key, err := app.PrivateKey.Read()
		if err != nil {
			return nil, nil, err
		}
		options.App, err = forge.NewApp(options, app.ID, key)
		if err != nil {
			return nil, nil, err
		}
		token = options.App.Token
	}
	host, err = forge.New(options)
	return host, token, err
}
