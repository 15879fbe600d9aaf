package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"slipway.dev/slipway/internal/app"
	"slipway.dev/slipway/internal/catalog"
	"slipway.dev/slipway/internal/cli"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/plan"
)

// group returns a command that only holds others. Cobra would answer a misspelt one with its help, and exit with 0.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{
		Use: name, Short: short, Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(commands...)
	return command
}

func templateCommand() *cobra.Command {
	check := &cobra.Command{
		Use:   "check DIR",
		Short: "Check a template's folder, with no server",
		Long:  "Check loads the template, and orders a cluster from it with each option of its choices. It exits with 1 if there is a problem.",
		Args:  oneArgument,
	}
	impact := &cobra.Command{
		Use:   "impact DIR",
		Short: "Show what a new version of a template would do to the clusters made from it",
		Long: "Impact previews a refresh of each cluster in the orgs where you are an admin, and publishes nothing.\n" +
			"The folder's name is the template's. It exits with 1 if a cluster would become invalid.",
		Args: oneArgument,
	}
	return group("template", "Check a template before it is published",
		setTask(check, checkTemplate), setTask(impact, signedIn(showImpact), cli.JSON, cli.YAML))
}

func loadFolder(dir string) (cluster.Template, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return cluster.Template{}, err
	}
	if !isFolder(dir) {
		return cluster.Template{}, errors.New(dir + " is not a folder")
	}
	return catalog.Load(filepath.Base(dir), os.DirFS(dir), app.Drivers())
}

func checkTemplate(_ context.Context, s *cli.Session, dir string) error {
	t, err := loadFolder(dir)
	if err != nil {
		return err
	}
	problems := plan.TryTemplate(app.Drivers()[t.Driver], t)
	s.Err.PrintProblems(problems)
	if problems.HasBlocker() {
		return cli.ErrReported
	}
	s.Out.Linef("Template %s can be published.", t.Name)
	return nil
}

func showImpact(ctx context.Context, s *cli.Session, dir string) error {
	t, err := loadFolder(dir)
	if err != nil {
		return fmt.Errorf("template %s: %w", dir, err)
	}
	return s.TemplateImpact(ctx, t)
}
