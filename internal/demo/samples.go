package demo

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/demo/sim"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/web"
)

// A sample is a request that a new demo starts with, and the phase that its cluster settles in.
type sample struct {
	name, target, reason, values string
	outcome                      sim.Outcome
	phase                        cluster.Phase
}

var samples = []sample{
	{
		name: "storefront", target: hubTarget, phase: cluster.Ready,
		reason: "Production for the web shop.",
		values: "variables:\n  environment: production\ncontrolPlane:\n  replicas: 3 # survives the loss of one machine\n",
	},
	{
		name: "payments-staging", target: gitTarget, phase: cluster.Ready,
		reason: "Staging for the payments service, kept in Git for the auditors.",
		values: "version: v1.33.5 # the same as production\nvariables:\n  environment: staging\n  alwaysPullImages: true\n",
	},
	{
		name: "analytics", target: hubTarget, outcome: sim.Slow, phase: cluster.Provisioning,
		reason: "Nightly reports.",
		values: "workers:\n  machineDeployments:\n    - name: reports\n      class: batch\n      replicas: 4\n",
	},
	{
		name: "load-test", target: hubTarget, outcome: sim.Fail, phase: cluster.Failed,
		reason: "A load test before the sale.",
		values: "workers:\n  machineDeployments:\n    - name: generators\n      class: batch\n      replicas: 12\n",
	},
	{
		name: "search-preview", target: gitTarget, phase: cluster.Requested,
		reason: "To try the new search index with real traffic.",
		values: "variables:\n  environment: staging\n  nodeLabels:\n    team: search\n",
	},
}

const (
	pollInterval = 50 * time.Millisecond
	// settleTime bounds the wait for the samples' phases, which are nice to have but not needed.
	settleTime = 30 * time.Second
)

// furnish gives the accounts their tokens and, on a first start, makes the samples as a user would.
func furnish(ctx context.Context, services web.Services, data Folder, hasHub bool, log *slog.Logger) error {
	callers, err := issueTokens(ctx, services.Identity, data)
	if err != nil {
		return err
	}
	err = wait.PollUntilContextCancel(ctx, pollInterval, true, func(ctx context.Context) (bool, error) { return services.Health.Ready(ctx), nil })
	if err != nil || !data.isNew() {
		return err
	}
	requester, approver := callers["acme-dev"], callers["acme-admin"]
	made, err := services.Requests.List(ctx, requester, request.Query{Org: acme, Mine: true, Limit: len(samples)})
	if err != nil {
		return err
	}
	for _, s := range samples {
		if !hasHub && s.target == hubTarget {
			continue
		}
		if err := s.request(ctx, services, requester, approver, made.Items); err != nil {
			return fmt.Errorf("requesting the sample %s: %w", s.name, err)
		}
	}
	if hasHub {
		if err := awaitPhases(ctx, services, requester); err != nil && ctx.Err() == nil {
			log.Warn("the sample clusters have not reached their phases", "error", err)
		}
	}
	return errors.Join(ctx.Err(), writePrivate(data.furnished(), nil))
}

// request carries on from what a start that was cut short has made.
func (s sample) request(ctx context.Context, services web.Services, requester, approver identity.Caller, made []cluster.Request) (err error) {
	var request cluster.Request
	if i := slices.IndexFunc(made, func(r cluster.Request) bool { return r.Spec.Name == s.name }); i >= 0 {
		request = made[i]
	} else if request, err = services.Requests.Submit(ctx, requester, s.draft(), ""); err != nil {
		if refusal, ok := errors.AsType[*cluster.Error](err); ok && len(refusal.Problems) > 0 {
			return fmt.Errorf("%w %v", err, refusal.Problems)
		}
		return err
	}
	if request.State == cluster.Pending && s.phase != cluster.Requested {
		_, err = services.Requests.Approve(ctx, approver, acme, request.ID, request.Digest)
	}
	return err
}

func (s sample) draft() request.Draft {
	spec := cluster.Spec{Org: acme, Name: s.name, Template: "capi-starter", Target: s.target, Values: s.values}
	if s.outcome != "" {
		spec.Labels = map[string]string{sim.OutcomeLabel: string(s.outcome)}
	}
	return request.Draft{Operation: cluster.Create, Spec: spec, Reason: s.reason}
}

func awaitPhases(ctx context.Context, services web.Services, caller identity.Caller) error {
	return wait.PollUntilContextTimeout(ctx, pollInterval, settleTime, true, func(ctx context.Context) (bool, error) {
		for _, s := range samples {
			if c, err := services.Fleet.Cluster(ctx, caller, acme, s.name); err != nil || c.Phase != s.phase {
				return false, err
			}
		}
		stranger, err := services.Fleet.Cluster(ctx, caller, acme, strangerName)
		return err == nil && stranger.Phase == cluster.Ready, nil
	})
}
