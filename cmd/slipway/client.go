package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"slipway.dev/slipway/internal/cli"
	"slipway.dev/slipway/internal/client"
)

// The groups of the help text.
const (
	clustersGroup = "clusters"
	requestsGroup = "requests"
	accountGroup  = "account"
)

func addClientCommands(root *cobra.Command) {
	root.AddGroup(
		&cobra.Group{ID: clustersGroup, Title: "Clusters:"},
		&cobra.Group{ID: requestsGroup, Title: "Requests:"},
		&cobra.Group{ID: accountGroup, Title: "Account:"},
	)
	for group, commands := range map[string][]*cobra.Command{
		clustersGroup: {
			templatesCommand(), createCommand(), applyCommand(), updateCommand(), deleteCommand(),
			actionCommand(), adoptCommand(), recoverCommand(), driftCommand(), accessCommand(), credentialCommand(),
			getCommand(), diffCommand(), watchCommand(), kubeconfigCommand(), transferCommand(), rolloutCommand(),
		},
		requestsGroup: {
			requestsCommand(), approveCommand(), rejectCommand(), editCommand(), withdrawCommand(), retryCommand(), overrideWindowCommand(),
			commentCommand(),
		},
		accountGroup: {loginCommand(), logoutCommand(), whoamiCommand()},
	} {
		for _, command := range commands {
			command.GroupID = group
			root.AddCommand(command)
		}
	}
}

// task is what a command does. Its argument is "" if the command line has none.
type task func(ctx context.Context, s *cli.Session, argument string) error

func sessionOf(command *cobra.Command) *cli.Session {
	// A command that lacks one of these flags gets "".
	org, _ := command.Flags().GetString("org")
	output, _ := command.Flags().GetString("output")
	return &cli.Session{
		In: command.InOrStdin(), Out: cli.NewScreen(command.OutOrStdout()), Err: cli.NewScreen(command.ErrOrStderr()),
		Org: cmp.Or(org, os.Getenv("SLIPWAY_ORG")), Output: output,
	}
}

// setTask makes a task the command's RunE, and adds --output if there are formats to choose from.
func setTask(command *cobra.Command, do task, formats ...string) *cobra.Command {
	if len(formats) > 0 {
		command.Flags().StringP("output", "o", "", "the `format`: "+strings.Join(formats, ", "))
		completeFlag(command, "output", oneOf(formats...))
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		s := sessionOf(command)
		if s.Output != "" && !slices.Contains(formats, s.Output) {
			return cli.UsageError("--output is one of %s, and not %q", strings.Join(formats, ", "), s.Output)
		}
		// An unset shell variable must not turn one cluster into the list of all.
		if slices.Contains(args, "") {
			return cli.UsageError("the argument is empty")
		}
		err := do(untilSignal(command), s, strings.Join(args, ""))
		return cmp.Or(s.WriteError(), err)
	}
	return command
}

func signedIn(do task) task {
	return func(ctx context.Context, s *cli.Session, argument string) (err error) {
		s.Client, err = client.FromEnvironment()
		if err != nil {
			return err
		}
		return do(ctx, s, argument)
	}
}

// setOrgTask is setTask for a command that calls the portal about an org. It adds --org, and loads the user's token.
func setOrgTask(command *cobra.Command, do task, formats ...string) *cobra.Command {
	command.Flags().String("org", "", "the org (default: $SLIPWAY_ORG, or else your only one)")
	completeFlag(command, "org", completeFromPortal((*cli.Session).OrgNames))
	return setTask(command, signedIn(do), formats...)
}

// formatNeeds returns a usage error if the chosen --output format only works together with what, which is a flag or an argument.
func formatNeeds(s *cli.Session, what string) error {
	if slices.Contains([]string{"", cli.JSON, cli.YAML, cli.Name, cli.Wide, cli.CSV}, s.Output) {
		return nil
	}
	return cli.UsageError("--output %s needs %s", s.Output, what)
}

// choiceFlag adds a flag that takes one of some words, in any case.
func choiceFlag[T ~string](command *cobra.Command, value *T, name, usage string, choices ...T) {
	command.Flags().Func(name, usage, func(text string) error {
		at := slices.IndexFunc(choices, func(choice T) bool { return strings.EqualFold(string(choice), text) })
		if at < 0 {
			return fmt.Errorf("it is one of %v", choices)
		}
		*value = choices[at]
		return nil
	})
	completeFlag(command, name, oneOf(choices...))
}

func waitFlags(command *cobra.Command) *cli.WaitFlags {
	var wait cli.WaitFlags
	command.Flags().BoolVar(&wait.On, "wait", false, "show progress until the cluster is ready, or gone")
	command.Flags().DurationVar(&wait.Timeout, "timeout", 0, "stop waiting after this long, such as 20m; implies --wait")
	command.PreRun = func(*cobra.Command, []string) { wait.On = wait.On || wait.Timeout > 0 }
	return &wait
}

// oneArgument requires exactly one argument. Its error shows the usage, whereas cobra's only gives a count.
func oneArgument(command *cobra.Command, args []string) error {
	if len(args) != 1 {
		return cli.UsageError("usage: %s %s", command.Parent().CommandPath(), command.Use)
	}
	return nil
}

// oneOrFiltered allows one argument or the filter flags, but not both: filters would be ignored, and mislead a script.
func oneOrFiltered(filters ...string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if at := slices.IndexFunc(filters, command.Flags().Changed); at >= 0 && len(args) > 0 {
			return cli.UsageError("--%s is for lists", filters[at])
		}
		return cobra.MaximumNArgs(1)(command, args)
	}
}
