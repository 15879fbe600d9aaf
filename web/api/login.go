package api

import (
	"context"
	"net/http"

	"slipway.dev/slipway/internal/identity"
)

// LoginPage is where a user types a Login's code.
const LoginPage = "/account/terminal"

// LoginRequest begins the login of a terminal.
type LoginRequest struct {
	Machine string `json:"machine" minLength:"1" doc:"The token is named after it."`
}

// Login is a terminal's wait for its user.
type Login struct {
	Code string `json:"code" doc:"For the user to type at /account/terminal, within 10 minutes."`
	LoginPoll
}

// LoginPoll proves that the caller began a Login.
type LoginPoll struct {
	Secret string `json:"secret"`
}

func (h *handlers) beginLogin(ctx context.Context, _ identity.Caller, in *struct{ Body LoginRequest }) (*reply[Login], error) {
	secret, code, err := h.Identity.BeginLogin(ctx, in.Body.Machine)
	return &reply[Login]{Login{code, LoginPoll{secret}}}, err
}

func (h *handlers) redeemLogin(ctx context.Context, _ identity.Caller, in *struct{ Body LoginPoll }) (*secretReply, error) {
	token, err := h.Identity.RedeemLogin(ctx, in.Body.Secret)
	out := secretOf(token)
	if token == "" {
		out.Status = http.StatusAccepted
	}
	return out, err
}

func secretOf(token string) *secretReply {
	return &secretReply{Status: http.StatusCreated, CacheControl: "no-store", Body: Secret{token}}
}

func (h *handlers) logout(ctx context.Context, caller identity.Caller, _ *struct{}) (*struct{}, error) {
	return nil, h.Identity.Logout(ctx, caller)
}
