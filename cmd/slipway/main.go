// Slipway is a self-service portal for Kubernetes clusters.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"
)

// errReported ends a command that has already said what went wrong.
var errReported = errors.New("already reported")

func main() {
	if err := rootCommand().Execute(); err != nil {
		if !errors.Is(err, errReported) {
			fmt.Fprintln(os.Stderr, "slipway:", err)
		}
		os.Exit(1)
	}
}

// untilSignal is for commands that shut down gracefully. A second signal ends the process at once.
func untilSignal(command *cobra.Command) context.Context {
	ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "slipway",
		Short:         "A self-service portal for Kubernetes clusters",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		root.Version = build.Main.Version
	}
	root.AddCommand(serveCommand(), demoCommand(), renderCommand())
	return root
}
