package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"slipway.dev/slipway/internal/app"
	"slipway.dev/slipway/internal/store"
)

func backupCommand() *cobra.Command {
	var configFile string
	command := &cobra.Command{
		Use:   "backup --config FILE NEW_FILE|-",
		Short: "Copy the SQLite database, even while Slipway serves",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			config, err := app.LoadConfig(configFile)
			switch {
			case err != nil:
				return err
			case config.Database.Path == "":
				return errors.New("the config names a PostgreSQL database: back that up with pg_dump")
			case args[0] == "-":
				return streamBackup(untilSignal(command), config.Database.Path, command.OutOrStdout())
			}
			return store.Backup(untilSignal(command), config.Database.Path, args[0])
		},
	}
	configFlag(command, &configFile)
	return command
}

// streamBackup writes a backup to out. Its temporary copy lies beside the database, which may be a container's only writable folder.
func streamBackup(ctx context.Context, path string, out io.Writer) error {
	dir, err := os.MkdirTemp(filepath.Dir(path), "backup-")
	if err != nil {
		return fmt.Errorf("making a folder for the backup: %w", err)
	}
	defer os.RemoveAll(dir)
	copied := filepath.Join(dir, "backup.db")
	if err := store.Backup(ctx, path, copied); err != nil {
		return err
	}
	file, err := os.Open(copied)
	if err != nil {
		return fmt.Errorf("opening the backup: %w", err)
	}
	defer file.Close()
	// Remove the open file now: if the pipe closes, SIGPIPE ends the process before deferred calls run.
	_ = os.RemoveAll(dir)
	_, err = io.Copy(out, file)
	return err
}

var errNoDatabaseURL = errors.New("the config must name the PostgreSQL database, in database.url")

func moveDatabaseCommand() *cobra.Command {
	var configFile, from string
	command := &cobra.Command{
		Use:   "move-database --config FILE --from SQLITE_FILE",
		Short: "Copy a SQLite database into the config's empty PostgreSQL one",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			config, err := app.LoadConfig(configFile)
			if err != nil {
				return err
			}
			url, err := config.Database.URL.Read()
			if err != nil {
				return errors.Join(err, errNoDatabaseURL)
			}
			if url == "" {
				return errNoDatabaseURL
			}
			rows, err := store.MoveToPostgres(untilSignal(command), from, url)
			if err == nil {
				fmt.Fprintf(command.OutOrStdout(), "Copied and checked %d rows. %s is as it was, and no longer needed.\n", rows, from)
			}
			return err
		},
	}
	configFlag(command, &configFile)
	command.Flags().StringVar(&from, "from", "", "the SQLite `file`")
	cobra.CheckErr(command.MarkFlagRequired("from"))
	return command
}
