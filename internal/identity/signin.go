package identity

import (
	"context"
	"crypto/rand"
	"time"

	"slipway.dev/slipway/internal/auth"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/policy"
	"slipway.dev/slipway/internal/store"
)

// SignInTime is how long a user may take to sign in at the identity provider.
const SignInTime = 10 * time.Minute

// Caller is a signed-in user.
type Caller struct {
	policy.Actor
	// Renewed is true if the identity provider is asked for their groups between sign-ins.
	Renewed bool
	kind    store.GrantKind
	// secret is behind a pointer so that printing a Caller does not show it.
	secret *string
}

type callerKey struct{}

// WithCaller returns a context that carries the caller.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerFrom returns the context's caller, or one with no rights at all.
func CallerFrom(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}

// BeginSignIn returns where to send the browser, and the state that it must come back with.
func (s *Service) BeginSignIn(ctx context.Context, returnTo string) (authURL, state string, err error) {
	authURL, attempt, err := s.Provider.Begin(ctx)
	if err != nil {
		return "", "", err
	}
	return authURL, attempt.State, s.storeSignIn(ctx, attempt, returnTo)
}

// RepeatSignIn is BeginSignIn with fewer scopes, for a sign-in whose scopes the provider has refused.
func (s *Service) RepeatSignIn(ctx context.Context, refusedState string) (authURL, state string, err error) {
	refused, err := s.takeSignIn(ctx, refusedState)
	if err != nil {
		return "", "", err
	}
	authURL, attempt, err := s.Provider.BeginWithFewerScopes(ctx, refusedState)
	if err != nil {
		return "", "", err
	}
	return authURL, attempt.State, s.storeSignIn(ctx, attempt, refused.ReturnTo)
}

func (s *Service) storeSignIn(ctx context.Context, attempt auth.SignInAttempt, returnTo string) error {
	return s.Store.Write(ctx, func(tx *store.Tx) error {
		return tx.BeginSignIn(ctx, attempt.State, store.SignIn{Nonce: attempt.Nonce, Verifier: attempt.Verifier, ReturnTo: returnTo}, SignInTime)
	})
}

func (s *Service) takeSignIn(ctx context.Context, state string) (signIn store.SignIn, err error) {
	err = s.Store.Write(ctx, func(tx *store.Tx) (err error) {
		signIn, err = tx.TakeSignIn(ctx, state)
		return err
	})
	if cluster.CodeOf(err) == cluster.NotFound {
		err = ErrSignInLapsed
	}
	return signIn, err
}

// ErrSignInLapsed refuses a callback that belongs to no sign-in under way.
var ErrSignInLapsed = cluster.Refuse(cluster.Unauthenticated, "This sign-in has lapsed, or began in another browser. Start again.")

// FinishSignIn trades the provider's code for the secret of a new session.
func (s *Service) FinishSignIn(ctx context.Context, state, code string) (secret, returnTo string, err error) {
	signIn, err := s.takeSignIn(ctx, state)
	if err != nil {
		return "", "", err
	}
	user, sealed, err := s.Provider.Finish(ctx, auth.SignInAttempt{State: state, Nonce: signIn.Nonce, Verifier: signIn.Verifier}, code)
	if err != nil {
		return "", "", err
	}
	secret = rand.Text()
	return secret, signIn.ReturnTo, s.Store.Write(ctx, func(tx *store.Tx) error {
		if err := tx.SaveUser(ctx, user); err != nil {
			return err
		}
		if err := tx.StartRenewals(ctx, user.ID, string(sealed.Refresh)); err != nil {
			return err
		}
		if err := tx.Audit(ctx, store.AuditRow{Actor: user.Person, Action: "SignedIn"}); err != nil {
			return err
		}
		if err := tx.AddGrant(ctx, user.ID, store.Session, "", secret, s.Config.OIDC.SessionLifetime.Duration); err != nil {
			return err
		}
		return tx.KeepIDToken(ctx, secret, string(sealed.ID))
	})
}

// SignOut ends a session.
func (s *Service) SignOut(ctx context.Context, secret string) error {
	return s.Store.Write(ctx, func(tx *store.Tx) error { return tx.EndSession(ctx, secret) })
}

// SignOutEverywhere is SignOut that also returns where the browser ends its session at the provider, if that offers a page for it.
func (s *Service) SignOutEverywhere(ctx context.Context, caller Caller, secret string) (providerURL string, err error) {
	idToken, err := s.Store.IDToken(ctx, secret)
	if err == nil {
		err = s.SignOut(ctx, secret)
	}
	if err == nil && caller.kind == store.Session {
		providerURL = s.Provider.SignOutURL(ctx, caller.ID, auth.EncryptedToken(idToken))
	}
	return providerURL, err
}

// BySession returns the user whom a session cookie's secret belongs to.
func (s *Service) BySession(ctx context.Context, secret string) (Caller, error) {
	return s.authenticate(ctx, store.Session, secret)
}

// ByToken returns the user whom an API token belongs to, or the pipeline that trusts a CI job's token.
func (s *Service) ByToken(ctx context.Context, secret string) (Caller, error) {
	return s.authenticate(ctx, store.Token, secret)
}

// ErrUnconfirmed is returned for a session or token whose user the identity provider has rejected, or has not confirmed for too long.
var ErrUnconfirmed = cluster.Refuse(cluster.Unauthenticated,
	"The identity provider has not confirmed this token's owner. "+
		"It works again once they have signed in with a browser or, after an outage, once the provider answers.")

func (s *Service) authenticate(ctx context.Context, kind store.GrantKind, secret string) (Caller, error) {
	if issuer := auth.StatedIssuer(secret); issuer != "" && kind == store.Token {
		return s.byJobToken(ctx, issuer, secret)
	}
	oidc := s.Config.OIDC
	bearer, err := s.Store.Bearer(ctx, kind, secret)
	realm, _ := bearer.Identity()
	switch {
	// A former provider's groups and subjects mean nothing in this config.
	case cluster.CodeOf(err) == cluster.NotFound || realm != "" && realm != oidc.Realm:
		return Caller{}, cluster.Refuse(cluster.Unauthenticated, "Sign in, or send a valid API token as Authorization: Bearer TOKEN.")
	case err != nil:
		return Caller{}, err
	case bearer.Renewed && time.Since(bearer.ConfirmedAt) > oidc.RefreshEvery.Duration+oidc.OutageGrace.Duration:
		return Caller{}, ErrUnconfirmed
	}
	return Caller{Actor: policy.ActorFor(s.Config, bearer.User), Renewed: bearer.Renewed, kind: kind, secret: &secret}, nil
}

// Refresh authenticates a caller again, for work that outlasts one HTTP request.
func (s *Service) Refresh(ctx context.Context, caller Caller) (Caller, error) {
	return s.authenticate(ctx, caller.kind, *caller.secret)
}
