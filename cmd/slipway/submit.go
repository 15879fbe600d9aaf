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
	input := addRequestFlags(command)
	cobra.CheckErr(command.MarkFlagRequired("template"))
	return setSubmitTask(command, input, func(name string) { input.Kind, input.Cluster = cluster.Create, name })
}

func applyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "apply NAME --template TEMPLATE",
		Short: "Create a cluster, or change it to be like this",
		Long: "Apply is for scripts. It makes no request if nothing differs, joins an open request that asks for the same,\n" +
			"and waits for a cluster of that name that is being deleted.",
		Example:           "  slipway apply pr-42 --template capi-starter -f values.yaml --lifetime 2d --wait",
		ValidArgsFunction: completeCluster,
	}
	input := addRequestFlags(command)
	input.Converge = true
	cobra.CheckErr(command.MarkFlagRequired("template"))
	return setSubmitTask(command, input, func(name string) { input.Cluster = name })
}

func updateCommand() *cobra.Command {
	command := &cobra.Command{
		Use:               "update NAME",
		Short:             "Ask for a change to a cluster",
		Long:              "Files replace the cluster's values. Without one, --set edits today's values in place, and keeps their comments.",
		Example:           "  slipway update dev --set version=v1.34.1 --label env=test",
		ValidArgsFunction: completeCluster,
	}
	input := addRequestFlags(command)
	revisionFlag(command, input)
	refreshFlag(command, input)
	command.Flags().BoolVar(&input.Reapply, "reapply", false, "make a request even if nothing changes, as to undo drift")
	return setSubmitTask(command, input, func(name string) { input.Kind, input.Cluster = cluster.Update, name })
}

func deleteCommand() *cobra.Command {
	command := &cobra.Command{
		Use:               "delete NAME",
		Short:             "Ask for a cluster to be deleted",
		ValidArgsFunction: completeCluster,
	}
	input := &cli.RequestFlags{}
	command.Flags().StringVar(&input.Template, "template", "", "refuse unless the cluster has this template")
	command.Flags().StringVar(&input.Target, "target", "", "refuse unless the cluster is on this target")
	command.Flags().BoolVar(&input.Converge, "ignore-not-found", false, "succeed if the cluster is gone, or is already on its way out")
	revisionFlag(command, input)
	return setSubmitTask(command, input, func(name string) { input.Kind, input.Cluster = cluster.Delete, name })
}

func editCommand() *cobra.Command {
	command := &cobra.Command{
		Use:               "edit REQUEST",
		Short:             "Change your pending or failed request, which voids its approvals",
		ValidArgsFunction: completeRequest,
	}
	input := addRequestFlags(command)
	refreshFlag(command, input)
	command.Flags().StringVar(&input.Cluster, "name", "", "another name for the cluster, if it is a new one")
	return setSubmitTask(command, input, func(request string) { input.Edits = request })
}

func diffCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "diff NAME",
		Short: "Show what a change would do to a cluster's manifests",
		Long: "Diff takes the flags of update or, for a cluster that does not exist, of create. " +
			"With none, it shows the cluster's open request.\n" +
			"It exits with 1 if there is a difference, and with more for an error.",
		Example:           "  slipway diff dev -f values.yaml",
		Args:              oneArgument,
		ValidArgsFunction: completeCluster,
	}
	input := addRequestFlags(command)
	refreshFlag(command, input)
	run := setOrgTask(command, func(ctx context.Context, s *cli.Session, name string) error {
		var change *cli.RequestFlags
		command.Flags().Visit(func(flag *pflag.Flag) {
			if flag.Name != "org" && flag.Name != "output" {
				change = input
			}
		})
		return s.Diff(ctx, name, change)
	}, cli.Manifests, cli.Values).RunE
	command.RunE = func(command *cobra.Command, args []string) error { return cli.AsDiff(run(command, args)) }
	return command
}

func addRequestFlags(command *cobra.Command) *cli.RequestFlags {
	input := &cli.RequestFlags{}
	flags := command.Flags()
	flags.StringVar(&input.Template, "template", "", "the template, as slipway templates lists it")
	flags.StringVar(&input.Target, "target", "", "where a new cluster's manifests go (default: the org's first)")
	flags.StringVar(&input.Credential, "credential", "", "one of the org's credentials (default: its only one)")
	flags.StringVar(&input.Lifetime, "lifetime", "", "how long the cluster lives, such as 7d, or never")
	flags.StringArrayVar(&input.LabelEdits, "label", nil, "set a label as `key=value`, or remove one as key-")
	flags.BoolVar(&input.ResetLabels, "reset-labels", false, "keep only the labels that --label sets")
	flags.BoolVar(&input.AcceptLeftOut, "accept-left-out", false, "go on although the import of manifests leaves settings out")
	flags.Func("options", "all of the driver's options, as `YAML` text", func(text string) error {
		input.OptionsYAML = &text
		return nil
	})
	chooseFlag(command, &input.Choices)
	inputFlags(command, &input.Files, &input.Set, &input.SetOptions)
	completeFlag(command, "template", completeFromPortal((*cli.Session).TemplateNames))
	return input
}

// inputFlags adds --file, --set and --option, which render shares with the commands that make requests.
func inputFlags(command *cobra.Command, files, sets, options *[]string) {
	flags := command.Flags()
	flags.StringArrayVarP(files, "file", "f", nil, "a `file` of values or manifests, or - for standard input; later ones win")
	flags.StringArrayVar(sets, "set", nil, "set a value as Helm does, as `path=value`")
	flags.StringArrayVar(options, "option", nil, "set one of the driver's options, as `path=value`")
}

func chooseFlag(command *cobra.Command, choices *map[string]string) {
	command.Flags().StringToStringVar(choices, "choose", nil, "pick an option of one of the template's choices, as `choice=option`")
}

func refreshFlag(command *cobra.Command, input *cli.RequestFlags) {
	const usage = "take the catalog's template, in place of the cluster's snapshot"
	command.Flags().BoolVar(&input.RefreshTemplate, "refresh-template", false, usage)
}

func revisionFlag(command *cobra.Command, input *cli.RequestFlags) {
	command.Flags().Func("base-revision", "the `revision` that the change starts from (default: the current one)", func(text string) error {
		revision, err := strconv.Atoi(text)
		input.BaseRevision = &revision
		return err
	})
}

// setSubmitTask completes a command that makes a request. setArgument stores the command's argument in input.
func setSubmitTask(command *cobra.Command, input *cli.RequestFlags, setArgument func(argument string)) *cobra.Command {
	command.Args = oneArgument
	flags := command.Flags()
	wait := waitFlags(command)
	flags.StringVar(&input.Reason, "reason", "", "why, for the approvers")
	flags.StringVar(&input.Digest, "digest", "", "refuse unless the request has this digest, as a dry run gave it")
	dryRun := flags.Bool("dry-run", false, "check and print the request, and do not make it")
	return setOrgTask(command, func(ctx context.Context, s *cli.Session, argument string) error {
		setArgument(argument)
		switch err := formatNeeds(s, "--dry-run"); {
		case err != nil && !*dryRun:
			return err
		case input.Converge:
			return s.Converge(ctx, *input, *dryRun, *wait)
		case *dryRun:
			return s.DryRun(ctx, *input)
		}
		return s.Submit(ctx, *input, *wait)
	}, cli.JSON, cli.YAML, cli.Manifests, cli.Values, cli.Command)
}
