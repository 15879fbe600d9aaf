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
	root.AddGroup(&cobra.Group{ID: clustersGroup, Title: "Clusters:"}, &cobra.Group{ID: requestsGroup, Title: "Requests:"}, &cobra.Group{ID: accountGroup, Title: "Account:"})
	for group, commands := range map[string][]*cobra.Command{
		clustersGroup: {templatesCommand(), createCommand(), updateCommand(), deleteCommand(), getCommand(), diffCommand(), watchCommand(), kubeconfigCommand()},
		requestsGroup: {requestsCommand(), approveCommand(), rejectCommand(), editCommand(), withdrawCommand(), retryCommand()},
		accountGroup:  {loginCommand(), logoutCommand(), whoamiCommand()},
	} {
		for _, command := range commands {
			command.GroupID = group
			root.AddCommand(command)
		}
	}
}

// A task is a command's work, given its argument or "".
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

// runs gives a command its task, and the flag for the formats that it has.
func runs(command *cobra.Command, do task, formats ...string) *cobra.Command {
	if len(formats) > 0 {
		command.Flags().StringP("output", "o", "", "the `format`: "+strings.Join(formats, ", "))
		completeFlag(command, "output", oneOf(formats...))
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		s := sessionOf(command)
		if s.Output != "" && !slices.Contains(formats, s.Output) {
			return cli.Misuse("--output is one of %s, and not %q", strings.Join(formats, ", "), s.Output)
		}
		// An unset shell variable must not turn one cluster into the list of all.
		if slices.Contains(args, "") {
			return cli.Misuse("the argument is empty")
		}
		err := do(untilSignal(command), s, strings.Join(args, ""))
		return cmp.Or(s.Flushed(), err)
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

// callsOrg is runs for a command that works in an org.
func callsOrg(command *cobra.Command, do task, formats ...string) *cobra.Command {
	command.Flags().String("org", "", "the org (default: $SLIPWAY_ORG, or else your only one)")
	completeFlag(command, "org", asking((*cli.Session).OrgNames))
	return runs(command, signedIn(do), formats...)
}

// needs refuses a format that only goes with something else on the command line.
func needs(s *cli.Session, what string) error {
	if slices.Contains([]string{"", cli.JSON, cli.YAML, cli.Name}, s.Output) {
		return nil
	}
	return cli.Misuse("--output %s needs %s", s.Output, what)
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

func waitFlags(command *cobra.Command) *cli.Wait {
	var wait cli.Wait
	command.Flags().BoolVar(&wait.On, "wait", false, "show progress until the cluster is ready, or gone")
	command.Flags().DurationVar(&wait.Timeout, "timeout", 0, "stop waiting after this long, such as 20m; implies --wait")
	command.PreRun = func(*cobra.Command, []string) { wait.On = wait.On || wait.Timeout > 0 }
	return &wait
}

// oneArgument says what is missing, where cobra would only count.
func oneArgument(command *cobra.Command, args []string) error {
	if len(args) != 1 {
		return cli.Misuse("usage: slipway %s", command.Use)
	}
	return nil
}

// oneOrFiltered refuses a list's filters beside an argument, which a script could take for a test of that one thing.
func oneOrFiltered(filters ...string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if at := slices.IndexFunc(filters, command.Flags().Changed); at >= 0 && len(args) > 0 {
			return cli.Misuse("--%s is for lists", filters[at])
		}
		return cobra.MaximumNArgs(1)(command, args)
	}
}
