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

// ErrReported makes a command exit with 1 and no further message, because it has already printed its own.
var ErrReported = errors.New("already reported")

// UsageError returns a usage error, which makes the program exit with 2.
func UsageError(format string, args ...any) error { return exit{Misused, fmt.Errorf(format, args...)} }

var codes = map[int]int{
	http.StatusUnauthorized: Denied, http.StatusForbidden: Denied, http.StatusNotFound: NotFound, http.StatusConflict: Conflict,
}

// ExitCode returns the process's exit code for a command's error.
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

// AsDiff changes exit code 1 to 2 for a failure of slipway diff. As with kubectl diff, 1 then means only that there is a difference.
func AsDiff(err error) error {
	if ExitCode(err) == Failed && !errors.Is(err, ErrReported) {
		return exit{Misused, err}
	}
	return err
}

// PrintError prints a command's error.
func (s *Screen) PrintError(err error) {
	problem, refused := errors.AsType[*apitypes.Problem](err)
	switch {
	case err == nil, errors.Is(err, ErrReported), errors.Is(err, context.Canceled):
	case !refused:
		// Keep the line breaks: a config error lists one mistake on each line.
		s.PrintData(escaped("slipway: "+err.Error(), isControlOrBidi))
	case client.TokenUnknown(err):
		s.Linef("slipway: the portal does not accept the token: run slipway login, or set a valid %s", client.TokenVariable)
	default:
		s.findings(append(problem.Errors, problem.Warnings...))
		if len(problem.Errors) == 0 || problem.Status != http.StatusUnprocessableEntity {
			s.Linef("slipway: %v", err)
		}
	}
}
