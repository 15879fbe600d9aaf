package main

import (
	"context"

	"github.com/spf13/cobra"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cli"
	"slipway.dev/slipway/internal/cluster"
)

const requestHelp = "REQUEST is a request's id or, for a cluster's last request, the cluster's name."

func requestsCommand() *cobra.Command {
	var filter apitypes.RequestFilter
	command := &cobra.Command{
		Use:               "requests [REQUEST]",
		Short:             "List requests, or show one with its diff and digest",
		Long:              requestHelp,
		Example:           "  slipway requests --inbox",
		Args:              oneOrFiltered("inbox", "mine", "state", "limit"),
		ValidArgsFunction: completeRequest,
	}
	flags := command.Flags()
	flags.BoolVar(&filter.Inbox, "inbox", false, "list only those that wait for your approval")
	flags.BoolVar(&filter.Mine, "mine", false, "list only your own")
	flags.IntVar(&filter.Limit, "limit", 50, "list this many of the newest, or all for 0")
	choiceFlag(command, &filter.State, "state", "list only this `state`",
		cluster.Pending, cluster.Approved, cluster.AwaitingMerge, cluster.Delivered, cluster.DeliveryFailed, cluster.Rejected, cluster.Withdrawn)
	list := func(s *cli.Session, ctx context.Context) error { return s.Requests(ctx, filter) }
	return setOrgTask(command, listOrShow(list, (*cli.Session).Request), cli.JSON, cli.YAML, cli.Name, cli.Manifests, cli.Values)
}

func approveCommand() *cobra.Command {
	var decision apitypes.Decision
	command := &cobra.Command{
		Use:   "approve REQUEST",
		Short: "Approve exactly what you have reviewed",
		Long:  "Approve shows the request and asks. Where there is no terminal, it needs the digest that was reviewed.\n" + requestHelp,
	}
	command.Flags().StringVar(&decision.Digest, "digest", "", "the digest that you have reviewed, in full")
	wait := waitFlags(command)
	return setDecisionTask(command, func(ctx context.Context, s *cli.Session, request string) error {
		return s.Decide(ctx, request, apitypes.Approve, decision, *wait)
	})
}

func rejectCommand() *cobra.Command {
	var decision apitypes.Decision
	command := &cobra.Command{Use: "reject REQUEST", Short: "Reject a request, or hand it back for changes", Long: requestHelp}
	command.Flags().StringVar(&decision.Reason, "reason", "", "why, for the requester")
	command.Flags().StringVar(&decision.Digest, "digest", "", "refuse unless the request still has this digest")
	handBack := command.Flags().Bool("request-changes", false, "keep the request open for its requester to edit; needs --reason")
	return setDecisionTask(command, func(ctx context.Context, s *cli.Session, request string) error {
		verb := apitypes.Reject
		if *handBack {
			verb = apitypes.RequestChanges
		}
		return s.Decide(ctx, request, verb, decision, cli.WaitFlags{})
	})
}

func withdrawCommand() *cobra.Command {
	command := &cobra.Command{Use: "withdraw REQUEST", Short: "Take back a request that has not been delivered", Long: requestHelp}
	return setDecisionTask(command, func(ctx context.Context, s *cli.Session, request string) error {
		return s.Decide(ctx, request, apitypes.Withdraw, apitypes.Decision{}, cli.WaitFlags{})
	})
}

func retryCommand() *cobra.Command {
	command := &cobra.Command{Use: "retry REQUEST", Short: "Send a failed request's approved manifests again", Long: requestHelp}
	wait := waitFlags(command)
	return setDecisionTask(command, func(ctx context.Context, s *cli.Session, request string) error {
		return s.Decide(ctx, request, apitypes.Retry, apitypes.Decision{}, *wait)
	})
}

func overrideWindowCommand() *cobra.Command {
	var decision apitypes.Decision
	command := &cobra.Command{
		Use: "override-window REQUEST --reason TEXT", Short: "Let an approved request go ahead outside its window", Long: requestHelp,
	}
	command.Flags().StringVar(&decision.Reason, "reason", "", "why, for the audit log")
	wait := waitFlags(command)
	return setDecisionTask(command, func(ctx context.Context, s *cli.Session, request string) error {
		return s.Decide(ctx, request, apitypes.OverrideWindow, decision, *wait)
	})
}

func setDecisionTask(command *cobra.Command, do task) *cobra.Command {
	command.Args, command.ValidArgsFunction = oneArgument, completeRequest
	return setOrgTask(command, do, cli.JSON, cli.YAML)
}
