package app

import (
	"context"
	"fmt"

	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/forge"
	"slipway.dev/slipway/internal/delivery/git"
	"slipway.dev/slipway/internal/delivery/git/pullrequest"
	"slipway.dev/slipway/internal/delivery/git/repo"
)

// gitTarget hands over secrets as functions that read them at each use, so that a rotated file needs no reload.
func gitTarget(remote config.Git) (delivery.Target, error) {
	committer := remote.Committer
	options := git.Options{
		URL: remote.URL, Branch: remote.Branch, Layout: remote.Layout, Path: remote.Path, FluxSource: remote.FluxSource,
		Username: remote.Username, Token: tokenReader(remote.Password), CAFile: remote.CAFile,
		SSHKey: keyReader(remote.SSHKey), KnownHostsFile: remote.KnownHosts,
		Committer: repo.Identity{Name: committer.Name, Email: committer.Email, SigningKey: keyReader(committer.SigningKey)},
		CommitURL: remote.CommitURL, ReachesHubWithin: remote.ReachesHubWithin.Duration,
	}
	if remote.PullRequests == nil {
		return git.New(options)
	}
	host, token, err := gitHost(remote, *remote.PullRequests)
	if err != nil {
		return nil, fmt.Errorf("pullRequests: %w", err)
	}
	if remote.Password == (config.SecretSource{}) {
		options.Token = token
		if remote.PullRequests.App != nil {
			options.Username = forge.AppUser
		}
	}
	target, err := git.New(options)
	if err != nil {
		return nil, err
	}
	return pullrequest.New(target, host, pullrequest.Options{
		PollEvery: remote.PullRequests.PollEvery.Duration, AutoMerge: forge.MergeMethod(remote.PullRequests.AutoMerge),
	})
}

// keyReader returns nil if no key is configured.
func keyReader(secret config.SecretSource) func() (string, error) {
	if secret == (config.SecretSource{}) {
		return nil
	}
	return secret.Read
}

func tokenReader(secret config.SecretSource) func(context.Context) (string, error) {
	return func(context.Context) (string, error) { return secret.Read() }
}

// gitHost returns the host's API, and the token for it.
func gitHost(remote config.Git, settings config.PullRequests) (host forge.Host, token func(context.Context) (string, error), err error) {
	options := forge.Options{Kind: settings.Host, API: settings.APIURL, Repository: settings.Repository, Base: remote.Branch}
	options.Transport, err = repo.Transport(remote.CAFile)
	if err != nil {
		return nil, nil, err
	}
	options.Token = settings.Token.Read
	token = tokenReader(settings.Token)
	if app := settings.App; app != nil {
		options.App, err = forge.NewApp(options, app.ID, app.PrivateKey.Read)
		if err != nil {
			return nil, nil, err
		}
		token = options.App.Token
	}
	host, err = forge.New(options)
	return host, token, err
}
