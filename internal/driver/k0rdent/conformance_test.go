package k0rdent_test

import (
	"testing"

	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/drivertest"
)

const everyOption = `
services:
  - name: cert-manager
    namespace: cert-manager
    template: cert-manager-1-18-2
    templateChain: cert-manager
    version: 1.18.2
    helmAction: Install
    helmOptions: {wait: true}
    values: |
      host: {{ .Cluster.spec.controlPlaneEndpoint.host }}
    valuesFrom: [{kind: Secret, name: issuer}]
  - name: ingress
    template: cert-manager-1-18-2
    disable: true
    dependsOn: [{name: cert-manager, namespace: cert-manager}]
cleanupOnDeletion: true
propagateCredentials: false
clusterAuth: staff
auditPolicy: strict
dataSource: shared
ipamClaim: {ref: addresses}
`

func TestConformance(t *testing.T) {
	full := order(t)
	full.Name, full.Spec.Options, full.Spec.Labels = "every option", everyOption, map[string]string{"cni": "calico"}
	full.Spec.Values += "clusterLabels: {tier: 1.40}\n"
	cases := []drivertest.Case{order(t), full}
	for name, text := range map[string]string{
		"aws-eks":                 "region: us-east-2",
		"aws-standalone-cp":       "{region: us-east-2, controlPlane: {instanceType: t3.small}, worker: {instanceType: t3.small}}",
		"azure-aks":               "{location: westus, machinePools: {user: {count: 2}}}",
		"azure-standalone-cp":     "{location: westus, subscriptionID: 0123, controlPlane: {vmSize: A4}, worker: {vmSize: A4}}",
		"docker-hosted-cp":        "",
		"gcp-gke":                 "{project: acme, region: us-east4, workersNumber: 3}",
		"openstack-standalone-cp": "{identityRef: {cloudName: openstack, region: one}, controlPlane: {flavor: m1}, worker: {flavor: m1}}",
		"vsphere-standalone-cp":   "vsphere: {server: vcenter.example.com}",
	} {
		c := order(t)
		c.Template, c.Spec.Values = drivertest.FromCorpus(t, d, "k0rdent-"+name), text
		cases = append(cases, c)
	}
	for i, c := range cases {
		cases[i].Env.Hub = hubFor(t, c, object(t, "ServiceTemplate", "cert-manager-1-18-2", "status: {valid: true}"))
	}
	drivertest.Run(t, drivertest.Suite{
		Driver: d, Cases: cases, Hubs: []drivertest.Hub{{CRDs: []string{"k0rdent"}}},
		Catalogs: []driver.HubSnapshot{
			hubFor(t, full),
			hubFor(t, full, object(t, "ServiceTemplate", "velero-1-0-0", "status: {valid: true}")),
		},
		Success: success, SlowStart: slowStart, Failure: failure, Deletion: deletion,
	})
}
