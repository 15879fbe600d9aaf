package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/values"
)

// ReadSources reads input files, and standard input for "-". It reads at most one byte more than the size limit,
// which is enough for an oversized file to be refused.
func ReadSources(names []string, stdin io.Reader) ([]values.Source, error) {
	var sources []values.Source
	for _, name := range names {
		source, err := readSource(name, stdin)
		if err != nil {
			return nil, err
		}
		sources = append(sources, source)
	}
	return sources, nil
}

func readSource(name string, reader io.Reader) (values.Source, error) {
	if name == "-" {
		name = "stdin"
	} else {
		file, err := os.Open(name)
		if err != nil {
			return values.Source{}, err
		}
		defer file.Close()
		reader = file
	}
	content, err := io.ReadAll(io.LimitReader(reader, values.MaxBytes+1))
	return values.Source{Name: name, Bytes: content}, err
}

// interruptibly runs a blocking read, and returns early on Ctrl-C. The read cannot be cancelled, so it stays until the process exits.
func interruptibly[T any](ctx context.Context, read func() (T, error)) (nothing T, _ error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nothing, ctx.Err()
	case err := <-done:
		return value, err
	}
}

var flagOf = map[cluster.InputPart]string{
	cluster.InName: "--name", cluster.InTemplate: "--template", cluster.InTarget: "--target", cluster.InCredential: "--credential",
	cluster.InOptions: "--option", cluster.InLabels: "--label", cluster.InLifetime: "--lifetime", cluster.InReason: "--reason",
}

// placeOf returns FILE:LINE, or the flag that a problem is about.
func placeOf(in cluster.InputPart, source string, line int) string {
	if source != "" && source != plan.OptionsSource && !strings.HasPrefix(source, "--") {
		return fmt.Sprintf("%s:%d", source, max(line, 1))
	}
	return cmp.Or(flagOf[in], source, string(in), plan.ValuesSource)
}

// PrintProblems prints validation problems, each with the file and line or the flag that it concerns.
func (s *Screen) PrintProblems(problems cluster.Problems) {
	for _, p := range problems {
		s.Linef("%s: %s", placeOf(p.In, p.Source, p.Line), p)
	}
}

func (s *Screen) findings(findings []apitypes.Finding) {
	for _, f := range findings {
		place := placeOf(f.In, f.Source, f.Line)
		// These commands have no --name flag, and a policy finding has no file or flag to point at.
		if place == flagOf[cluster.InName] || place == f.Path {
			place = "slipway"
		} else if f.Path == string(f.In) {
			f.Path = "" // The flag already names the field.
		}
		s.Linef("%s: %s", place, cluster.Problem{Path: cluster.Path(f.Path), Severity: f.Severity, Message: f.Message})
	}
}
