package app

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"

	"k8s.io/client-go/transport"

	"slipway.dev/slipway/internal/auth"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/doctor"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/store"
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
	roundTripper, err := transport.New(&transport.Config{TLS: transport.TLSConfig{CAFile: cfg.OIDC.CAFile}})
	if err != nil {
		return nil, fmt.Errorf("oidc.caFile: %w", err)
	}
	return auth.NewProvider(auth.Options{
		Issuer: cfg.OIDC.Issuer, ClientID: cfg.OIDC.ClientID, ClientSecret: secret, SealingKey: cmp.Or(sealingKey, secret),
		Transport: roundTripper, NeedsVerifiedEmail: cfg.OIDC.TrustVerifiedEmail,
		RedirectURL: cfg.URL + web.CallbackPath, Scopes: cfg.OIDC.Scopes, GroupsClaim: cfg.OIDC.GroupsClaim, Realm: cfg.OIDC.Realm,
	}), nil
}

// OpenStore opens the database that a config names, and migrates it as needed.
func OpenStore(ctx context.Context, cfg *config.Config, log *slog.Logger) (db *store.Store, err error) {
	if cfg.Database.Path != "" {
		return store.Open(ctx, cfg.Database.Path)
	}
	url, err := cfg.Database.URL.Read()
	if err == nil {
		db, err = store.OpenPostgres(ctx, url, log)
	}
	if err != nil {
		return nil, fmt.Errorf("database.url: %w", err)
	}
	return db, nil
}

// Doctor checks a config file and the database, identity provider, hubs, Git repositories and templates that it names.
func Doctor(ctx context.Context, file string) doctor.Report {
	return doctor.Run(ctx, file, doctor.Wiring{Drivers: Drivers(), Provider: provider, GitTarget: gitTarget, CallbackPath: web.CallbackPath})
}

func pipelines(cfg *config.Config) (trusted []identity.Pipeline, err error) {
	for _, org := range cfg.Orgs {
		for _, pipeline := range org.Pipelines {
			roundTripper, err := transport.New(&transport.Config{TLS: transport.TLSConfig{CAFile: pipeline.CAFile}})
			if err != nil {
				return nil, fmt.Errorf("pipeline %s of org %s: %w", pipeline.Name, org.Name, err)
			}
			if pipeline.Token != (config.SecretSource{}) {
				roundTripper = auth.IssuerTransport{Issuer: pipeline.Issuer, Token: pipeline.Token.Read, Next: roundTripper}
			}
			verifier := auth.NewJobVerifier(pipeline.Issuer, pipeline.Audience, roundTripper)
			trusted = append(trusted, identity.Pipeline{Pipeline: pipeline, Org: org.Name, Verifier: verifier})
		}
	}
	return trusted, nil
}
