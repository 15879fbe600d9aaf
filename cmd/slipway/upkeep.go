package main

import (
	"context"

	"github.com/spf13/cobra"

	"slipway.dev/slipway/internal/cli"
	"slipway.dev/slipway/internal/client"
)

// derivedFlags adds the flags of a command whose request the portal works out. It returns what submits that to a route.
func derivedFlags(command *cobra.Command, d *client.Derived) func(ctx context.Context, s *cli.Session, route ...string) error {
	command.Flags().StringVar(&d.Digest, "digest", "", "refuse unless the request has this digest, as a dry run gave it")
	dryRun := command.Flags().Bool("dry-run", false, "check and print the request, and do not make it")
	wait := waitFlags(command)
	return func(ctx context.Context, s *cli.Session, route ...string) error {
		d.Route = route
		return s.SubmitDerived(ctx, *d, *dryRun, *wait)
	}
}

func actionCommand() *cobra.Command {
	var d client.Derived
	command := clusterCommand("action NAME [ACTION]", "List a cluster's quick actions, or take one")
	command.Args = cobra.RangeArgs(1, 2)
	command.Example = "  slipway action dev\n  slipway action dev scale --answer workers.nodes=5 --wait"
	command.Flags().StringToStringVar(&d.Answers, "answer", nil, "answer one of the action's questions, as `question=answer`")
	command.Flags().StringVar(&d.Reason, "reason", "", "why, for the approvers")
	submit := derivedFlags(command, &d)
	return setOrgTask(command, func(ctx context.Context, s *cli.Session, _ string) error {
		args := command.Flags().Args()
		if len(args) == 1 {
			return s.Actions(ctx, args[0])
		}
		return submit(ctx, s, "clusters", args[0], "actions", args[1])
	}, cli.JSON, cli.YAML)
}

func adoptCommand() *cobra.Command {
	var d client.Derived
	command := clusterCommand("adopt NAME", "Take over a cluster that is on a hub or in Git")
	flags := command.Flags()
	flags.StringVar(&d.Path, "path", "", "adopt it from this folder or file of the Git repository")
	flags.StringVar(&d.Target, "target", "", "with --path: the Git target (default: the org's first)")
	flags.StringVar(&d.Template, "template", "", "the template (default: the one that fits best)")
	flags.StringToStringVar(&d.Choices, "choose", nil, "an option of the template, as choice=option (default: the one that fits)")
	flags.StringVar(&d.Credential, "credential", "", "one of the org's credentials")
	flags.StringVar(&d.Reason, "reason", "", "why, for the approvers")
	submit := derivedFlags(command, &d)
	return setOrgTask(command, func(ctx context.Context, s *cli.Session, name string) error {
		if d.Path != "" {
			d.Cluster = name
			return submit(ctx, s, "adopt")
		}
		if d.Target != "" {
			return cli.UsageError("--target needs --path")
		}
		return submit(ctx, s, "clusters", name, "adopt")
	}, cli.JSON, cli.YAML)
}

func recoverCommand() *cobra.Command {
	command := &cobra.Command{Use: "recover", Short: "Take back Slipway's own clusters after its database was lost", Args: cobra.NoArgs}
	return setOrgTask(command, func(ctx context.Context, s *cli.Session, _ string) error { return s.Recover(ctx) })
}

func driftCommand() *cobra.Command {
	var way string
	command := clusterCommand("drift NAME", "Show what was changed on a cluster's hub or in Git, or resolve that")
	command.Long = "Without --resolve, drift exits with 1 if there is a difference, and with more for an error."
	choiceFlag(command, &way, "resolve", "ask to restore, accept, accept-edits (those in Git) or catch-up",
		"restore", "accept", "accept-edits", "catch-up")
	submit := derivedFlags(command, &client.Derived{})
	return setOrgTask(command, func(ctx context.Context, s *cli.Session, name string) error {
		switch way {
		case "":
			return cli.AsDiff(s.Drift(ctx, name))
		case "accept-edits":
			return submit(ctx, s, "clusters", name, "hand-edits", "accept")
		}
		return submit(ctx, s, "clusters", name, "drift", way)
	}, cli.JSON, cli.YAML)
}

func commentCommand() *cobra.Command {
	var text string
	command := &cobra.Command{
		Use: "comment REQUEST --message TEXT", Short: "Comment on a request", Long: requestHelp,
		Args: oneArgument, ValidArgsFunction: completeRequest,
	}
	requiredFlag(command, &text, "message", "the comment")
	return setOrgTask(command, func(ctx context.Context, s *cli.Session, request string) error { return s.Comment(ctx, request, text) })
}
