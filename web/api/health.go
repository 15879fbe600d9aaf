package api

import (
	"context"
	"time"

	"slipway.dev/slipway/internal/portal"
)

// Health is the state of all that Slipway depends on.
type Health struct {
	Config    []Check `json:"config"`
	SignIn    []Check `json:"signIn"`
	Hubs      []Check `json:"hubs"`
	Targets   []Check `json:"targets"`
	Queues    []Check `json:"queues"`
	Templates []Check `json:"templates"`
}

// Check is the state of one part.
type Check struct {
	Name    string    `json:"name"`
	Summary string    `json:"summary"`
	Cause   string    `json:"cause,omitempty" doc:"Only a part with a fault has one."`
	Since   time.Time `json:"since,omitzero" required:"false"`
}

func (h *handlers) health(ctx context.Context, caller portal.Caller, _ *struct{}) (*reply[Health], error) {
	health, err := h.portal.Health(ctx, caller)
	if err != nil {
		return nil, err
	}
	convert := func(checks []portal.Check) []Check {
		return listOf(checks, "", func(check portal.Check) Check { return Check(check) }).Body.Items
	}
	return &reply[Health]{Health{
		Config: convert(health.Config), SignIn: convert(health.SignIn), Hubs: convert(health.Hubs),
		Targets: convert(health.Targets), Queues: convert(health.Queues), Templates: convert(health.Templates),
	}}, nil
}
