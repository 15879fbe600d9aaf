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

// ReadSources reads files, and standard input for "-". It stops each just past the limit, which is enough for the input to be refused.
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

// interruptibly lets Ctrl-C end a read of standard input, which is left to the end of the process.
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

var flagOf = map[cluster.Input]string{
	cluster.InName: "--name", cluster.InTemplate: "--template", cluster.InTarget: "--target", cluster.InCredential: "--credential",
	cluster.InOptions: "--option", cluster.InLabels: "--label", cluster.InLifetime: "--lifetime", cluster.InReason: "--reason",
}

// placeOf returns FILE:LINE, or the flag that a problem is about.
func placeOf(in cluster.Input, source string, line int) string {
	if source != "" && source != plan.OptionsSource && !strings.HasPrefix(source, "--") {
		return fmt.Sprintf("%s:%d", source, max(line, 1))
	}
	return cmp.Or(flagOf[in], source, string(in), plan.ValuesSource)
}

// Problems prints what was found without a portal.
func (s *Screen) Problems(problems cluster.Problems) {
	for _, p := range problems {
		s.Linef("%s: %s", placeOf(p.In, p.Source, p.Line), p)
	}
}

func (s *Screen) findings(findings []apitypes.Finding) {
	for _, f := range findings {
		place := placeOf(f.In, f.Source, f.Line)
		// The name is an argument here, and a rule's refusal has no place but its path.
		if place == flagOf[cluster.InName] || place == f.Path {
			place = "slipway"
		} else if f.Path == string(f.In) {
			f.Path = "" // The flag has said it.
		}
		s.Linef("%s: %s", place, cluster.Problem{Path: cluster.Path(f.Path), Severity: f.Severity, Message: f.Message})
	}
}
