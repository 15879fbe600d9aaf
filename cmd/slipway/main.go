// Slipway is a self-service portal for Kubernetes clusters.
package main

import (
	"context"
	"errors"
	"net/http"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"slipway.dev/slipway/internal/cli"
)

func main() {
	// Without pings, an HTTP/2 connection that has been dropped silently is used again and again.
	http.DefaultTransport.(*http.Transport).HTTP2 = &http.HTTP2Config{SendPingTimeout: 15 * time.Second}
	stopProfile := startProfile()
	code := execute(rootCommand())
	stopProfile()
	os.Exit(code)
}

// execute runs a command line, and returns its exit code.
func execute(root *cobra.Command) int {
	parsed := false
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		err := errors.Join(command.ValidateRequiredFlags(), command.ValidateFlagGroups())
		parsed = err == nil
		return err
	}
	command, err := root.ExecuteC()
	if err != nil && !parsed {
		err = cli.UsageError("%s (see %s --help)", strings.Join(strings.Fields(err.Error()), " "), command.CommandPath())
	}
	cli.NewScreen(root.ErrOrStderr()).PrintError(err)
	return cli.ExitCode(err)
}

// untilSignal returns a context that SIGINT or SIGTERM cancels. A second signal ends the process at once.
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
	root.AddCommand(serveCommand(), doctorCommand(), demoCommand(), renderCommand(), backupCommand(), moveDatabaseCommand())
	root.AddCommand(templateCommand(), configCommand())
	addClientCommands(root)
	return root
}
