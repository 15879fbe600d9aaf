package demo

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"slipway.dev/slipway/internal/auth"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/demo/issuer"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/web"
)

const (
	issuerPath = "/issuer"
	// realm replaces the issuer's URL in user IDs, so that accounts keep their IDs when the demo restarts on another port.
	realm = "slipway-demo"

	platformAdmins = "platform-admins"
	tokenLifetime  = 10 * 365 * 24 * time.Hour
)

func viewersOf(org string) string { return org + "-viewers" }
func membersOf(org string) string { return org + "-developers" }
func adminsOf(org string) string  { return org + "-admins" }

var accounts = []issuer.Account{
	{Name: "acme-dev", Description: "Requests clusters for Acme. Start here.", Groups: []string{membersOf(acme)}},
	{Name: "acme-admin", Description: "Approves Acme's requests.", Groups: []string{adminsOf(acme)}},
	{Name: "acme-admin2", Description: "Approves too, since nobody may approve their own request.", Groups: []string{adminsOf(acme)}},
	{Name: "acme-viewer", Description: "Sees Acme's clusters, and can change nothing.", Groups: []string{viewersOf(acme)}},
	{Name: "globex-dev", Description: "Requests clusters for Globex, and sees nothing of Acme.", Groups: []string{membersOf(globex)}},
	{Name: "globex-admin", Description: "Approves Globex's requests.", Groups: []string{adminsOf(globex)}},
	{Name: "platform-admin", Description: "Sees every org, and may approve in each.", Groups: []string{platformAdmins}},
	{Name: "outsider", Description: "Belongs to no org.", Groups: []string{"contractors"}},
}

func newIssuer(cfg *config.Config) (http.Handler, error) {
	secret, err := cfg.OIDC.ClientSecret.Read()
	if err != nil {
		return nil, err
	}
	return issuer.New(issuer.Options{
		URL: cfg.OIDC.Issuer, ClientID: cfg.OIDC.ClientID, ClientSecret: secret,
		RedirectURL: cfg.URL + web.CallbackPath, Accounts: accounts,
	})
}

// issueTokens writes an API token for each account that has no working one, and returns the accounts as callers, by name.
func issueTokens(ctx context.Context, identities *identity.Service, data Folder) (map[string]identity.Caller, error) {
	callers := map[string]identity.Caller{}
	for _, account := range accounts {
		user := cluster.User{Person: cluster.Person{ID: auth.UserID(realm, account.Name), Name: account.Name}, Groups: account.Groups}
		kept, _ := os.ReadFile(data.Token(account.Name))
		caller, err := identities.ByToken(ctx, strings.TrimSpace(string(kept)))
		works := err == nil && caller.ID == user.ID
		if !works {
			caller, err = issueToken(ctx, identities, user, data.Token(account.Name))
		}
		if err != nil {
			return nil, fmt.Errorf("issuing a token for %s: %w", account.Name, err)
		}
		callers[account.Name] = caller
	}
	return callers, nil
}

func issueToken(ctx context.Context, identities *identity.Service, user cluster.User, file string) (identity.Caller, error) {
	token, err := identities.IssueToken(ctx, user, "demo", tokenLifetime)
	if err != nil {
		return identity.Caller{}, err
	}
	if err := writePrivate(file, []byte(token)); err != nil {
		return identity.Caller{}, err
	}
	return identities.ByToken(ctx, token)
}
