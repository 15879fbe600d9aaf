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
	// LoginTime is how long a terminal's code can be confirmed and redeemed.
	LoginTime = 10 * time.Minute
	// LoginDays is how long the terminal's token lasts.
	LoginDays = 30
)

// BeginLogin returns the secret that a terminal redeems, and the code that its user must first type into a page.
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

// asPrinted undoes how a code gets typed. Codes are base 32, which has no 0, 1 or 8.
var asPrinted = strings.NewReplacer("-", "", "0", "O", "1", "I", "8", "B")

// ConfirmLogin lets the terminal that shows a code act as the caller, and returns what it calls its machine.
func (s *Service) ConfirmLogin(ctx context.Context, caller Caller, code string) (machine string, err error) {
	if caller.kind != store.Session {
		return "", errTokenBegetsToken
	}
	code = asPrinted.Replace(strings.ToUpper(strings.Join(strings.Fields(code), "")))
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

// RedeemLogin trades a terminal's secret for an API token, once. While the code is not confirmed, it returns none.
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
