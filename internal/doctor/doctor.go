// Package doctor checks all that a config depends on, without changing any of it.
package doctor

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"slipway.dev/slipway/internal/auth"
	"slipway.dev/slipway/internal/catalog"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/schemas"
)

// timeout limits the whole run. The checks run concurrently.
const timeout = time.Minute

// Verdict is how bad a finding is.
type Verdict string

// Only a Failure keeps Slipway from doing what its config says.
const (
	OK      Verdict = "ok"
	Warning Verdict = "warn"
	Failure Verdict = "FAIL"
)

// Finding is the result of one check. It holds no credential.
type Finding struct {
	Verdict Verdict
	Part    string
	Text    string
	// Remedy says what to do about it.
	Remedy string
}

// Report lists the findings of all checks, in the order of the config file.
type Report []Finding

// Wiring holds the constructors that `slipway serve` uses, so that the doctor checks the same drivers and clients.
type Wiring struct {
	Drivers      driver.Set
	Provider     func(*config.Config) (*auth.Provider, error)
	GitTarget    func(config.Git) (delivery.Target, error)
	CallbackPath string
}

// Run checks a config file, and then everything that it names.
func Run(ctx context.Context, file string, wiring Wiring) Report {
	cfg, err := config.Load(file, wiring.Drivers)
	if err != nil {
		return Report{{Failure, "config", err.Error(), "Correct the file; docs/configuration.md explains each key. The other checks need it."}}
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	e := newChecker(cfg, wiring)
	checks := []func(context.Context) Report{e.config, e.database, e.issuer}
	for _, hub := range cfg.Hubs {
		checks = append(checks, func(ctx context.Context) Report { return e.hub(ctx, hub) })
	}
	for _, target := range cfg.Targets {
		if target.Git != nil {
			checks = append(checks, func(ctx context.Context) Report { return e.git(ctx, target) })
		}
	}
	checks = append(checks, e.templates)

	reports := make([]Report, len(checks))
	var running sync.WaitGroup
	for i, check := range checks {
		running.Go(func() { reports[i] = check(ctx) })
	}
	running.Wait()
	return slices.Concat(reports...)
}

type checker struct {
	cfg *config.Config
	Wiring
	catalog func() (*catalog.Catalog, error)
}

func (e checker) config(context.Context) Report {
	report := Report{{Verdict: OK, Part: "config", Text: "The file is valid, and its secrets can be read."}}
	if strings.HasPrefix(e.cfg.URL, "https:") && len(e.cfg.TrustedProxies) == 0 {
		report = append(report, Finding{Warning, "config", "No proxy is trusted, so all new browsers share one limit on sign-ins.",
			"List your TLS proxy's addresses under trustedProxies."})
	}
	return report
}

// Failed reports whether any finding is a Failure.
func (r Report) Failed() bool {
	return slices.ContainsFunc(r, func(f Finding) bool { return f.Verdict == Failure })
}

// Print writes the report for a terminal.
func (r Report) Print(out io.Writer) {
	const indent = "\n      "
	for _, f := range r {
		fmt.Fprintf(out, "%-4s  %s: %s", f.Verdict, f.Part, strings.ReplaceAll(f.Text, "\n", indent))
		if f.Remedy != "" {
			fmt.Fprint(out, indent, "To mend: ", f.Remedy)
		}
		fmt.Fprintln(out)
	}
}

func newChecker(cfg *config.Config, wiring Wiring) checker {
	load := func() (*catalog.Catalog, error) { return catalog.New(wiring.Drivers, schemas.FS, cfg.Templates) }
	return checker{cfg, wiring, sync.OnceValues(load)}
}
