package rollout_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/rollout"
	"slipway.dev/slipway/internal/usecasetest"
)

type Portal = usecasetest.Portal

var run = usecasetest.Run

const (
	acme, hub, git     = usecasetest.Org, usecasetest.HubTarget, usecasetest.GitTarget
	dev, viewer, sre   = usecasetest.Dev, usecasetest.Viewer, usecasetest.SRE
	admin, admin2      = usecasetest.Admin, usecasetest.Admin2
	platform, outsider = usecasetest.PlatformAdmin, usecasetest.GlobexAdmin
)

// create delivers the clusters c1, c2 and so on, on alternating targets.
func create(p *Portal, count int) {
	for i := range count {
		p.Apply(p.Create(fmt.Sprint("c", i+1), []string{hub, git}[i%2]))
	}
}

func labelling(key, value string, waves ...string) rollout.Order {
	return rollout.Order{Change: cluster.RolloutChange{Labels: map[string]*string{key: &value}}, Waves: waves}
}

// runner is a rollout with the means to move it on.
type runner struct {
	*Portal
	t  *testing.T
	id string
}

func start(t *testing.T, p *Portal, by string, order rollout.Order, approvers ...string) runner {
	t.Helper()
	started, err := p.Rollouts.Start(t.Context(), p.As(by), order, "")
	expect.NoError(t, err)
	for _, name := range approvers {
		expect.NoError(t, expect.Err(p.Rollouts.Approve(t.Context(), p.As(name), started.ID, started.Digest)))
	}
	return runner{p, t, started.ID}
}

func (r runner) detail() rollout.Detail {
	r.t.Helper()
	detail, err := r.Rollouts.Rollout(r.t.Context(), r.As(platform), r.id)
	expect.NoError(r.t, err)
	return detail
}

func (r runner) advance() {
	r.t.Helper()
	expect.NoError(r.t, expect.Err(r.Rollouts.Advance(r.t.Context())))
}

// runFor lets Slipway and the GitOps engine work. No controller runs, so a cluster whose spec has changed does not become ready.
func (r runner) runFor(span time.Duration) {
	r.t.Helper()
	for end := time.Now().Add(span); time.Now().Before(end); r.Wait(2 * time.Second) {
		r.advance()
		r.Deliver()
		r.Sync()
	}
}

// expect compares the rollout's state, and each cluster's wave and state.
func (r runner) expect(state cluster.RolloutState, members string) {
	r.t.Helper()
	detail := r.detail()
	var got []string
	for _, m := range detail.Members {
		got = append(got, fmt.Sprint(m.Name, ":", m.Wave, ":", m.State))
	}
	if detail.State != state || strings.Join(got, " ") != members {
		r.t.Fatalf("got %s %v, want %s [%s]\n%+v", detail.State, got, state, members, detail.Members)
	}
}

func (r runner) note(name string) string {
	for _, m := range r.detail().Members {
		if m.Name == name {
			return m.Note
		}
	}
	return ""
}
