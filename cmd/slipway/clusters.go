package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cli"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/fleet"
)

func templatesCommand() *cobra.Command {
	command := &cobra.Command{
		Use:               "templates [NAME]",
		Short:             "List what can be ordered, or show one template",
		Example:           "  slipway templates capi-starter -o values > values.yaml   # what a new form opens with",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeArgument((*cli.Session).TemplateNames),
	}
	do := listOrShow((*cli.Session).Templates, (*cli.Session).Template)
	return setOrgTask(command, do, cli.JSON, cli.YAML, cli.Name, cli.Values, cli.Defaults, cli.Schema)
}

// listOrShow is the task of a command that lists things, or shows the one that is named.
func listOrShow(list func(*cli.Session, context.Context) error, show func(*cli.Session, context.Context, string) error) task {
	return func(ctx context.Context, s *cli.Session, name string) error {
		switch {
		case name != "" && slices.Contains([]string{cli.Name, cli.Wide, cli.CSV}, s.Output):
			return cli.UsageError("--output %s is for lists", s.Output)
		case name != "":
			return show(s, ctx, name)
		}
		if err := formatNeeds(s, "an argument"); err != nil {
			return err
		}
		return list(s, ctx)
	}
}

func getCommand() *cobra.Command {
	var filter apitypes.ClusterFilter
	command := &cobra.Command{
		Use:     "get [NAME]",
		Short:   "List the clusters of your orgs, or show one",
		Example: "  slipway get --phase Failed\n  slipway get dev -o values",
		Args: oneOrFiltered("phase", "template", "target", "search", "version",
			"selector", "owner", "support", "behind", "stuck", "sort"),
		ValidArgsFunction: completeCluster,
	}
	flags := command.Flags()
	choiceFlag(command, &filter.Phase, "phase", "list only this `phase` (default: all but Deleted)", cluster.Phases...)
	flags.StringVar(&filter.Template, "template", "", "list only this template")
	flags.StringVar(&filter.Target, "target", "", "list only this target")
	flags.StringVar(&filter.Search, "search", "", "list only what has these `words` in its name, template, version or requester")
	flags.StringVar(&filter.Version, "version", "", "list only this version")
	flags.StringVarP(&filter.Selector, "selector", "l", "", "list only what a label selector matches, such as env=prod")
	flags.StringVar(&filter.Owner, "owner", "", "list only this owner's")
	choiceFlag(command, &filter.Support, "support", "list only those whose version is deprecated, or expired", "deprecated", "expired")
	flags.BoolVar(&filter.Behind, "behind", false, "list only those whose template has changed")
	flags.BoolVar(&filter.Stuck, "stuck", false, "list only those that are stuck")
	flags.StringVar(&filter.Sort, "sort", "", "sort by one of "+strings.Join(fleet.SortKeys(), ", ")+"; a minus in front reverses it")
	completeFlag(command, "template", completeFromPortal((*cli.Session).TemplateNames))
	list := func(s *cli.Session, ctx context.Context) error { return s.Clusters(ctx, filter) }
	return setOrgTask(command, listOrShow(list, (*cli.Session).Cluster), cli.JSON, cli.YAML, cli.Name, cli.Values, cli.Wide, cli.CSV)
}

func transferCommand() *cobra.Command {
	var owner string
	command := clusterCommand("transfer NAME --to MEMBER", "Give a cluster another owner")
	requiredFlag(command, &owner, "to", "the email address or name of a member of the org")
	return setOrgTask(command, func(ctx context.Context, s *cli.Session, name string) error { return s.Transfer(ctx, name, owner) })
}

func watchCommand() *cobra.Command {
	var watch cli.WatchFlags
	command := &cobra.Command{
		Use:               "watch NAME",
		Short:             "Show a cluster's progress until its last request has had its effect",
		Long:              "Watch only reads: Ctrl-C leaves the cluster as it is. It outlasts a restart of the portal.",
		Args:              oneArgument,
		ValidArgsFunction: completeCluster,
	}
	flags := command.Flags()
	flags.DurationVar(&watch.Timeout, "timeout", 0, "stop after this long, such as 20m")
	flags.Int64Var(&watch.After, "after", 0, "resume after the entry with this `id` (default: from the last request on)")
	flags.BoolVar(&watch.Forever, "follow", false, "go on once the cluster has settled")
	flags.BoolVar(&watch.All, "all", false, "also show conditions that are not bad, and warnings that repeat")
	return setOrgTask(command, func(ctx context.Context, s *cli.Session, name string) error { return s.Watch(ctx, name, watch) }, cli.JSON)
}
