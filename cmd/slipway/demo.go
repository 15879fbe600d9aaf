package main

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"k8s.io/klog/v2"

	"slipway.dev/slipway/internal/demo"
)

func demoCommand() *cobra.Command {
	options := demo.Options{Workload: true}
	command := &cobra.Command{
		Use:   "demo",
		Short: "Run the portal on this machine, with a hub, a Git repository and simulated clusters",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			options.Log = slog.New(slog.NewTextHandler(command.ErrOrStderr(), nil))
			klog.SetSlogLogger(options.Log)
			options.Ready = func(running demo.Running) { welcome(command.OutOrStdout(), running) }
			return demo.Run(untilSignal(command), options)
		},
	}
	if cache, err := os.UserCacheDir(); err == nil {
		options.Data = filepath.Join(cache, "slipway", "demo")
	}
	command.Flags().StringVar(&options.Listen, "listen", "127.0.0.1:8080", "the loopback `address` to serve on; port 0 takes a free one")
	command.Flags().StringVar(&options.Data, "data", options.Data, "the `folder` that keeps the demo's state")
	command.Flags().StringArrayVar(&options.Templates, "templates", nil, "a template's `folder`, or a folder of them (repeatable)")
	return command
}

func welcome(out io.Writer, running demo.Running) {
	hub := "kubectl --kubeconfig " + running.Data.Kubeconfig() + " get clusters -A"
	if running.NoHub != nil {
		hub = fmt.Sprintf("none, so requests end as commits: %v", running.NoHub)
	}
	fmt.Fprintf(out, `
The Slipway demo is ready. Open

    %s

Sign in as acme-dev to request a cluster, and as acme-admin to approve it.
Provisioning is simulated. Ctrl-C stops the demo, and it keeps its state.

  Hub         %s
  Git         %s
  API tokens  %s

`, running.URL, hub, running.Data.Repository(), running.Data.Token(""))
}
