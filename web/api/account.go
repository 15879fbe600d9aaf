package api

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/policy"
)

func (h *handlers) me(_ context.Context, caller identity.Caller, _ *struct{}) (*reply[apitypes.Me], error) {
	orgs := convertAll(caller.Memberships, func(m policy.Membership) apitypes.Org {
		return apitypes.Org{Name: m.Org, Title: m.Title, Role: m.Role, CanRequest: m.CanRequest, CanApprove: m.CanApprove}
	})
	return &reply[apitypes.Me]{apitypes.Me{
		ID:            caller.ID,
		Name:          caller.Name,
		Email:         caller.Email,
		Groups:        caller.Groups,
		PlatformAdmin: caller.PlatformAdmin,
		Orgs:          orgs,
	}}, nil
}

// Token describes an API token, without its secret.
type Token struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	FeedOnly  bool      `json:"feedOnly"`
	CreatedAt time.Time `json:"createdAt"`
	ExpiresAt time.Time `json:"expiresAt"`
}

func (h *handlers) listTokens(ctx context.Context, caller identity.Caller, _ *struct{}) (*reply[apitypes.List[Token]], error) {
	tokens, err := h.Identity.Tokens(ctx, caller)
	return listOf(tokens, "", func(t identity.Token) Token {
		return Token{ID: t.ID, Name: t.Name, FeedOnly: t.FeedOnly(), CreatedAt: t.CreatedAt, ExpiresAt: t.ExpiresAt}
	}), err
}

// TokenRequest asks for a new API token.
type TokenRequest struct {
	Name     string `json:"name"`
	Days     int    `json:"days"`
	FeedOnly bool   `json:"feedOnly,omitempty" doc:"Such a token reads the Backstage feed, and nothing else."`
}

type secretReply struct {
	Status       int
	CacheControl string `header:"Cache-Control"`
	Body         apitypes.Secret
}

func (h *handlers) createToken(ctx context.Context, caller identity.Caller, in *struct{ Body TokenRequest }) (*secretReply, error) {
	token, err := h.Identity.CreateToken(ctx, caller, in.Body.Name, in.Body.Days, in.Body.FeedOnly)
	return secretOf(token), err
}

type tokenPath struct {
	ID string `path:"id"`
}

func (h *handlers) revokeToken(ctx context.Context, caller identity.Caller, in *tokenPath) (*struct{}, error) {
	return nil, h.Identity.RevokeToken(ctx, caller, in.ID)
}
