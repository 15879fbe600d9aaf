package main

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"slipway.dev/slipway/internal/cli"
)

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

// completeFromPortal returns a shell completion function that fetches its candidates from the portal.
func completeFromPortal(names func(*cli.Session, context.Context) ([]string, error)) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(command.Context(), completionTime)
		defer cancel()
		var words []string
		err := signedIn(func(ctx context.Context, s *cli.Session, _ string) (err error) {
			words, err = names(s, ctx)
			return err
		})(ctx, sessionOf(command), "")
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		return slices.DeleteFunc(words, func(word string) bool { return !strings.HasPrefix(word, prefix) }), cobra.ShellCompDirectiveNoFileComp
	}
}

// completeArgument completes a command's only argument from the portal.
func completeArgument(names func(*cli.Session, context.Context) ([]string, error)) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return completeFromPortal(names)(command, args, prefix)
	}
}

var (
	completeCluster = completeArgument((*cli.Session).ClusterNames)
	completeRequest = completeArgument((*cli.Session).RequestIDs)
)
