package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

// ProbeClient checks the client ID and secret by redeeming a made-up code, since a provider checks the client before the code. It
// returns nil if the provider did not object to the client.
func (p *Provider) ProbeClient(ctx context.Context) error {
	ctx = oidc.ClientContext(ctx, p.client)
	provider, err := p.discover(ctx)
	if err != nil {
		return err
	}
	_, err = provider.redeem(ctx, rand.Text(), oauth2.GenerateVerifier())
	reply, answered := errors.AsType[*oauth2.RetrieveError](err)
	if !answered {
		return err
	}
	// Gitea and Keycloak say unauthorized_client to a wrong secret, and Gitea also to a wrong code.
	description := strings.ToLower(reply.ErrorDescription)
	blamesSecret := strings.Contains(description, "secret") || strings.Contains(description, "credentials")
	wrongClient := reply.ErrorCode == "invalid_client" || reply.ErrorCode == "unauthorized_client" && blamesSecret
	if wrongClient || reply.ErrorCode == "" || reply.Response.StatusCode >= http.StatusInternalServerError {
		return fmt.Errorf("the provider answered %s, error %q", reply.Response.Status, reply.ErrorCode)
	}
	return nil
}
