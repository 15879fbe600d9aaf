package main

import (
	"context"

	"github.com/spf13/cobra"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cli"
	"slipway.dev/slipway/internal/workload"
)

// clusterCommand returns a command whose one argument is a cluster's name.
func clusterCommand(use, short string) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: oneArgument, ValidArgsFunction: completeCluster}
}

func requiredFlag(command *cobra.Command, value *string, name, usage string) {
	command.Flags().StringVar(value, name, "", usage)
	cobra.CheckErr(command.MarkFlagRequired(name))
}

func kubeconfigCommand() *cobra.Command {
	var f cli.KubeconfigFlags
	command := clusterCommand("kubeconfig NAME", "Print a kubeconfig for a cluster")
	command.Long = "Where the org gives personal access, the file holds no secret, and runs slipway for each token.\n" +
		"Otherwise it is the admin's."
	command.Example = "  slipway kubeconfig dev --merge\n  (umask 077; slipway kubeconfig dev --admin > dev.kubeconfig)"
	command.Flags().StringVar(&f.Endpoint, "entrance", "", "which one, if the cluster has several, as a pool does")
	command.Flags().BoolVar(&f.Merge, "merge", false, "add it to your own kubeconfig, and make it the current context")
	command.Flags().BoolVar(&f.Admin, "admin", false, "print the cluster's admin kubeconfig")
	command.MarkFlagsMutuallyExclusive("merge", "admin")
	return setOrgTask(command, func(ctx context.Context, s *cli.Session, name string) error { return s.Kubeconfig(ctx, name, f) })
}

func credentialCommand() *cobra.Command {
	var target workload.Target
	command := &cobra.Command{Use: "credential NAME", Short: "Print a token for kubectl", Args: oneArgument, Hidden: true}
	requiredFlag(command, &target.Portal, "url", "the portal")
	requiredFlag(command, &target.Org, "org", "the org")
	requiredFlag(command, &target.ID, "id", "the cluster's id")
	command.Flags().StringVar(&target.Endpoint, "entrance", "", "which one, if the cluster has several")
	return setTask(command, func(ctx context.Context, s *cli.Session, name string) error {
		target.Name = name
		return s.Credential(ctx, target)
	})
}

func accessCommand() *cobra.Command {
	list := clusterCommand("list NAME", "Show what you have on a cluster, and who has access now")
	var order apitypes.AccessOrder
	ask := clusterCommand("request NAME --role ROLE --for DURATION --reason TEXT", "Ask for more access, for a time")
	requiredFlag(ask, &order.ClusterRole, "role", "the ClusterRole")
	requiredFlag(ask, &order.Duration, "for", "how long, such as 2h")
	requiredFlag(ask, &order.Reason, "reason", "why, for the approvers")
	show := func(ctx context.Context, s *cli.Session, name string) error { return s.Access(ctx, name) }
	request := func(ctx context.Context, s *cli.Session, name string) error { return s.RequestAccess(ctx, name, order) }
	return group("access", "See, request and revoke access to a cluster",
		setOrgTask(list, show, cli.JSON, cli.YAML),
		setOrgTask(ask, request, cli.JSON, cli.YAML),
		changeAccessCommand("approve", "Approve a request for access", "request", "the request's id"),
		changeAccessCommand("end", "Reject, withdraw or end early a request for access", "request", "the request's id"),
		changeAccessCommand("revoke", "Keep someone out of a cluster", "user", "their email address, name or id"),
		changeAccessCommand("restore", "Let someone in again", "user", "their email address, name or id"),
	)
}

func changeAccessCommand(verb, short, flag, usage string) *cobra.Command {
	var subject string
	command := clusterCommand(verb+" NAME", short)
	requiredFlag(command, &subject, flag, usage)
	change := func(ctx context.Context, s *cli.Session, name string) error {
		return s.ChangeAccess(ctx, name, verb, subject)
	}
	return setOrgTask(command, change, cli.JSON, cli.YAML)
}
