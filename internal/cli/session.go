// Package cli is what the commands that call a portal do and print.
package cli

import (
	"context"
	"errors"
	"io"
	"strings"

	"slipway.dev/slipway/internal/client"
)

// Session is one run of a command.
type Session struct {
	Client *client.Client
	In     io.Reader
	// Out gets the result, and Err progress and problems.
	Out, Err *Screen
	// Org is empty if the user named none.
	Org string
	// Output is the format asked for, or "" for the one for people.
	Output string
}

// Flushed returns the error that kept the result from being written, if any did.
func (s *Session) Flushed() error { return s.Out.err }

// settleOrg takes the user's only org, if they named none.
func (s *Session) settleOrg(ctx context.Context) error {
	if s.Org != "" {
		return nil
	}
	orgs, err := s.OrgNames(ctx)
	switch {
	case err != nil:
		return err
	case len(orgs) == 0:
		return exit{Denied, errors.New("you are in no org: slipway whoami shows your groups")}
	case len(orgs) > 1:
		return Misuse("name the org with --org or SLIPWAY_ORG: %s", strings.Join(orgs, ", "))
	}
	s.Org = orgs[0]
	return nil
}
