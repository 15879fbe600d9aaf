package auth

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"slipway.dev/slipway/internal/cluster"
)

// ErrRefused means that the identity provider rejected a user's refresh token, for example because their account was disabled.
var ErrRefused = errors.New("the identity provider no longer vouches for the user")

// Renew uses a refresh token to fetch a user's current name and groups. Any error but ErrRefused may be temporary. Store next even
// after an error, because the provider may have invalidated the old token.
func (p *Provider) Renew(
	ctx context.Context, userID string, sealed EncryptedToken,
) (user cluster.User, next EncryptedToken, err error) {
	refreshToken, err := p.unseal(userID, sealed)
	if err != nil {
		return user, sealed, err
	}
	ctx = oidc.ClientContext(ctx, p.client)
	provider, err := p.discover(ctx)
	if err != nil {
		return user, sealed, err
	}
	token, err := provider.refresh(ctx, refreshToken)
	if err != nil {
		return user, sealed, renewalError(err)
	}
	next, err = p.seal(userID, token.RefreshToken)
	if err != nil {
		return user, sealed, err
	}
	current, err := provider.renewedClaims(ctx, token)
	if err != nil {
		return user, next, err
	}
	user, err = p.user(ctx, provider, current, token)
	switch {
	case cluster.CodeOf(err) == cluster.Forbidden:
		err = fmt.Errorf("%w: %w", ErrRefused, err)
	case err == nil && user.ID != userID:
		err = fmt.Errorf("%w: its answer is about someone else", ErrRefused)
	}
	return user, next, err
}

// renewedClaims asks UserInfo if the reply has no ID token, which a refresh need not give.
func (e *endpoints) renewedClaims(ctx context.Context, token *oauth2.Token) (claims, error) {
	if token.Extra("id_token") == nil {
		return e.userInfo(ctx, token)
	}
	return e.verify(ctx, token)
}

// renewalError leaves out the body of the reply, which may echo the token.
func renewalError(err error) error {
	reply, ok := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case !ok:
		return fmt.Errorf("using a refresh token: %w", err)
	// Keycloak answers other codes, such as access_denied, for faults of its own.
	case reply.Response.StatusCode < http.StatusInternalServerError && reply.ErrorCode == "invalid_grant":
		return fmt.Errorf("%w: %s", ErrRefused, reply.ErrorCode)
	}
	return fmt.Errorf("using a refresh token: the provider answered %s, error %q", reply.Response.Status, reply.ErrorCode)
}
