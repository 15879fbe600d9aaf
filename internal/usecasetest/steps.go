package usecasetest

import (
	"context"
	"errors"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/hub/hubtest"
	"slipway.dev/slipway/internal/request"
)

// starters are the fewest values that each back end's built-in template needs.
var starters = map[string]cluster.Spec{
	"capi": {Template: "capi-starter"},
	"k0rdent": {Template: "k0rdent-aws", Values: `region: us-east-2
controlPlane:
  instanceType: t3.medium
worker:
  instanceType: t3.medium
`},
	"giantswarm": {Template: "giantswarm-starter", Values: `global:
  release:
    version: 34.5.0
  providerSpecific:
    region: eu-west-1
  nodePools:
    general:
      instanceType: m6i.xlarge
      minSize: 2
      maxSize: 2
`},
	"rosa": {Template: "rosa", Values: `version: 4.20.0
region: us-east-1
defaultMachinePoolSpec:
  instanceType: m5.xlarge
machinePools:
  general:
    instanceType: m5.xlarge
    replicas: 2
rosaNetworkRef:
  name: network
rosaRoleConfigRef:
  name: roles
`},
	"hive": {Template: "hive-deployment", Values: `openshiftVersion: 4.20.24
baseDomain: example.com
platform:
  aws:
    region: us-east-1
`},
}

// Create drafts a cluster of the hub's first back end. The edits are in the syntax of --set.
func (p *Portal) Create(name, target string, edits ...string) request.Draft {
	spec := starters[p.file.Hubs[0].Drivers[0]]
	spec.Org, spec.Name, spec.Target = Org, name, target
	return request.Draft{Operation: cluster.Create, Spec: spec, Set: edits}
}

// Update drafts edits to a cluster's current revision.
func (p *Portal) Update(name string, edits ...string) request.Draft {
	p.t.Helper()
	draft, err := p.Requests.DraftOfCluster(p.ctx, p.As(Dev), Org, name, cluster.Update)
	p.must(err)
	draft.Set = edits
	return draft
}

// Delete drafts a cluster's deletion.
func (p *Portal) Delete(name string) request.Draft {
	p.t.Helper()
	draft, err := p.Requests.DraftOfCluster(p.ctx, p.As(Dev), Org, name, cluster.Delete)
	p.must(err)
	return draft
}

// Review reviews a draft as its requester.
func (p *Portal) Review(draft request.Draft) request.Preview {
	p.t.Helper()
	preview, err := p.Requests.Review(p.ctx, p.As(requesterOf(draft)), draft)
	p.must(err)
	return preview
}

// requesterOf is Dev, unless the draft takes an admin. Admin3 approves nothing.
func requesterOf(draft request.Draft) string {
	if draft.Operation == cluster.Adopt {
		return Admin3
	}
	return Dev
}

// TrySubmit submits a draft as Dev or, if it is an adoption, as Admin3.
func (p *Portal) TrySubmit(draft request.Draft) (cluster.Request, error) {
	defer p.Tick()
	return p.Requests.Submit(p.ctx, p.As(requesterOf(draft)), draft, "")
}

// Submit is TrySubmit for a draft that must be accepted.
func (p *Portal) Submit(draft request.Draft) cluster.Request {
	p.t.Helper()
	r, err := p.TrySubmit(draft)
	if err != nil {
		p.t.Fatalf("submitting: %s", expect.Explain(err))
	}
	return r
}

// TryApprove approves the digest of a request as it is given.
func (p *Portal) TryApprove(r cluster.Request, by string) (cluster.Request, error) {
	defer p.Tick()
	return p.Requests.Approve(p.ctx, p.As(by), r.Spec.Org, r.ID, r.Digest)
}

// Approve has each of the people approve a request. With none named, Admin does.
func (p *Portal) Approve(r cluster.Request, by ...string) cluster.Request {
	p.t.Helper()
	if len(by) == 0 {
		by = []string{Admin}
	}
	for _, name := range by {
		var err error
		r, err = p.TryApprove(r, name)
		p.must(err)
	}
	return r
}

// Deliver makes one attempt at each delivery that is due.
func (p *Portal) Deliver() {
	p.t.Helper()
	p.must(p.worker.DeliverDue(p.ctx))
	p.Tick()
}

// ShutDownDuringWrite attempts the deliveries that are due, and shuts the worker down in its first write to the hub.
func (p *Portal) ShutDownDuringWrite() {
	ctx, shutDown := context.WithCancel(p.ctx)
	defer shutDown()
	p.Hub.Intercept(func(hubtest.Call) error {
		shutDown()
		return errors.New("use of closed network connection")
	})
	p.must(p.worker.DeliverDue(ctx))
	p.Hub.Intercept(nil)
}

// Finish delivers, and syncs the hub with Git, until a request has left the queue.
func (p *Portal) Finish(r cluster.Request) cluster.Request {
	p.t.Helper()
	for range 10 {
		p.Deliver()
		if r.Spec.Target == GitTarget {
			p.Sync()
		}
		r = p.Stored(r)
		if !r.State.InDeliveryQueue() {
			return r
		}
		p.Wait(2 * time.Second)
	}
	p.t.Fatalf("the request is still %s: %s", r.State, r.Outcome)
	return r
}

// Apply takes a draft through the approvals that it needs, to its delivery. A Cluster API cluster then becomes ready.
func (p *Portal) Apply(draft request.Draft) cluster.Request {
	p.t.Helper()
	r := p.Submit(draft)
	for _, admin := range []string{Admin, Admin2, PlatformAdmin} {
		if r.State == cluster.Pending {
			r = p.Approve(r, admin)
		}
	}
	r = p.Finish(r)
	if r.State != cluster.Delivered {
		p.t.Fatalf("the request is %s: %s", r.State, r.Outcome)
	}
	if draft.Operation == cluster.Delete {
		p.Wait(time.Second) // For the sweeper.
	} else if p.Cluster(r.Spec.Name).Driver == "capi" {
		p.MarkReady(r.Plan.MainObject().Ref)
	}
	return r
}

// Stored reads a request again.
func (p *Portal) Stored(r cluster.Request) cluster.Request {
	p.t.Helper()
	r, err := p.Store.Request(p.ctx, r.Spec.Org, r.ID)
	p.must(err)
	return r
}

// Detail is a request as its page shows it to a person.
func (p *Portal) Detail(r cluster.Request, to string) request.Detail {
	p.t.Helper()
	detail, err := p.Requests.Request(p.ctx, p.As(to), r.Spec.Org, r.ID)
	p.must(err)
	return detail
}

// Cluster reads one of acme's clusters.
func (p *Portal) Cluster(name string) cluster.Cluster {
	p.t.Helper()
	c, err := p.Store.Cluster(p.ctx, Org, name)
	p.must(err)
	return c
}

// Revision returns the request that delivered a cluster's current revision.
func (p *Portal) Revision(name string) cluster.Request {
	p.t.Helper()
	c := p.Cluster(name)
	r, err := p.Store.Revision(p.ctx, c.ID, c.Revision)
	p.must(err)
	return r
}

// EnforceDeadlines lapses the requests and expires the clusters that are due.
func (p *Portal) EnforceDeadlines() {
	p.t.Helper()
	p.must(p.Requests.EnforceDeadlines(p.ctx, time.Now()))
	p.Tick()
}
