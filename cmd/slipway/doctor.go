package main

import (
	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"

	"slipway.dev/slipway/internal/app"
	"slipway.dev/slipway/internal/cli"
)

func doctorCommand() *cobra.Command {
	var configFile string
	command := &cobra.Command{
		Use:   "doctor --config FILE",
		Short: "Check a config, and its database, issuer, hubs, repositories and templates",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			klog.SetLogger(logr.Discard()) // client-go's errors appear in the report instead.
			report := app.Doctor(command.Context(), configFile)
			report.Print(command.OutOrStdout())
			if report.Failed() {
				return cli.ErrReported
			}
			return nil
		},
	}
	configFlag(command, &configFile)
	return command
}
