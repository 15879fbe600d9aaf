// Package cli implements the slipway commands that call a portal, and prints their output.
package cli

import (
	"context"
	"errors"
	"io"
	"strings"

	"slipway.dev/slipway/internal/client"
)

// Session holds what one run of a command needs: the API client, the standard streams and the common flags.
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

// WriteError returns the first error from writing to standard output, if there was one.
func (s *Session) WriteError() error { return s.Out.err }

// resolveOrg sets Org to the user's only org, if they named none.
func (s *Session) resolveOrg(ctx context.Context) error {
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
		return UsageError("name the org with --org or SLIPWAY_ORG: %s", strings.Join(orgs, ", "))
	}
	s.Org = orgs[0]
	return nil
}
