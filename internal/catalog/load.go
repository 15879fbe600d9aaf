package catalog

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
)

const (
	descriptorFile = "template.yaml"
	schemaFile     = "values.schema.json"
	defaultsFile   = "values.yaml"
)

// Load reads the template in a folder. Its errors name the file and the key.
func Load(name string, folder fs.FS, drivers driver.Set) (cluster.Template, error) {
	descriptor, err := readYAML(filesOf(folder), descriptorFile, values.Parse)
	if errors.Is(err, fs.ErrNotExist) {
		return cluster.Template{}, fmt.Errorf("the folder has no %s", descriptorFile)
	} else if err != nil {
		return cluster.Template{}, err
	}
	t, said, err := readDescriptor(descriptor, filesOf(folder))
	if err != nil {
		return cluster.Template{}, err
	}
	t.Name = name
	d := drivers[t.Driver]
	if d == nil {
		return cluster.Template{}, errorWithLines(descriptor, cluster.Problems{{Path: "driver", Message: fmt.Sprintf(
			"%q is not in this build, which has %s", t.Driver, strings.Join(slices.Sorted(maps.Keys(drivers)), ", "))}})
	}
	if err := readValues(&t, descriptor, folder); err != nil {
		return cluster.Template{}, err
	}
	read := t
	t, err = d.Load(read, folder)
	if err != nil {
		return cluster.Template{}, err
	}
	t.Title = cmp.Or(t.Title, name)
	if len(t.Schema) == 0 {
		t.Schema = json.RawMessage("{}")
	}
	if _, err := schema.Compile(t.Schema); err != nil {
		return cluster.Template{}, err
	}
	if err := errorWithLines(descriptor, append(checkPaths(said.refs, read, t), checkOptionPaths(said.optionRefs, t)...)); err != nil {
		return cluster.Template{}, err
	}
	return t, nil
}

// chartError is a packaged chart that cannot be had or read.
type chartError struct {
	error
	// mayPass is set if the registry failed, and not the folder.
	mayPass bool
}

// HasFailedPull reports whether a template is broken because its registry did not deliver its chart.
func (c *Catalog) HasFailedPull() bool {
	return slices.ContainsFunc(c.broken, func(b brokenFolder) bool {
		cause, _ := errors.AsType[chartError](b.cause)
		return cause.mayPass
	})
}

// readValues reads the schema and the defaults from the folder, or from the chart that it names.
func readValues(t *cluster.Template, descriptor *values.Document, folder fs.FS) error {
	if !descriptor.Has(chartKey) {
		return readChart(t, filesOf(folder))
	}
	if err := readPackagedChart(t, descriptor.Scalar(chartKey), folder); err != nil {
		cause := errorWithLines(descriptor, cluster.Problems{{Path: chartKey, Message: err.Error()}})
		return chartError{cause, errors.Is(err, errPull)}
	}
	return nil
}

// files reads a file of a folder or of a packaged chart.
type files func(name string) ([]byte, error)

func filesOf(folder fs.FS) files {
	return func(name string) ([]byte, error) { return fs.ReadFile(folder, name) }
}

// readChart reads the schema and the defaults, where there are any.
func readChart(t *cluster.Template, read files) error {
	if content, err := read(schemaFile); err == nil {
		t.Schema = json.RawMessage(values.Source{Bytes: content}.Text())
		if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(t.Schema, new(struct{}))); ok {
			return fmt.Errorf("%s:%d: %w", schemaFile, 1+strings.Count(string(t.Schema[:syntax.Offset]), "\n"), syntax)
		}
		// Compiling is cached, so this one runs beside the reading of the defaults, and Load finds it done.
		go schema.Compile(t.Schema) //nolint:errcheck // Load reports it.
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if defaults, err := readYAML(read, defaultsFile, values.ParseDefaults); err == nil {
		t.Defaults = defaults.Text()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func readYAML(read files, name string, parse func(source, text string) (*values.Document, cluster.Problems)) (*values.Document, error) {
	content, err := read(name)
	if err != nil {
		return nil, err
	}
	document, problems := parse(name, values.Source{Bytes: content}.Text())
	return document, errorWithLines(document, problems)
}

// errorWithLines joins problems into one error that gives the file and line of each.
func errorWithLines(document *values.Document, problems cluster.Problems) error {
	var errs []error
	for _, p := range problems {
		if p.Source == "" {
			p.Source, p.Line = document.Locate(p.Path)
		}
		errs = append(errs, fmt.Errorf("%s:%d: %s", p.Source, max(p.Line, 1), p))
	}
	return errors.Join(errs...)
}
