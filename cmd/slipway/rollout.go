package main

import (
	"context"

	"github.com/spf13/cobra"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cli"
)

func rolloutCommand() *cobra.Command {
	list := &cobra.Command{Use: "list", Short: "List the newest rollouts", Args: cobra.NoArgs}
	get := &cobra.Command{Use: "get ID", Short: "Show a rollout with its differences and digest", Args: oneArgument}
	wait := rolloutWaitFlags(get)
	printAll := func(ctx context.Context, s *cli.Session, _ string) error { return s.Rollouts(ctx) }
	printOne := func(ctx context.Context, s *cli.Session, id string) error { return s.Rollout(ctx, id, *wait) }
	commands := []*cobra.Command{
		startRolloutCommand(),
		setTask(list, signedIn(printAll), cli.JSON, cli.YAML, cli.Name),
		setTask(get, signedIn(printOne), cli.JSON, cli.YAML),
	}
	for _, verb := range apitypes.RolloutVerbs {
		commands = append(commands, decideRolloutCommand(verb))
	}
	return group("rollout", "Change many clusters in waves, under one approval", commands...)
}

func rolloutWaitFlags(command *cobra.Command) *cli.WaitFlags {
	wait := waitFlags(command)
	command.Flags().Lookup("wait").Usage = "show progress until the rollout has ended, or is paused"
	return wait
}

func startRolloutCommand() *cobra.Command {
	var f cli.RolloutFlags
	command := &cobra.Command{
		Use:     "start",
		Short:   "Ask for a change to all clusters that match",
		Example: "  slipway rollout start --selector ring=a --upgrade v1.34.1 --waves 1,25% --soak 10m --wait",
		Args:    cobra.NoArgs,
	}
	flags := command.Flags()
	flags.StringVarP(&f.Selector, "selector", "l", "", "only clusters that a label selector matches")
	flags.StringSliceVar(&f.Clusters, "cluster", nil, "only these clusters, as `ORG/NAME`")
	flags.StringVar(&f.Filter.Template, "of-template", "", "only clusters of this template")
	flags.StringVar(&f.Filter.Version, "of-version", "", "only clusters of this version")
	flags.BoolVar(&f.Filter.Behind, "behind", false, "only clusters whose template has changed")
	flags.StringArrayVar(&f.Change.Set, "set", nil, "set a value as Helm does, as `path=value`")
	flags.StringArrayVar(&f.LabelEdits, "label", nil, "set a label as `key=value`, or remove one as key-")
	chooseFlag(command, &f.Change.Choices)
	flags.StringVar(&f.Change.Upgrade, "upgrade", "", "upgrade to this `version`, or to the latest")
	flags.StringVar(&f.Change.Template, "template", "", "move to this template")
	flags.BoolVar(&f.Change.RefreshTemplate, "refresh-template", false, "take the catalog's template, in place of each cluster's snapshot")
	flags.StringVar(&f.Change.Reverses, "reverse", "", "take back what the rollout with this `id` has changed")
	flags.StringSliceVar(&f.WaveSizes, "waves", nil, "the `sizes` of the waves, of which the last repeats (default 1,25%)")
	flags.IntVar(&f.MaxFailures, "max-failures", 0, "pause once more clusters than this have failed")
	flags.StringVar(&f.Soak, "soak", "", "how long each cluster has to stay healthy, such as 10m")
	flags.StringVar(&f.Deadline, "deadline", "", "pause if a cluster is not healthy after this long (default 3h)")
	flags.StringVar(&f.Reason, "reason", "", "why, for the approvers")
	flags.StringVar(&f.Digest, "digest", "", "refuse unless the rollout has this digest, as a dry run gave it")
	flags.BoolVar(&f.DryRun, "dry-run", false, "print the rollout, and do not make it")
	wait := rolloutWaitFlags(command)
	setOrgTask(command, func(ctx context.Context, s *cli.Session, _ string) error { return s.StartRollout(ctx, f, *wait) }, cli.JSON, cli.YAML)
	flags.Lookup("org").Usage = "the orgs, with commas between them (default: $SLIPWAY_ORG, or else all of yours)"
	return command
}

var rolloutVerbHelp = map[apitypes.Verb]string{
	apitypes.Approve:        "Approve exactly what you have reviewed",
	apitypes.Reject:         "Reject a pending rollout",
	apitypes.Pause:          "Open no more requests for now",
	apitypes.Resume:         "Go on, and accept the failures so far",
	apitypes.Abort:          "End a rollout, and withdraw what has not been written",
	apitypes.Skip:           "Take a cluster out of a rollout",
	apitypes.Retry:          "Try the clusters again that have failed or were set aside",
	apitypes.OverrideWindow: "Go on outside maintenance windows, and in freezes",
}

func decideRolloutCommand(verb apitypes.Verb) *cobra.Command {
	var decision apitypes.RolloutDecision
	command := &cobra.Command{Use: string(verb) + " ID", Short: rolloutVerbHelp[verb], Args: oneArgument}
	switch flags := command.Flags(); verb {
	case apitypes.Approve:
		flags.StringVar(&decision.Digest, "digest", "", "the digest that you have reviewed, in full")
	case apitypes.Skip:
		requiredFlag(command, &decision.Cluster, "cluster", "the cluster, as `ORG/NAME`")
	case apitypes.Retry:
	default:
		flags.StringVar(&decision.Reason, "reason", "", "why, for the audit log")
	}
	wait := rolloutWaitFlags(command)
	return setTask(command, signedIn(func(ctx context.Context, s *cli.Session, id string) error {
		return s.DecideRollout(ctx, id, verb, decision, *wait)
	}), cli.JSON, cli.YAML)
}
