package apitypes

import (
	"encoding/json"
	"net/http"

	"slipway.dev/slipway/internal/cluster"
)

// Unconfirmed is the Problem type of a 401 whose token works again once the identity provider confirms its owner.
const Unconfirmed = "/problems/unconfirmed"

// UntrustedJob is the Problem type of a 401 for a CI job's token.
const UntrustedJob = "/problems/untrusted-job"

// Problem is the body of an error response, in the format of RFC 9457.
type Problem struct {
	Type   string    `json:"type,omitempty" enum:"/problems/unconfirmed,/problems/untrusted-job"`
	Title  string    `json:"title"`
	Status int       `json:"status"`
	Detail string    `json:"detail"`
	Errors []Finding `json:"errors,omitempty"`
	// Warnings are findings that do not block the request.
	Warnings []Finding `json:"warnings,omitempty"`
}

// Finding is one error or warning about a request's input, with the field and line that it concerns.
type Finding struct {
	Path     string            `json:"path" doc:"A path in the values, or the name of another field of the request."`
	In       cluster.InputPart `json:"in,omitempty" doc:"That field. It is left out for the values."`
	Source   string            `json:"source,omitempty" doc:"values, options, an upload's name, --set or --option."`
	Line     int               `json:"line" doc:"The line of the source, or 0 if the problem has none."`
	Message  string            `json:"message"`
	Severity cluster.Severity  `json:"severity,omitempty" enum:"warning,notice" doc:"Left out for an error. A notice reports an edit."`
}

// NewProblem returns a Problem with an HTTP status and a message for the user.
func NewProblem(status int, detail string) *Problem {
	return &Problem{Title: http.StatusText(status), Status: status, Detail: detail}
}

func (p *Problem) Error() string { return p.Detail }

// GetStatus implements huma.StatusError.
func (p *Problem) GetStatus() int { return p.Status }

// ContentType implements huma.ContentTypeFilter.
func (*Problem) ContentType(string) string { return "application/problem+json" }

// Write sends the problem as an HTTP response. It is for middleware and other code outside Huma's operations.
func (p *Problem) Write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", p.ContentType(""))
	w.WriteHeader(p.Status)
	_ = json.NewEncoder(w).Encode(p) // It fails only when the client has gone.
}
