package client

import (
	"context"
	"net/http"

	"slipway.dev/slipway/internal/apitypes"
)

// Login asks for a code, hands it to show, and returns a token once the user has typed that into the portal.
func (c *Client) Login(ctx context.Context, machine string, show func(code, page string)) (string, error) {
	login, err := post[apitypes.Login](ctx, c, "/logins", apitypes.LoginRequest{Machine: machine})
	if err != nil {
		return "", err
	}
	show(login.Code, c.URL+apitypes.LoginPage)
	for {
		secret, err := post[apitypes.Secret](ctx, c, "/logins/token", login.LoginPoll)
		if err != nil {
			return "", err
		}
		if secret.Token != "" {
			return secret.Token, nil
		}
		if err := sleep(ctx, 4*c.pause); err != nil {
			return "", err
		}
	}
}

// Logout revokes the client's token, if that still works.
func (c *Client) Logout(ctx context.Context) error {
	if _, err := c.call(ctx, http.MethodPost, "/logout", nil); !TokenUnknown(err) {
		return err
	}
	return nil
}
