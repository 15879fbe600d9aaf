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

// A sample is a request that a new demo starts with, and the phase that its cluster should reach.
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
	// sampleTimeout bounds the wait for the samples' phases, which are nice to have but not needed.
	sampleTimeout = 30 * time.Second
)

// seedPortal gives the accounts their API tokens. On the first start, it also submits and approves the sample requests.
func seedPortal(ctx context.Context, services web.Services, data Folder, hasHub bool, log *slog.Logger) error {
	callers, err := issueTokens(ctx, services.Identity, data)
	if err != nil {
		return err
	}
	err = wait.PollUntilContextCancel(ctx, pollInterval, true, func(ctx context.Context) (bool, error) {
		return services.Health.Ready(ctx), nil
	})
	if err != nil {
		return err
	}
	if !data.isNew() {
		return nil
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
		if err := s.submitAndApprove(ctx, services.Requests, requester, approver, made.Items); err != nil {
			return fmt.Errorf("requesting the sample %s: %w", s.name, err)
		}
	}
	if hasHub {
		if err := awaitPhases(ctx, services, requester); err != nil && ctx.Err() == nil {
			log.Warn("the sample clusters have not reached their phases", "error", err)
		}
	}
	return errors.Join(ctx.Err(), writePrivate(data.seededMarker(), nil))
}

// submitAndApprove skips the steps that an earlier, interrupted start has already taken. made holds that start's requests.
func (s sample) submitAndApprove(
	ctx context.Context, requests *request.Service, requester, approver identity.Caller, made []cluster.Request,
) error {
	var r cluster.Request
	var err error
	if i := slices.IndexFunc(made, func(r cluster.Request) bool { return r.Spec.Name == s.name }); i >= 0 {
		r = made[i]
	} else {
		r, err = requests.Submit(ctx, requester, s.draft(), "")
	}
	if refusal, ok := errors.AsType[*cluster.Error](err); ok && len(refusal.Problems) > 0 {
		return fmt.Errorf("%w %v", err, refusal.Problems)
	}
	if err != nil {
		return err
	}
	if r.State == cluster.Pending && s.phase != cluster.Requested {
		_, err = requests.Approve(ctx, approver, acme, r.ID, r.Digest)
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
	return wait.PollUntilContextTimeout(ctx, pollInterval, sampleTimeout, true, func(ctx context.Context) (bool, error) {
		for _, s := range samples {
			c, err := services.Fleet.Cluster(ctx, caller, acme, s.name)
			if err != nil {
				return false, err
			}
			if c.Phase != s.phase {
				return false, nil
			}
		}
		unmanaged, err := services.Fleet.Cluster(ctx, caller, acme, unmanagedName)
		return err == nil && unmanaged.Phase == cluster.Ready, nil
	})
}
