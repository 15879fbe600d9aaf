package capi_test

import (
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/drivertest"
)

// everyField sets each field that both API versions have.
const everyField = `
version: v1.33.5
controlPlane:
  replicas: 3
  metadata: {labels: {tier: ""}, annotations: {example.com/note: hello}}
  variables: {overrides: [{name: alwaysPullImages, value: false}]}
  deletion: {nodeDrainTimeoutSeconds: 0, nodeVolumeDetachTimeoutSeconds: 60, nodeDeletionTimeoutSeconds: 90}
  readinessGates: [{conditionType: Sick, polarity: Negative}]
  healthCheck: {enabled: true, checks: {nodeStartupTimeoutSeconds: 600}}
workers:
  machineDeployments:
    - name: md.0
      class: batch
      replicas: 0
      failureDomain: a
      minReadySeconds: 5
      variables: {overrides: [{name: nodeLabels, value: {}}, {name: environment, value: staging}]}
      deletion: {order: Oldest, nodeDrainTimeoutSeconds: 300}
      rollout: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 20%, maxUnavailable: 0}}}
      healthCheck:
        checks:
          unhealthyNodeConditions: [{type: Ready, status: "False", timeoutSeconds: 300}]
        remediation:
          maxInFlight: 1
          triggerIf: {unhealthyLessThanOrEqualTo: 40%, unhealthyInRange: "[1-3]"}
          templateRef: {apiVersion: example.com/v1, kind: RebootTemplate, name: reboot}
variables:
  environment: production
  alwaysPullImages: true
  imageCleanup: {startPercent: 90}
  apiServerNames: []
  nodeLabels: {example.com/cost.centre: "0123"}
clusterNetwork:
  pods: {cidrBlocks: [192.168.0.0/16]}
  services: {cidrBlocks: [10.128.0.0/12]}
  serviceDomain: cluster.local
  apiServerPort: 6443
`

func TestConformance(t *testing.T) {
	cases := []drivertest.Case{
		{Name: "the starter with no values", Template: starter(t)},
		{Name: "the starter with every field", Template: starter(t), Spec: cluster.Spec{Values: everyField, Labels: map[string]string{"cni": "calico"}}},
	}
	for name, variables := range map[string]string{
		"capi-aws-ci-default-v1beta1":      "{region: eu-west-1, vpcAZUsageLimit: 1}",
		"capi-docker-e2e-cel-v1beta1":      "{kubeadmControlPlaneMaxSurge: 0, controlPlaneTaint: false}",
		"capi-docker-e2e-cel-v1beta2":      "{kubeadmControlPlaneMaxSurge: 0, preLoadImages: [pause]}",
		"capi-docker-quick-start-v1beta2":  "{podSecurityStandard: {enabled: false}}",
		"capi-hetzner-quick-start-v1beta2": "{hcloudSSHKeyName: [{name: admin}]}",
		"capi-turtles-azure-aks-v1beta2":   "{location: uksouth, resourceGroup: acme}",
	} {
		template := drivertest.FromCorpus(t, d, name)
		cases = append(cases, drivertest.Case{Template: template, Spec: cluster.Spec{Values: template.Starter + "version: v1.33.5\nvariables: " + variables + "\n"}})
	}
	drivertest.Run(t, drivertest.Suite{
		Driver:   d,
		Cases:    cases,
		Catalogs: []driver.HubSnapshot{admitting(t, "v1.35.0"), admitting(t, "v1.35.0, v1.35.1")},
		Hubs:     []drivertest.Hub{{CRDs: []string{"capi"}}, {CRDs: []string{"capi-v1beta1-only"}}},
		Success:  success, SlowStart: slowStart, Failure: failure, Deletion: deletion,
	})
}
