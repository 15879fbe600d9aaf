package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"slipway.dev/slipway/internal/app"
	"slipway.dev/slipway/internal/catalog"
	"slipway.dev/slipway/internal/cli"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/schemas"
)

type renderFlags struct {
	spec                 cluster.Spec
	template, output     string
	files, sets, options []string
}

func renderCommand() *cobra.Command {
	var f renderFlags
	command := &cobra.Command{
		Use:   "render --template NAME_OR_DIR --org ORG --name NAME",
		Short: "Print the manifests of a cluster, with no server or hub",
		Long: "Render checks values or manifests against a template, and prints what Slipway would write.\n" +
			"Later sources win. Input with several clusters gives them all, or the one that --name matches.",
		Example: "  slipway render --template capi-starter --org acme --name dev -f values.yaml --set controlPlane.replicas=3",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return f.run(command) },
	}
	flags := command.Flags()
	flags.StringVar(&f.template, "template", "", "a built-in template's name, or a template's folder")
	flags.StringVar(&f.spec.Org, "org", "", "the org, whose namespace is taken to be org-ORG")
	flags.StringVar(&f.spec.Name, "name", "", "the cluster's name (default: the one in the input)")
	flags.StringVar(&f.spec.Credential, "credential", "", "the name of a credential, which is taken as given")
	chooseFlag(command, &f.spec.Choices)
	inputFlags(command, &f.files, &f.sets, &f.options)
	flags.StringVarP(&f.output, "output", "o", "manifests", "manifests, or values for the merged overrides")
	cobra.CheckErr(errors.Join(command.MarkFlagRequired("template"), command.MarkFlagRequired("org")))
	return command
}

func (f renderFlags) run(command *cobra.Command) error {
	if f.output != "manifests" && f.output != "values" {
		return cli.UsageError("--output is manifests or values, not %q", f.output)
	}
	env := driver.Env{Org: f.spec.Org, Namespace: "org-" + f.spec.Org}
	if len(validation.IsDNS1123Label(env.Org))+len(validation.IsDNS1123Label(env.Namespace)) > 0 {
		return errors.New("--org must be at most 59 lower-case letters, digits or dashes, with no dash first or last")
	}
	// The process is short-lived, so garbage collection only slows it down. The memory limit covers huge input.
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(256 << 20)
	drivers := app.Drivers()
	t, err := findTemplate(f.template, drivers)
	if err != nil {
		return fmt.Errorf("template %s: %w", f.template, err)
	}
	sources, err := cli.ReadSources(f.files, command.InOrStdin())
	if err != nil {
		return err
	}
	d := drivers[t.Driver]
	results := plan.BuildAll(plan.Input{
		Driver: d, Template: d.ResolveTemplate(t, env), Env: env, Spec: f.spec,
		Sources: sources, Set: f.sets, SetOptions: f.options, Offline: true,
	}, builtInOf(d, env))
	objects, problems := plan.Combine(results)
	cli.NewScreen(command.ErrOrStderr()).PrintProblems(problems)
	if problems.HasBlocker() {
		return cli.ErrReported
	}
	text := cluster.Plan{Objects: objects}.Manifests()
	if f.output == "values" {
		text = writtenValues(results)
	}
	_, err = io.WriteString(command.OutOrStdout(), text)
	return err
}

func findTemplate(nameOrDir string, drivers driver.Set) (cluster.Template, error) {
	builtIn, err := fs.Glob(schemas.FS, "*")
	if err != nil {
		return cluster.Template{}, err
	}
	if slices.Contains(builtIn, nameOrDir) {
		folder, err := fs.Sub(schemas.FS, nameOrDir)
		if err != nil {
			return cluster.Template{}, err
		}
		return catalog.Load(nameOrDir, folder, drivers)
	}
	if !isFolder(nameOrDir) {
		return cluster.Template{}, fmt.Errorf("it is neither a folder nor built in (%s)", strings.Join(builtIn, ", "))
	}
	return loadFolder(nameOrDir)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// builtInOf yields a driver's built-in templates. They are loaded only for input that holds clusters of several kinds.
func builtInOf(d driver.Driver, env driver.Env) iter.Seq[cluster.Template] {
	return func(yield func(cluster.Template) bool) {
		own, _ := catalog.New(driver.NewSet(d), schemas.FS, nil) // Embedded files can always be read.
		slices.Values(own.ForOrg("", func(string) driver.Env { return env }))(yield)
	}
}

func writtenValues(results []plan.Result) string {
	documents := make([]string, len(results))
	for i, result := range results {
		documents[i] = cmp.Or(strings.TrimSuffix(result.Written, "\n"), "{}") + "\n"
	}
	return strings.Join(documents, "---\n")
}
