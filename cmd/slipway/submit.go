package main

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"slipway.dev/slipway/internal/cli"
	"slipway.dev/slipway/internal/cluster"
)

func createCommand() *cobra.Command {
	command := &cobra.Command{
		Use:               "create NAME --template TEMPLATE",
		Short:             "Ask for a new cluster",
		Long:              "Create never overwrites: it is refused if the name is taken in Slipway, on the hub or in Git.",
		Example:           "  slipway create dev --template capi-starter -f values.yaml --set controlPlane.replicas=3 --wait",
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	order := orderFlags(command)
	cobra.CheckErr(command.MarkFlagRequired("template"))
	return submits(command, order, func(name string) { order.Kind, order.Cluster = cluster.Create, name })
}

func updateCommand() *cobra.Command {
	command := &cobra.Command{
		Use:               "update NAME",
		Short:             "Ask for a change to a cluster",
		Long:              "Files replace the cluster's values. Without one, --set edits today's values in place, and keeps their comments.",
		Example:           "  slipway update dev --set version=v1.34.1 --label env=test",
		ValidArgsFunction: aCluster,
	}
	order := orderFlags(command)
	revisionFlag(command, order)
	refreshFlag(command, order)
	command.Flags().BoolVar(&order.Reapply, "reapply", false, "make a request even if nothing changes, as to undo drift")
	return submits(command, order, func(name string) { order.Kind, order.Cluster = cluster.Update, name })
}

func deleteCommand() *cobra.Command {
	command, order := &cobra.Command{Use: "delete NAME", Short: "Ask for a cluster to be deleted", ValidArgsFunction: aCluster}, &cli.RequestFlags{}
	command.Flags().StringVar(&order.Template, "template", "", "refuse unless the cluster has this template")
	command.Flags().StringVar(&order.Target, "target", "", "refuse unless the cluster is on this target")
	revisionFlag(command, order)
	return submits(command, order, func(name string) { order.Kind, order.Cluster = cluster.Delete, name })
}

func editCommand() *cobra.Command {
	command := &cobra.Command{Use: "edit REQUEST", Short: "Change your pending or failed request, which voids its approvals", ValidArgsFunction: aRequest}
	order := orderFlags(command)
	refreshFlag(command, order)
	command.Flags().StringVar(&order.Cluster, "name", "", "another name for the cluster, if it is a new one")
	return submits(command, order, func(request string) { order.Edits = request })
}

func diffCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "diff NAME",
		Short: "Show what a change would do to a cluster's manifests",
		Long: "Diff takes the flags of update or, for a cluster that does not exist, of create. With none, it shows the cluster's open request.\n" +
			"It exits with 1 if there is a difference, and with more for an error.",
		Example:           "  slipway diff dev -f values.yaml",
		Args:              oneArgument,
		ValidArgsFunction: aCluster,
	}
	order := orderFlags(command)
	refreshFlag(command, order)
	run := callsOrg(command, func(ctx context.Context, s *cli.Session, name string) error {
		var change *cli.RequestFlags
		command.Flags().Visit(func(flag *pflag.Flag) {
			if flag.Name != "org" && flag.Name != "output" {
				change = order
			}
		})
		return s.Diff(ctx, name, change)
	}, cli.Manifests, cli.Values).RunE
	command.RunE = func(command *cobra.Command, args []string) error { return cli.AsDiff(run(command, args)) }
	return command
}

func orderFlags(command *cobra.Command) *cli.RequestFlags {
	order, flags := &cli.RequestFlags{}, command.Flags()
	flags.StringVar(&order.Template, "template", "", "the template, as slipway templates lists it")
	flags.StringVar(&order.Target, "target", "", "where a new cluster's manifests go (default: the org's first)")
	flags.StringVar(&order.Credential, "credential", "", "one of the org's credentials (default: its only one)")
	flags.StringVar(&order.Lifetime, "lifetime", "", "how long the cluster lives, such as 7d, or never")
	flags.StringArrayVar(&order.LabelEdits, "label", nil, "set a label as `key=value`, or remove one as key-")
	flags.BoolVar(&order.ResetLabels, "reset-labels", false, "keep only the labels that --label sets")
	flags.Func("options", "all of the driver's options, as `YAML` text", func(text string) error {
		order.OptionsYAML = &text
		return nil
	})
	inputFlags(command, &order.Files, &order.Set, &order.SetOptions)
	completeFlag(command, "template", asking((*cli.Session).TemplateNames))
	return order
}

// inputFlags adds the flags that render shares.
func inputFlags(command *cobra.Command, files, sets, options *[]string) {
	flags := command.Flags()
	flags.StringArrayVarP(files, "file", "f", nil, "a `file` of values or manifests, or - for standard input; later ones win")
	flags.StringArrayVar(sets, "set", nil, "set a value as Helm does, as `path=value`")
	flags.StringArrayVar(options, "option", nil, "set one of the driver's options, as `path=value`")
}

func refreshFlag(command *cobra.Command, order *cli.RequestFlags) {
	command.Flags().BoolVar(&order.RefreshTemplate, "refresh-template", false, "take the catalog's template, in place of the cluster's snapshot")
}

func revisionFlag(command *cobra.Command, order *cli.RequestFlags) {
	command.Flags().Func("base-revision", "the `revision` that the change starts from (default: the current one)", func(text string) error {
		revision, err := strconv.Atoi(text)
		order.BaseRevision = &revision
		return err
	})
}

// submits finishes a command that makes a request. Aim puts the command's argument in the order.
func submits(command *cobra.Command, order *cli.RequestFlags, aim func(argument string)) *cobra.Command {
	command.Args = oneArgument
	flags, wait := command.Flags(), waitFlags(command)
	flags.StringVar(&order.Reason, "reason", "", "why, for the approvers")
	flags.StringVar(&order.Digest, "digest", "", "refuse unless the request has this digest, as a dry run gave it")
	dryRun := flags.Bool("dry-run", false, "check and print the request, and do not make it")
	return callsOrg(command, func(ctx context.Context, s *cli.Session, argument string) error {
		aim(argument)
		if *dryRun {
			return s.DryRun(ctx, *order)
		}
		if err := needs(s, "--dry-run"); err != nil {
			return err
		}
		return s.Submit(ctx, *order, *wait)
	}, cli.JSON, cli.YAML, cli.Manifests, cli.Values, cli.Command)
}
