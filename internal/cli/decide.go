package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"os"
	"strings"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
)

// Decide takes a step on a request. An approval is of the digest that is given, or that the user is shown and agrees to.
func (s *Session) Decide(ctx context.Context, idOrName string, step apitypes.Verb, decision apitypes.Decision, wait Wait) error {
	seen, err := s.request(ctx, idOrName)
	if err != nil {
		return err
	}
	// A request that is not pending gets the portal's own refusal.
	if step == apitypes.Approve && decision.Digest == "" && seen.State == cluster.Pending {
		if err := s.confirm(ctx, seen); err != nil {
			return err
		}
		decision.Digest = seen.Digest
	}
	r, err := s.Client.Decide(ctx, s.Org, seen.ID, step, decision)
	if err != nil {
		return err
	}
	return s.conclude(ctx, r, wait)
}

func (s *Session) confirm(ctx context.Context, r apitypes.RequestDetail) error {
	terminal, _ := s.In.(*os.File)
	if screen, _ := s.Err.w.(*os.File); !isTerminal(terminal) || !isTerminal(screen) {
		return Misuse("without a terminal to ask on, approve needs --digest: review the request with slipway requests %s --org %s", r.ID, r.Org)
	}
	s.review(s.Err, r)
	s.Err.write("\nApprove exactly this? [y/N] ")
	answer, err := interruptibly(ctx, func() (string, error) { return bufio.NewReader(terminal).ReadString('\n') })
	answer = strings.ToLower(strings.TrimSpace(answer))
	if err != nil || answer != "y" && answer != "yes" {
		return cmp.Or(ctx.Err(), errors.New("nothing was approved"))
	}
	return nil
}
