package app

import (
	"cmp"
	"fmt"

	"k8s.io/client-go/transport"

	"slipway.dev/slipway/internal/auth"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/web"
)

func provider(cfg *config.Config) (*auth.Provider, error) {
	secret, err := cfg.OIDC.ClientSecret.Read()
	if err != nil {
		return nil, fmt.Errorf("oidc.clientSecret: %w", err)
	}
	sealingKey, err := cfg.OIDC.SealingKey.Read()
	if err != nil {
		return nil, fmt.Errorf("oidc.sealingKey: %w", err)
	}
	trusting, err := transport.New(&transport.Config{TLS: transport.TLSConfig{CAFile: cfg.OIDC.CAFile}})
	if err != nil {
		return nil, fmt.Errorf("oidc.caFile: %w", err)
	}
	return auth.NewProvider(auth.Options{
		Issuer: cfg.OIDC.Issuer, ClientID: cfg.OIDC.ClientID, ClientSecret: secret, SealingKey: cmp.Or(sealingKey, secret), Transport: trusting,
		RedirectURL: cfg.URL + web.CallbackPath, Scopes: cfg.OIDC.Scopes, GroupsClaim: cfg.OIDC.GroupsClaim, Realm: cfg.OIDC.Realm,
	}), nil
}
