package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/validation"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
)

// Unconfirmed is the type of a 401 for a token that works again once the identity provider vouches for its owner.
const Unconfirmed = "/problems/unconfirmed"

// Problem is an error as RFC 9457 has it.
type Problem struct {
	Type   string    `json:"type,omitempty" enum:"/problems/unconfirmed"`
	Title  string    `json:"title"`
	Status int       `json:"status"`
	Detail string    `json:"detail"`
	Errors []Finding `json:"errors,omitempty"`
	// Warnings would not have stopped the request by themselves.
	Warnings []Finding `json:"warnings,omitempty"`
}

// Finding is one thing that is wrong with, or worth knowing about, the input.
type Finding struct {
	Path     string           `json:"path" doc:"A path in the values, or the name of another field of the request."`
	In       cluster.Input    `json:"in,omitempty" doc:"That field. It is left out for the values."`
	Source   string           `json:"source,omitempty" doc:"values, options, an upload's name, --set or --option."`
	Line     int              `json:"line" doc:"The line of the source, or 0 if the problem has none."`
	Message  string           `json:"message"`
	Severity cluster.Severity `json:"severity,omitempty" enum:"warning,notice" doc:"Left out for an error. A notice says what Slipway did to the input."`
}

func (p *Problem) Error() string { return p.Detail }

// GetStatus implements huma.StatusError.
func (p *Problem) GetStatus() int { return p.Status }

// ContentType implements huma.ContentTypeFilter.
func (*Problem) ContentType(string) string { return "application/problem+json" }

// Write sends the problem from outside an API operation.
func (p *Problem) Write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", p.ContentType(""))
	w.WriteHeader(p.Status)
	_ = json.NewEncoder(w).Encode(p) // It fails only when the client has gone.
}

// NewProblem returns a Problem with no findings.
func NewProblem(status int, detail string) *Problem {
	return &Problem{Title: http.StatusText(status), Status: status, Detail: detail}
}

var statuses = map[cluster.Code]int{
	cluster.Unauthenticated: http.StatusUnauthorized,
	cluster.Forbidden:       http.StatusForbidden,
	cluster.NotFound:        http.StatusNotFound,
	cluster.Conflict:        http.StatusConflict,
	cluster.TooLarge:        http.StatusRequestEntityTooLarge,
	cluster.Invalid:         http.StatusUnprocessableEntity,
}

// ProblemFor is the one mapping from errors to responses, for pages too. A fault is logged, and not shown.
func ProblemFor(ctx context.Context, log *slog.Logger, err error) *Problem {
	if refusal, ok := errors.AsType[*cluster.Error](err); ok {
		problem := NewProblem(statuses[refusal.Code], refusal.Message)
		problem.Errors, problem.Warnings = findings(refusal.Problems)
		if errors.Is(err, identity.ErrUnconfirmed) {
			problem.Type = Unconfirmed
		}
		return problem
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return NewProblem(http.StatusRequestEntityTooLarge, "That is too large. Values can be at most 1 MiB.")
	}
	if ctx.Err() == nil {
		log.ErrorContext(ctx, "answering a request", "error", err)
	}
	if outage, ok := errors.AsType[*cluster.Outage](err); ok {
		return NewProblem(http.StatusServiceUnavailable, outage.Message)
	}
	return NewProblem(http.StatusInternalServerError, "Something went wrong on Slipway's side. Try again; the cause is in its log.")
}

func findings(problems cluster.Problems) (blockers, others []Finding) {
	for _, problem := range problems {
		finding := Finding{Path: problem.Field(), In: problem.In, Source: problem.Source, Line: problem.Line, Message: problem.Message, Severity: problem.Severity}
		if problem.Blocks() {
			blockers = append(blockers, finding)
		} else {
			others = append(others, finding)
		}
	}
	return blockers, others
}

// Huma's own errors get the same shape, and lose the copy of the input that they would echo.
func init() {
	huma.NewError = func(status int, message string, causes ...error) huma.StatusError {
		problem := NewProblem(status, message)
		for _, cause := range causes {
			if detail, ok := errors.AsType[*huma.ErrorDetail](cause); ok {
				_, path, _ := strings.Cut(detail.Location, ".")
				finding := Finding{Path: path, Message: detail.Message}
				// Huma places a missing field at its parent.
				if _, err := fmt.Sscanf(detail.Message, validation.MsgExpectedRequiredProperty, &finding.Path); err == nil {
					finding.Path, finding.Message = strings.TrimPrefix(path+"."+finding.Path, "."), "is required"
				}
				problem.Errors = append(problem.Errors, finding)
			}
		}
		return problem
	}
}
