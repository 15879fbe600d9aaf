package rosa_test

import (
	"strings"
	"testing"

	"slipway.dev/slipway/internal/driver/drivertest"
)

const everyField = existing + `
endpointAccess: Public
defaultMachinePoolSpec: {instanceType: m5.xlarge, volumeSize: 100, autoscaling: {minReplicas: 2, maxReplicas: 4}}
network: {machineCIDR: 10.0.0.0/16, podCIDR: 10.128.0.0/14, serviceCIDR: 172.30.0.0/16, hostPrefix: 23, networkType: Other}
workerRoleARN: arn:aws:iam::012345678901:role/own-worker
versionGate: AlwaysAcknowledge
channel: stable-4.19
channelGroup: stable
domainPrefix: shop
billingAccount: 012345678901
additionalTags: {cost centre: "0123", empty: ""}
fips: Enabled
etcdEncryptionKMSARN: arn:aws:kms:us-west-2:012345678901:key/12345678-1234-4234-8234-123456789abc
auditLogRoleARN: arn:aws:iam::012345678901:role/audit
trustPolicyExternalID: shop/1
provisionShardID: shard
enableExternalAuthProviders: true
externalAuthProviders:
  - name: staff
    issuer: {issuerURL: "https://login.example.com", audiences: [console], issuerCertificateAuthority: {name: staff-ca}}
    claimMappings: {username: {claim: email}, groups: {claim: groups, prefix: "staff:"}}
    claimValidationRules: [{requiredClaim: {claim: tenant, requiredValue: acme}}]
    oidcClients: [{componentName: console, componentNamespace: openshift-console, clientID: console, clientSecret: {name: console}}]
clusterRegistryConfig:
  registrySources: {allowedRegistries: [registry.example.com], insecureRegistries: [old.example.com]}
  allowedRegistriesForImport: [{domainName: registry.example.com, insecure: false}]
  additionalTrustedCAs: {registry.example.com: pem}
autoNode: {mode: Enabled, roleARN: "arn:aws:iam::012345678901:role/karpenter"}
cloudWatchlogForwarder: {cloudWatchLogGroupName: shop, cloudWatchLogRoleArn: "arn:aws:iam::012345678901:role/logs", applications: [audit-webhook], groupLogIDs: [api]}
s3LogForwarder: {s3ConfigBucketName: logs, s3ConfigBucketPrefix: shop, applications: [audit-webhook], groupLogIDs: [api]}
machinePools:
  idle: {instanceType: m5.xlarge, replicas: 0}
  gpu:
    instanceType: g4dn.xlarge
    autoscaling: {minReplicas: 0, maxReplicas: 3}
    labels: {example.com/gpu: ""}
    taints: [{key: example.com/gpu, value: "true", effect: NoSchedule}]
    tuningConfigs: [hugepages]
    version: 4.17.0
    subnet: subnet-private
    availabilityZone: us-west-2a
    volumeSize: 76
    imageType: Default
    autoRepair: false
    nodeDrainGracePeriod: 168h
    updateConfig: {rollingUpdate: {maxSurge: 0, maxUnavailable: 20%}}
    capacityReservationID: cr-1
    additionalSecurityGroups: [sg-1]
    additionalTags: {team: ml}
`

const everyOption = `
network: {availabilityZones: [us-east-1a, us-east-1b], cidrBlock: 10.0.0.0/20, stackName: shop, stackTags: {team: shop}}
roleConfig:
  oidcProviderType: Unmanaged
  accountRoleConfig:
    {prefix: shop, version: 4.20.0, path: /shop/, permissionsBoundaryARN: bound, trustPolicyExternalID: shop/1, sharedVPCConfig: {routeRoleARN: a, vpcEndpointRoleArn: b}}
  operatorRoleConfig: {prefix: ops, oidcID: 23soa1b, permissionsBoundaryARN: bound, sharedVPCConfig: {routeRoleARN: a, vpcEndpointRoleArn: b}}
`

func TestConformance(t *testing.T) {
	fields, options := withExisting(t), starter(t)
	fields.Name, fields.Spec.Values, fields.Spec.Labels = "every field", everyField, map[string]string{"tier": "gold"}
	options.Name, options.Spec.Options = "every option, and the longest names", everyOption
	options.Spec.Name = strings.Repeat("n", 54)
	options.Spec.Values += "machinePools: {fifteen-letters: {instanceType: m5.xlarge}}\n"
	options.Env = credential(`{"identityKind": "AWSClusterStaticIdentity", "identityName": "acme", "secretStore": "vault", "secretPath": "acme/ocm"}`)
	drivertest.Run(t, drivertest.Suite{
		Driver: d,
		Cases:  []drivertest.Case{starter(t), fields, options},
		// Hive's folder has the ExternalSecret.
		Hubs:    []drivertest.Hub{{CRDs: []string{"capi", "rosa", "hive"}}},
		Success: success, SlowStart: slowStart, Failure: failure, Deletion: deletion,
	})
}
