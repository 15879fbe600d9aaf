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

// asking completes a word from the portal.
func asking(names func(*cli.Session, context.Context) ([]string, error)) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, begun string) ([]string, cobra.ShellCompDirective) {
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
