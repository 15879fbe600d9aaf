package identity

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/store"
)

const (
	// LoginTime is how long the confirmation code of `slipway login` stays valid.
	LoginTime = 10 * time.Minute
	// LoginDays is how many days a token from `slipway login` lasts.
	LoginDays = 30
)

// BeginLogin starts a `slipway login`. It returns the secret that the command later exchanges for a token, and the code that the user
// must first enter in a browser.
func (s *Service) BeginLogin(ctx context.Context, machine string) (secret, code string, err error) {
	machine, problem := cluster.CleanText(machine, 80)
	if problem != "" {
		return "", "", cluster.Refuse(cluster.Invalid, "The machine's name %s.", problem)
	}
	secret, code = rand.Text(), rand.Text()[:8]
	return secret, code[:4] + "-" + code[4:], s.Store.Write(ctx, func(tx *store.Tx) error {
		return tx.BeginLogin(ctx, secret, code, machine, LoginTime)
	})
}

// codeNormalizer removes dashes and corrects look-alike digits in a typed code. Codes are base 32, which has no 0, 1 or 8.
var codeNormalizer = strings.NewReplacer("-", "", "0", "O", "1", "I", "8", "B")

// ConfirmLogin lets the `slipway login` that shows a code sign in as the caller, and returns the machine name that it gave.
func (s *Service) ConfirmLogin(ctx context.Context, caller Caller, code string) (machine string, err error) {
	if caller.kind != store.Session {
		return "", errTokenFromToken
	}
	code = codeNormalizer.Replace(strings.ToUpper(strings.Join(strings.Fields(code), "")))
	err = s.Store.Write(ctx, func(tx *store.Tx) error {
		login, err := tx.ConfirmLogin(ctx, code, caller.ID)
		machine = login.Machine
		return err
	})
	if cluster.CodeOf(err) == cluster.NotFound {
		return "", cluster.Refuse(cluster.Invalid, "No terminal is waiting with that code. Check it, or run slipway login again.")
	}
	return machine, err
}

// RedeemLogin exchanges the secret of a `slipway login` for an API token, once. It returns "" while the code has not been confirmed.
func (s *Service) RedeemLogin(ctx context.Context, secret string) (token string, err error) {
	login, err := s.Store.Login(ctx, secret)
	if err == nil && login.UserID != "" {
		err = s.Store.Write(ctx, func(tx *store.Tx) error {
			user, err := tx.TakeLogin(ctx, secret)
			if err == nil {
				token, err = grantToken(ctx, tx, user.Person, store.Token, "slipway login on "+login.Machine, LoginDays*24*time.Hour)
			}
			return err
		})
	}
	if cluster.CodeOf(err) == cluster.NotFound {
		return "", cluster.Refuse(cluster.NotFound, "This login has lapsed, or has been used. Start again.")
	}
	return token, err
}

// Logout revokes the API token that the caller came with.
func (s *Service) Logout(ctx context.Context, caller Caller) error {
	id, err := s.Store.TokenID(ctx, *caller.secret)
	if err != nil {
		return err
	}
	return s.RevokeToken(ctx, caller, id)
}
