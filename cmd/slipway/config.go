package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"slipway.dev/slipway/internal/app"
	"slipway.dev/slipway/internal/catalog"
	"slipway.dev/slipway/internal/cli"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/schemas"
)

type configCheck struct {
	file, org          string
	skipFiles, flatten bool
}

func configCommand() *cobra.Command {
	var c configCheck
	check := &cobra.Command{
		Use:     "check --config FILE",
		Short:   "Check a config and its template folders, with no network",
		Example: "  slipway config check --config slipway.yaml --skip-files --org acme",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return c.run(sessionOf(command)) },
	}
	configFlag(check, &c.file)
	flags := check.Flags()
	flags.StringVar(&c.org, "org", "", "print this org's effective settings")
	flags.BoolVar(&c.flatten, "flatten", false, "print the config as one file, with include and orgDefaults applied")
	flags.BoolVar(&c.skipFiles, "skip-files", false, "do not look for the secrets, kubeconfigs, certificates and folders that it names")
	check.MarkFlagsMutuallyExclusive("org", "flatten")
	return group("config", "Check a config before it is rolled out", check)
}

func (c configCheck) run(s *cli.Session) error {
	load := config.Load
	if c.skipFiles {
		load = config.LoadAnywhere
	}
	cfg, err := load(c.file, app.Drivers())
	if err != nil {
		return err
	}
	if err := checkTemplatesOf(cfg, s.Err); err != nil {
		return err
	}
	var text []byte
	switch org, known := cfg.Org(c.org); {
	case c.flatten:
		text, err = cfg.Flattened()
	case known:
		text, err = yaml.Marshal(org)
	case c.org != "":
		return fmt.Errorf("the config has no org named %q", c.org)
	default:
		text = fmt.Appendf(nil, "%s is valid. Orgs: %d.\n", c.file, len(cfg.Orgs))
	}
	s.Out.PrintData(string(text))
	return err
}

func checkTemplatesOf(cfg *config.Config, warnings *cli.Screen) error {
	for _, folder := range cfg.Templates {
		if !isFolder(folder) {
			warnings.Linef("warning: templates and presets are not checked, as %s is not here", folder)
			return nil
		}
	}
	templates, err := catalog.NewOffline(app.Drivers(), schemas.FS, cfg.Templates)
	if err != nil {
		return err
	}
	errs := []error{templates.CheckLayers(cfg)}
	for _, broken := range templates.BrokenTemplates() {
		if errors.Is(broken.Err, catalog.ErrOffline) {
			warnings.Linef("warning: template %s is not checked, as %v", broken.Name, catalog.ErrOffline)
		} else {
			errs = append(errs, fmt.Errorf("template %s: %w", broken.Name, broken.Err))
		}
	}
	for _, warning := range templates.LayerWarnings(cfg) {
		warnings.Linef("warning: %s", warning)
	}
	return errors.Join(errs...)
}
