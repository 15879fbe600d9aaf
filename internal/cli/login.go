package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/cli/browser"

	"slipway.dev/slipway/internal/client"
)

// Login gets a token through the user's browser, which may be on another machine, and stores it.
func (s *Session) Login(ctx context.Context, address string, openBrowser bool) error {
	stored, err := client.LoadCredentials()
	if err != nil {
		return err
	}
	address, err = stored.Portal(address)
	if err != nil {
		return UsageError("name the portal, as in: slipway login https://slipway.example.com")
	}
	machine, err := os.Hostname()
	if err != nil {
		return fmt.Errorf("reading this machine's name: %w", err)
	}
	token, err := client.New(address, "").Login(ctx, fmt.Sprintf("%.80s", machine), func(code, page string) {
		s.Err.Linef("Open %s and type the code %s", page, code)
		if terminal, _ := s.In.(*os.File); openBrowser && isTerminal(terminal) && os.Getenv("SSH_CONNECTION") == "" {
			browser.Stdout, browser.Stderr = io.Discard, io.Discard
			// Opening can block until the browser closes. If it fails, the user still has the printed URL.
			go browser.OpenURL(page) //nolint:errcheck
		}
	})
	if err != nil {
		return err
	}
	// Read the file again: another slipway login may have changed it during the wait.
	stored, err = client.LoadCredentials()
	if err != nil {
		return err
	}
	former := stored.Tokens[address]
	stored.Current = address
	stored.Tokens[address] = token
	if err := stored.Save(); err != nil {
		return err
	}
	me, err := client.New(address, token).Me(ctx)
	if err != nil {
		return err
	}
	s.Out.Linef("Signed in to %s as %s.", address, me.Name)
	if os.Getenv(client.TokenVariable) != "" {
		s.Err.Linef("%s is set, and is used in place of this login.", client.TokenVariable)
	}
	if former == "" {
		return nil
	}
	return client.New(address, former).Logout(ctx)
}

// Logout revokes a stored token, and forgets it even if the portal cannot be reached.
func (s *Session) Logout(ctx context.Context, address string) error {
	stored, err := client.LoadCredentials()
	if err != nil {
		return err
	}
	address, err = stored.Portal(address)
	if err != nil {
		return err
	}
	token := stored.Tokens[address]
	if token == "" {
		s.Out.Linef("No login to %s is stored.", address)
		return nil
	}
	delete(stored.Tokens, address)
	if err := stored.Save(); err != nil {
		return err
	}
	if err := client.New(address, token).Logout(ctx); err != nil {
		return fmt.Errorf("the token is forgotten here, but not revoked: do that at %s/account: %w", address, err)
	}
	s.Out.Linef("Signed out of %s.", address)
	return nil
}

// WhoAmI prints the portal's URL, the user and their role in each org.
func (s *Session) WhoAmI(ctx context.Context) error {
	me, err := s.Client.Me(ctx)
	if err != nil {
		return err
	}
	if printEncoded(s.Out, s.Output, me) {
		return nil
	}
	var about facts
	about.add("Portal", plain(s.Client.URL))
	about.add("Name", plain(me.Name))
	about.add("Email", plain(me.Email))
	about.add("Groups", plain(strings.Join(me.Groups, ", ")))
	for _, org := range me.Orgs {
		about.add("Org "+org.Name, plain(org.Role))
	}
	s.Out.columns(about...)
	return nil
}
