package usecasetest

import (
	"io/fs"
	"strings"

	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/cost"
	"slipway.dev/slipway/schemas"
)

// GoldenPath is the name of the template that WriteGoldenPath writes.
const GoldenPath = "golden"

const goldenPath = `driver: capi
settings: {versions: [v1.34.1, v1.33.5], machineTypes: {controlPlane: environment}}
labels: {cni: cilium}
annotations: {example.com/owner: platform}
objects: [addons.yaml]
values: {version: v1.33.5, controlPlane: {replicas: 1}}
expose:
  - {path: version, enum: [v1.34.1, v1.33.5]}
  - {path: workers.machineDeployments.*.replicas, title: Workers, minimum: 1, maximum: 12}
choices:
  - name: size
    default: small
    options:
      - {name: small, values: {workers: {machineDeployments: [{name: workers, class: general, replicas: 2}]}}}
      - {name: large, values: {workers: {machineDeployments: [{name: workers, class: batch, replicas: 6}]}}}
  - name: stage
    default: dev
    options:
      - {name: dev, labels: {env: dev}}
      - {name: prod, labels: {env: prod}, values: {controlPlane: {replicas: 3}}, locked: [version], objects: [backup.yaml]}
`

// WriteGoldenPath writes a template with exposed fields, choices and add-ons, changed by pairs of old and new text, and reloads.
// Its control plane's machines cost 10 a month, small workers 20 and large ones 50.
func (p *Portal) WriteGoldenPath(name string, changes ...string) {
	p.t.Helper()
	class, err := fs.ReadFile(schemas.FS, "capi-starter/clusterclass.yaml")
	p.must(err)
	change := strings.NewReplacer(changes...).Replace
	p.WriteTemplate(name, map[string]string{
		"template.yaml":     change(goldenPath),
		"clusterclass.yaml": change(string(class)),
		"addons.yaml":       change("{apiVersion: v1, kind: ConfigMap, metadata: {name: '${CLUSTER_NAME}-cni'}, data: {in: '${NAMESPACE}'}}\n"),
		"backup.yaml":       "{apiVersion: v1, kind: ConfigMap, metadata: {name: '${CLUSTER_NAME}-backup'}}\n",
	})
	p.Configure(func(cfg *config.Config, _ *config.Org) {
		machines := map[string]float64{"development": 10, "general": 20, "batch": 50}
		cfg.Prices = &cost.Prices{Currency: "EUR", Per: cost.PerMonth, Machines: machines}
	})
}
