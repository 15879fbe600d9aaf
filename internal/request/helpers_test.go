package request_test

import (
	"io/fs"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/internal/usecasetest"
	"slipway.dev/slipway/schemas"
)

type Portal = usecasetest.Portal

var run = usecasetest.Run

const (
	acme, hub, git        = usecasetest.Org, usecasetest.HubTarget, usecasetest.GitTarget
	dev, dev2, viewer     = usecasetest.Dev, usecasetest.Dev2, usecasetest.Viewer
	admin, admin2, admin3 = usecasetest.Admin, usecasetest.Admin2, usecasetest.Admin3
	sre, outsider         = usecasetest.SRE, usecasetest.GlobexAdmin
)

// Paths in a Cluster API Cluster.
const (
	liveWorkers      = "spec.topology.workers.machineDeployments[0].replicas"
	liveControlPlane = "spec.topology.controlPlane.replicas"
	liveVersion      = "spec.topology.version"
)

// production is the demo's rule.
var production = config.ApprovalRule{Name: "production", When: `[labels, oldLabels].exists(l, l.?env.orValue("") == "prod")`, Approvals: new(2)}

var destructive = config.ApprovalRule{Name: "destructive", When: "destructive", Approvals: new(2)}

func onBothTargets(t *testing.T, test func(t *testing.T, p *Portal, target string), drivers ...string) {
	t.Parallel()
	for _, target := range []string{hub, git} {
		t.Run(target, func(t *testing.T) {
			run(t, func(t *testing.T, p *Portal) { test(t, p, target) }, drivers...)
		})
	}
}

func withValues(draft request.Draft, values string) request.Draft {
	draft.Spec.Values = values
	return draft
}

func withLabel(draft request.Draft, key, value string) request.Draft {
	draft.Spec.Labels = map[string]string{key: value}
	return draft
}

func withLifetime(draft request.Draft, lifetime string) request.Draft {
	draft.Spec.Lifetime = lifetime
	return draft
}

func withTemplate(draft request.Draft, template string) request.Draft {
	draft.Spec.Template = template
	return draft
}

func workers(replicas string) string {
	return "workers:\n  machineDeployments:\n    - name: workers\n      class: general\n      replicas: " + replicas + "\n"
}

// copyTemplate writes a built-in template's files into a folder of another name, with some replaced.
func copyTemplate(t *testing.T, p *Portal, from, to string, replaced map[string]string) {
	t.Helper()
	names, err := fs.Glob(schemas.FS, from+"/*")
	expect.NoError(t, err)
	files := map[string]string{}
	for _, name := range names {
		content, err := fs.ReadFile(schemas.FS, name)
		expect.NoError(t, err)
		files[strings.TrimPrefix(name, from+"/")] = string(content)
	}
	p.WriteTemplate(to, files)
	p.WriteTemplate(to, replaced)
}

func lock(p *Portal, template string, paths ...cluster.Path) {
	p.Configure(func(_ *config.Config, org *config.Org) {
		org.Presets = []config.ValuesLayer{{Templates: []string{template}, Locked: paths}}
	})
}

func limitNodes(p *Portal, nodes int) {
	p.Configure(func(_ *config.Config, org *config.Org) { org.Quota.Nodes = &nodes })
}

func driftDraft(t *testing.T, p *Portal, name string, way request.DriftResolution) request.Draft {
	t.Helper()
	draft, err := p.Requests.DraftOfDrift(t.Context(), p.As(dev), acme, name, way)
	expect.NoError(t, err)
	return draft
}

func handEditDraft(t *testing.T, p *Portal, name string) request.Draft {
	t.Helper()
	draft, err := p.Requests.DraftOfDrift(t.Context(), p.As(dev), acme, name, request.AcceptHandEdits)
	expect.NoError(t, err)
	return draft
}

func withdraw(t *testing.T, p *Portal, r cluster.Request) cluster.Request {
	t.Helper()
	r, err := p.Requests.Withdraw(t.Context(), p.As(dev), acme, r.ID)
	expect.NoError(t, err)
	p.Tick()
	return r
}

// destructiveChanges returns the lines of a review that are marked so.
func destructiveChanges(plan cluster.Plan) (lines []string) {
	for _, change := range plan.Changes {
		if change.Destructive {
			lines = append(lines, change.Text)
		}
	}
	return lines
}

// foreignCluster is a Cluster that someone has made without Slipway.
func foreignCluster(name, spec string) string {
	return `
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: ` + name + `, namespace: org-acme}
spec:
  ` + spec + `
  topology:
    classRef: {name: starter}
    version: v1.33.5
    controlPlane: {replicas: 1}
    workers: {machineDeployments: [{name: workers, class: general, replicas: 3}]}
`
}

func adoptionOf(name string) request.Draft {
	return request.DraftOfAdoption(cluster.Spec{Org: acme, Name: name}, "", "")
}
