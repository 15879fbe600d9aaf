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

// Decide approves, rejects, sends back, withdraws or retries a request.
// An approval without a digest shows the request and asks the user first.
func (s *Session) Decide(ctx context.Context, idOrName string, verb apitypes.Verb, decision apitypes.Decision, wait WaitFlags) error {
	seen, err := s.request(ctx, idOrName)
	if err != nil {
		return err
	}
	// Ask only about a pending request. For any other, the portal explains why it cannot be approved.
	if verb == apitypes.Approve && decision.Digest == "" && seen.State == cluster.Pending {
		review := "slipway requests " + seen.ID + " --org " + seen.Org
		if err := s.confirm(ctx, review, func() { s.printRequestDetail(s.Err, seen) }); err != nil {
			return err
		}
		decision.Digest = seen.Digest
	}
	r, err := s.Client.Decide(ctx, s.Org, seen.ID, verb, decision)
	if err != nil {
		return err
	}
	return s.printAndWait(ctx, r, wait)
}

// confirm shows what is to be approved, and asks. review is the command that shows the same.
func (s *Session) confirm(ctx context.Context, review string, show func()) error {
	terminal, _ := s.In.(*os.File)
	if screen, _ := s.Err.w.(*os.File); !isTerminal(terminal) || !isTerminal(screen) {
		return UsageError("without a terminal to ask on, approve needs --digest: review it with %s", review)
	}
	show()
	s.Err.write("\nApprove exactly this? [y/N] ")
	answer, err := interruptibly(ctx, func() (string, error) { return bufio.NewReader(terminal).ReadString('\n') })
	declined := cmp.Or(ctx.Err(), errors.New("nothing was approved"))
	if err != nil {
		return declined
	}
	answer = strings.ToLower(strings.TrimSpace(answer))
	if answer != "y" && answer != "yes" {
		return declined
	}
	return nil
}
