package auth

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"golang.org/x/oauth2"
)

func authStyles(secret string, offered []string) []oauth2.AuthStyle {
	inForm, inHeader := slices.Contains(offered, "client_secret_post"), slices.Contains(offered, "client_secret_basic")
	switch {
	case secret == "", inForm && !inHeader:
		return []oauth2.AuthStyle{oauth2.AuthStyleInParams}
	case inHeader && !inForm:
		return []oauth2.AuthStyle{oauth2.AuthStyleInHeader}
	}
	return []oauth2.AuthStyle{oauth2.AuthStyleInHeader, oauth2.AuthStyleInParams}
}

// callTokenEndpoint tries the other way to send the secret only if the provider objects to the client.
// Left to itself, oauth2 repeats every refused call, and reports only the second error.
func (e *endpoints) callTokenEndpoint(call func(oauth2.Config) (*oauth2.Token, error)) (*oauth2.Token, error) {
	var firstErr error
	for i := range e.authStyles {
		at := (int(e.authStyle.Load()) + i) % len(e.authStyles)
		config := e.oauth
		config.Endpoint.AuthStyle = e.authStyles[at]
		token, err := call(config)
		if err == nil {
			e.authStyle.Store(int32(at))
		}
		if !refusesClient(err) {
			return token, err
		}
		if firstErr == nil {
			firstErr = err
		}
	}
	return nil, firstErr
}

func refusesClient(err error) bool {
	reply, answered := errors.AsType[*oauth2.RetrieveError](err)
	if !answered || reply.ErrorCode == "invalid_grant" {
		return false
	}
	return reply.ErrorCode == "invalid_client" || reply.Response.StatusCode == http.StatusUnauthorized
}

func (e *endpoints) redeem(ctx context.Context, code, verifier string) (*oauth2.Token, error) {
	return e.callTokenEndpoint(func(config oauth2.Config) (*oauth2.Token, error) {
		return config.Exchange(ctx, code, oauth2.VerifierOption(verifier))
	})
}

func (e *endpoints) refresh(ctx context.Context, refreshToken string) (*oauth2.Token, error) {
	return e.callTokenEndpoint(func(config oauth2.Config) (*oauth2.Token, error) {
		return config.TokenSource(ctx, &oauth2.Token{RefreshToken: refreshToken}).Token()
	})
}
