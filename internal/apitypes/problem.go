package apitypes

import (
	"encoding/json"
	"net/http"

	"slipway.dev/slipway/internal/cluster"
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

// NewProblem returns a Problem with no findings.
func NewProblem(status int, detail string) *Problem {
	return &Problem{Title: http.StatusText(status), Status: status, Detail: detail}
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
