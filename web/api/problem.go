package api

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/validation"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
)

var statuses = map[cluster.ErrorCode]int{
	cluster.Unauthenticated: http.StatusUnauthorized,
	cluster.Forbidden:       http.StatusForbidden,
	cluster.NotFound:        http.StatusNotFound,
	cluster.Conflict:        http.StatusConflict,
	cluster.TooLarge:        http.StatusRequestEntityTooLarge,
	cluster.Malformed:       http.StatusBadRequest,
	cluster.Invalid:         http.StatusUnprocessableEntity,
}

// ProblemFor maps an error to the response that the API and the pages give. An unexpected error is logged, and its text is hidden.
func ProblemFor(ctx context.Context, log *slog.Logger, err error) *apitypes.Problem {
	if refusal, ok := errors.AsType[*cluster.Error](err); ok {
		problem := apitypes.NewProblem(statuses[refusal.Code], refusal.Message)
		problem.Errors, problem.Warnings = findings(refusal.Problems)
		if errors.Is(err, identity.ErrUnconfirmed) {
			problem.Type = apitypes.Unconfirmed
		} else if errors.Is(err, identity.ErrUntrustedJob) {
			problem.Type = apitypes.UntrustedJob
		}
		return problem
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return apitypes.NewProblem(http.StatusRequestEntityTooLarge, "That is too large. Values can be at most 1 MiB.")
	}
	if ctx.Err() == nil {
		log.ErrorContext(ctx, "answering a request", "error", err)
	}
	if outage, ok := errors.AsType[*cluster.Outage](err); ok {
		return apitypes.NewProblem(http.StatusServiceUnavailable, outage.Message)
	}
	return apitypes.NewProblem(http.StatusInternalServerError, "Something went wrong on Slipway's side. Try again; the cause is in its log.")
}

// findings converts validation problems, and splits those that block a request from the warnings.
func findings(problems cluster.Problems) (blockers, others []apitypes.Finding) {
	for _, problem := range problems {
		finding := apitypes.Finding{
			Path:     problem.Field(),
			In:       problem.In,
			Source:   problem.Source,
			Line:     problem.Line,
			Message:  problem.Message,
			Severity: problem.Severity,
		}
		if problem.Blocks() {
			blockers = append(blockers, finding)
		} else {
			others = append(others, finding)
		}
	}
	return blockers, others
}

// Huma's validation errors become Problems too. They leave out Huma's copy of the input, which may hold a secret.
func init() {
	huma.NewError = func(status int, message string, causes ...error) huma.StatusError {
		problem := apitypes.NewProblem(status, message)
		for _, cause := range causes {
			if detail, ok := errors.AsType[*huma.ErrorDetail](cause); ok {
				_, path, _ := strings.Cut(detail.Location, ".")
				finding := apitypes.Finding{Path: path, Message: detail.Message}
				// Huma reports a missing field at its parent's path, and names the field only in the message.
				if _, err := fmt.Sscanf(detail.Message, validation.MsgExpectedRequiredProperty, &finding.Path); err == nil {
					finding.Path = strings.TrimPrefix(path+"."+finding.Path, ".")
					finding.Message = "is required"
				}
				problem.Errors = append(problem.Errors, finding)
			}
		}
		return problem
	}
}
