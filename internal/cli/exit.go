package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/client"
)

// The exit codes. Scripts rely on them, and docs/cli.md lists them.
const (
	Failed      = 1
	Misused     = 2
	Denied      = 3
	NotFound    = 4
	Conflict    = 5
	EndedBadly  = 6
	TimedOut    = 7
	Unavailable = 8
	Interrupted = 130
)

type exit struct {
	code int
	error
}

func (e exit) Unwrap() error { return e.error }

// ErrReported ends a command that has already said all there is to say.
var ErrReported = errors.New("already reported")

// Misuse returns the error of a command line that makes no sense.
func Misuse(format string, args ...any) error { return exit{Misused, fmt.Errorf(format, args...)} }

var codes = map[int]int{
	http.StatusUnauthorized: Denied, http.StatusForbidden: Denied, http.StatusNotFound: NotFound, http.StatusConflict: Conflict,
}

// ExitCode returns the code that a command's error ends the program with.
func ExitCode(err error) int {
	coded, isCoded := errors.AsType[exit](err)
	switch {
	case err == nil:
		return 0
	case isCoded:
		return coded.code
	case errors.Is(err, context.Canceled):
		return Interrupted
	case errors.Is(err, client.ErrSignedOut):
		return Denied
	case errors.Is(err, client.ErrUnavailable):
		return Unavailable
	}
	return max(codes[client.Status(err)], Failed)
}

// AsDiff keeps exit code 1 for a difference, as kubectl does.
func AsDiff(err error) error {
	if ExitCode(err) == Failed && !errors.Is(err, ErrReported) {
		return exit{Misused, err}
	}
	return err
}

// Report prints a command's error.
func (s *Screen) Report(err error) {
	problem, refused := errors.AsType[*apitypes.Problem](err)
	switch {
	case err == nil, errors.Is(err, ErrReported), errors.Is(err, context.Canceled):
	case !refused:
		// The mistakes in a config file come a line each.
		s.Data(escaped("slipway: "+err.Error(), misleads))
	case client.TokenUnknown(err):
		s.Linef("slipway: the portal does not accept the token: run slipway login, or set a valid %s", client.TokenVariable)
	default:
		s.findings(append(problem.Errors, problem.Warnings...))
		if len(problem.Errors) == 0 || problem.Status != http.StatusUnprocessableEntity {
			s.Linef("slipway: %v", err)
		}
	}
}
