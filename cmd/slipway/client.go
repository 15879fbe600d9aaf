package main

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"time"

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
		if s.Client, err = client.FromEnvironment(); err != nil {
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
	if s.Output == "" || s.Output == cli.JSON || s.Output == cli.YAML {
		return nil
	}
	return cli.Misuse("--output %s needs %s", s.Output, what)
}

func waitFlags(command *cobra.Command) *cli.Wait {
	var wait cli.Wait
	command.Flags().BoolVar(&wait.On, "wait", false, "show progress until the cluster is ready, or gone")
	command.Flags().DurationVar(&wait.Timeout, "timeout", 0, "stop waiting after this long, such as 20m; implies --wait")
	command.PreRun = func(*cobra.Command, []string) { wait.On = wait.On || wait.Timeout > 0 }
	return &wait
}

func completeFlag(command *cobra.Command, flag string, complete cobra.CompletionFunc) {
	cobra.CheckErr(command.RegisterFlagCompletionFunc(flag, complete))
}

func oneOf[T ~string](choices ...T) cobra.CompletionFunc {
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = string(choice)
	}
	return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
}

// completionTime keeps a portal that is down from freezing the shell.
const completionTime = 2 * time.Second

// asking completes a word from the portal.
func asking(names func(*cli.Session, context.Context) ([]string, error)) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, begun string) (words []string, _ cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(command.Context(), completionTime)
		defer cancel()
		err := signedIn(func(ctx context.Context, s *cli.Session, _ string) (err error) {
			words, err = names(s, ctx)
			return err
		})(ctx, sessionOf(command), "")
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		return slices.DeleteFunc(words, func(word string) bool { return !strings.HasPrefix(word, begun) }), cobra.ShellCompDirectiveNoFileComp
	}
}

// firstArgument completes a command's one argument.
func firstArgument(names func(*cli.Session, context.Context) ([]string, error)) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, begun string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return asking(names)(command, args, begun)
	}
}

var (
	aCluster = firstArgument((*cli.Session).ClusterNames)
	aRequest = firstArgument((*cli.Session).RequestIDs)
)

// oneArgument says what is missing, where cobra would only count.
func oneArgument(command *cobra.Command, args []string) error {
	if len(args) != 1 {
		return cli.Misuse("usage: slipway %s", command.Use)
	}
	return nil
}
