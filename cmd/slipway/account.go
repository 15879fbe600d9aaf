package main

import (
	"context"

	"github.com/spf13/cobra"

	"slipway.dev/slipway/internal/cli"
)

func loginCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "login [URL]",
		Short: "Sign in through a browser",
		Long: "Login shows a code to type into the portal, in a browser on any machine, and stores a token.\n" +
			"Scripts set SLIPWAY_URL and SLIPWAY_TOKEN instead.",
		Example:           "  slipway login https://slipway.example.com",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	noBrowser := command.Flags().Bool("no-browser", false, "only print the page's address")
	return setTask(command, func(ctx context.Context, s *cli.Session, address string) error {
		return s.Login(ctx, address, !*noBrowser)
	})
}

func logoutCommand() *cobra.Command {
	command := &cobra.Command{
		Use:               "logout [URL]",
		Short:             "Revoke the stored token",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	return setTask(command, func(ctx context.Context, s *cli.Session, address string) error { return s.Logout(ctx, address) })
}

func whoamiCommand() *cobra.Command {
	command := &cobra.Command{Use: "whoami", Short: "Show the portal, the user and their roles", Args: cobra.NoArgs}
	return setTask(command, signedIn(func(ctx context.Context, s *cli.Session, _ string) error { return s.WhoAmI(ctx) }), cli.JSON, cli.YAML)
}
