package main

import (
	"log/slog"
	"net"
	"syscall"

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
			log := slog.New(slog.NewJSONHandler(command.ErrOrStderr(), nil))
			klog.SetSlogLogger(log)
			portal, err := app.New(command.Context(), configFile, log, app.Options{})
			if err != nil {
				return err
			}
			defer portal.Close()
			portal.ReloadOn(syscall.SIGHUP)
			config := portal.Config()
			listener, err := net.Listen("tcp", config.Listen)
			if err != nil {
				return err
			}
			defer listener.Close()
			log.Info("serving", "listen", listener.Addr().String(), "url", config.URL)
			return portal.Serve(untilSignal(command), listener)
		},
	}
	configFlag(command, &configFile)
	return command
}

func configFlag(command *cobra.Command, file *string) {
	command.Flags().StringVar(file, "config", "", "the config `file`")
	cobra.CheckErr(command.MarkFlagRequired("config"))
}
