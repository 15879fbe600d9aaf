package api

import (
	"context"
	"net/http"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/identity"
)

func (h *handlers) beginLogin(
	ctx context.Context, _ identity.Caller, in *struct{ Body apitypes.LoginRequest },
) (*reply[apitypes.Login], error) {
	secret, code, err := h.Identity.BeginLogin(ctx, in.Body.Machine)
	return &reply[apitypes.Login]{apitypes.Login{Code: code, LoginPoll: apitypes.LoginPoll{Secret: secret}}}, err
}

func (h *handlers) redeemLogin(ctx context.Context, _ identity.Caller, in *struct{ Body apitypes.LoginPoll }) (*secretReply, error) {
	token, err := h.Identity.RedeemLogin(ctx, in.Body.Secret)
	out := secretOf(token)
	if token == "" {
		out.Status = http.StatusAccepted
	}
	return out, err
}

func secretOf(token string) *secretReply {
	return &secretReply{Status: http.StatusCreated, CacheControl: "no-store", Body: apitypes.Secret{Token: token}}
}

func (h *handlers) logout(ctx context.Context, caller identity.Caller, _ *struct{}) (*struct{}, error) {
	return nil, h.Identity.Logout(ctx, caller)
}
