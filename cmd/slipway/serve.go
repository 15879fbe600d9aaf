package main

import (
	"log/slog"
	"net"

	"github.com/spf13/cobra"
	"k8s.io/klog/v2"

	"slipway.dev/slipway/internal/app"
)

func serveCommand() *cobra.Command {
	var configFile string
	command := &cobra.Command{
		Use:   "serve --config FILE",
		Short: "Run the portal",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			config, err := app.LoadConfig(configFile)
			if err != nil {
				return err
			}
			log := slog.New(slog.NewJSONHandler(command.ErrOrStderr(), nil))
			klog.SetSlogLogger(log)
			listener, err := net.Listen("tcp", config.Listen)
			if err != nil {
				return err
			}
			defer listener.Close()
			portal, err := app.New(command.Context(), config, log, app.Options{})
			if err != nil {
				return err
			}
			defer portal.Close()
			log.Info("serving", "listen", listener.Addr().String(), "url", config.URL)
			return portal.Serve(untilSignal(command), listener)
		},
	}
	command.Flags().StringVar(&configFile, "config", "", "the config `file`")
	cobra.CheckErr(command.MarkFlagRequired("config"))
	return command
}
