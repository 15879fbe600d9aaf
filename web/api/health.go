package api

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/health"
	"slipway.dev/slipway/internal/identity"
)

// Health reports on the config, identity provider, hubs, targets, queues and templates.
type Health struct {
	Config    []Check `json:"config"`
	SignIn    []Check `json:"signIn"`
	Hubs      []Check `json:"hubs"`
	Targets   []Check `json:"targets"`
	Database  []Check `json:"database"`
	Queues    []Check `json:"queues"`
	Templates []Check `json:"templates"`
}

// Check is the health of one dependency, such as a hub or a Git repository.
type Check struct {
	Name    string    `json:"name"`
	Summary string    `json:"summary"`
	Cause   string    `json:"cause,omitempty" doc:"Only a part with a fault has one."`
	Since   time.Time `json:"since,omitzero" required:"false"`
}

func (h *handlers) health(ctx context.Context, caller identity.Caller, _ *struct{}) (*reply[Health], error) {
	report, err := h.Health.Report(ctx, caller)
	convert := func(checks []health.DependencyStatus) []Check {
		return convertAll(checks, func(check health.DependencyStatus) Check { return Check(check) })
	}
	return &reply[Health]{Health{
		Config: convert(report.Config), SignIn: convert(report.SignIn), Hubs: convert(report.Hubs),
		Database: convert(report.Database),
		Targets:  convert(report.Targets), Queues: convert(report.Queues), Templates: convert(report.Templates),
	}}, err
}
