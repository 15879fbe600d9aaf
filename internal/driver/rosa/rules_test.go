package rosa_test

import (
	"fmt"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/driver/drivertest"
)

func gpu(fields string) string {
	return "machinePools: {gpu: {instanceType: m5.xlarge, " + fields + "}}"
}

func provider(fields string) string {
	return "externalAuthProviders: [{name: a, issuer: {issuerURL: 'https://a', audiences: [a]}, " + fields + "}]"
}

func TestValuesThatTheHubWouldRefuseOrDropAreProblems(t *testing.T) {
	const client = "{componentName: a, componentNamespace: b, clientID: c, clientSecret: {name: d}}"
	var tags []string
	for i := range 51 {
		tags = append(tags, fmt.Sprintf("t%d: a", i))
	}
	c := withExisting(t)
	for text, want := range map[string]string{
		"version: v4.19.2":                                           "version: must be three numbers",
		"version: 4.20":                                              "version: must be three numbers",
		"version: 4.13.9":                                            "version: must be 4.14.0 or later",
		"versionGate: Acknowledge":                                   "versionGate: warning: is reset by the controller",
		"domainPrefix: 1shop":                                        "domainPrefix: ",
		"billingAccount: 123":                                        "billingAccount: ",
		"fips: Enabled":                                              "etcdEncryptionKMSARN: is required when fips",
		"etcdEncryptionKMSARN: alias/key":                            "etcdEncryptionKMSARN: must be the ARN of a KMS key",
		"network: {podCIDR: 10.0.0.0}":                               "network.podCIDR: ",
		"oidcID: null":                                               "oidcID: is required with existing roles",
		"subnets: null":                                              "subnets: is required along with availabilityZones",
		"availabilityZones: []":                                      "availabilityZones: is required along with subnets",
		"availabilityZones: [eu-west-1a]":                            "availabilityZones[0]: warning: is not a zone of us-west-2",
		"subnets: [subnet-private]":                                  "subnets: warning: should hold a private and a public",
		"endpointAccess: Private":                                    "subnets: warning: should hold one private",
		"additionalTags: {'aws:a': b}":                               `additionalTags.aws:a: cannot start with "aws:"`,
		"additionalTags: {a: 'b,c'}":                                 "additionalTags.a: may hold only",
		"additionalTags: {" + strings.Join(tags, ", ") + "}":         "additionalTags: ",
		"additionalTags: {a: " + strings.Repeat("b", 257) + "}":      "additionalTags.a: must be at most 256",
		"additionalTags: {" + strings.Repeat("a", 129) + ": b}":      "must have a name of 1 to 128",
		"network: {machineCIDR: 10.0.0.0/8, podCIDR: 10.128.0.0/14}": "network.podCIDR: warning: overlaps 10.0.0.0/8",
		"defaultMachinePoolSpec: {volumeSize: 74}":                   "defaultMachinePoolSpec.volumeSize: ",
		"defaultMachinePoolSpec: {autoscaling: {minReplicas: 3, maxReplicas: 2}}":                    "defaultMachinePoolSpec.autoscaling.minReplicas: must be at most maxReplicas",
		"clusterRegistryConfig: {registrySources: {allowedRegistries: [a], blockedRegistries: [b]}}": "blockedRegistries: cannot be set along with",

		"etcdEncryptionKMSARN: arn:aws:kms:us-west-2:012345678901:key/12345678-1234-1234-1234-123456789abc": "must be the ARN of a KMS key",

		"enableExternalAuthProviders: true\n" + provider("claimValidationRules: [{requiredClaim: {claim: a, requiredValue: b}}]"):     "claimValidationRules: needs claimMappings",
		"enableExternalAuthProviders: true\n" + provider("oidcClients: ["+strings.Replace(client, "{", "{extraScopes: [a], ", 1)+"]"): "extraScopes: has no effect",

		"enableExternalAuthProviders: true\n" + provider("oidcClients: ["+strings.Replace(client, "{name: d}", "{name: ''}", 1)+"]"): "clientSecret.name: is required",

		provider(""): "externalAuthProviders: needs enableExternalAuthProviders",
		"enableExternalAuthProviders: true\n" + provider("claimMappings: {username: {claim: a, prefixPolicy: Prefix}}"): "username.prefix: must be set when",
		"enableExternalAuthProviders: true\n" + provider("oidcClients: ["+client+", "+client+"]"):                       "oidcClients[1]: is for the same component",

		"machinePools: {gpu: {}}":                                         "machinePools.gpu.instanceType: ",
		"machinePools: {sixteen-letters1: {instanceType: a}}":             "machinePools.sixteen-letters1: must be named with at most 15",
		"machinePools: {workers-0: {instanceType: a}}":                    "machinePools.workers-0: warning: is named as ROSA names its default pools",
		gpu("version: 4.19.3"):                                            "machinePools.gpu.version: cannot be newer than the control plane's 4.19.2",
		gpu("version: 4.16.99"):                                           "machinePools.gpu.version: must be 4.17.0 or later",
		"version: 4.15.0\n" + gpu("version: 4.13.0"):                      "machinePools.gpu.version: must be 4.14.0 or later",
		gpu("autoscaling: {minReplicas: 3, maxReplicas: 2}"):              "machinePools.gpu.autoscaling.minReplicas: must be at most maxReplicas",
		gpu("replicas: 2, autoscaling: {minReplicas: 1, maxReplicas: 2}"): "machinePools.gpu.replicas: cannot be set along with autoscaling",
		gpu("nodeDrainGracePeriod: 169h"):                                 "nodeDrainGracePeriod: must be a time of at most a week",
		gpu("nodeDrainGracePeriod: 2d"):                                   "nodeDrainGracePeriod: must be a time",
		gpu("taints: [{key: a}]"):                                         "taints[0].effect: ",
		gpu("taints: [{key: a b, effect: NoExecute}]"):                    "taints[0].key: must be",
		gpu("taints: [{key: a, value: b c, effect: NoExecute}]"):          "taints[0].value: must be",
		gpu("labels: {a: b c}"):                                           "labels.a: must be",
		gpu("labels: {a b: c}"):                                           "labels.a b: has a name that must be",
		gpu("additionalTags: {'aws:a': b}"):                               "machinePools.gpu.additionalTags.aws:a: cannot start",
		gpu("updateConfig: {rollingUpdate: {maxSurge: 0}}"):               "maxSurge: cannot be 0",
	} {
		t.Run(want, func(t *testing.T) { expectProblems(t, change(c, text).Problems, want) })
	}
}

func TestRolesAndNetworksAreNewOrExisting(t *testing.T) {
	for _, c := range []struct {
		values, options string
		want            []string
	}{
		{"{}", "", nil},
		{"rosaRoleConfigRef: null\nrosaNetworkRef: {name: ''}", "", []string{"rosaRoleConfigRef.name: is needed", "rosaNetworkRef.name: is needed"}},
		{"oidcID: a", roleNaming, []string{"oidcID: cannot be set along with rosaRoleConfigRef", "options.roles: cannot be set along"}},
		{"trustPolicyExternalID: shop/1", "", []string{"trustPolicyExternalID: cannot be set along with rosaRoleConfigRef"}},
		{"subnets: [a]", "", []string{"subnets: cannot be set along with rosaNetworkRef"}},
		{"rosaNetworkRef: {name: My VPC}", "", []string{"rosaNetworkRef.name: must be lower-case"}},
		{"{rosaRoleConfigRef: null, oidcID: a}", roleNaming + "roleConfig: {oidcProviderType: Managed}", []string{"options.roleConfig: has no effect"}},
		{"{}", "roleConfig: {oidcProviderType: Unmanaged}", []string{"options.roleConfig.operatorRoleConfig.oidcID: is required"}},
		{"{}", "roleConfig: {operatorRoleConfig: {oidcID: a}}", []string{"options.roleConfig.operatorRoleConfig.oidcID: cannot be set"}},
		{"{}", "roleConfig: {accountRoleConfig: {prefix: large, version: '4'}}", []string{"accountRoleConfig.prefix: ", "accountRoleConfig.version: must be three"}},
		{"{}", "network: {availabilityZoneCount: 1, availabilityZones: [us-east-1a]}", []string{"options.network.availabilityZoneCount: cannot be set"}},
		{"{}", "network: {cidrBlock: 10.9.0.0/16}", []string{"network.machineCIDR: warning: should cover"}},
		{"defaultMachinePoolSpec: {autoscaling: {minReplicas: 3, maxReplicas: 4}}", "network: {availabilityZoneCount: 3}", []string{"maxReplicas: warning: should be a multiple of 3"}},
	} {
		t.Run(c.values+" "+c.options, func(t *testing.T) {
			order := starter(t)
			order.Spec.Options = c.options
			expectProblems(t, change(order, c.values).Problems, c.want...)
		})
	}
}

func TestEachMissingRoleIsNamed(t *testing.T) {
	c := withExisting(t)
	c.Spec.Options = ""
	problems := change(c, "{installerRoleARN: a, supportRoleARN: b, rolesRef: {ingressARN: c, imageRegistryARN: d, storageARN: e, networkARN: f, kubeCloudControllerARN: g, nodePoolManagementARN: h, controlPlaneOperatorARN: i}}").Problems
	expectProblems(t, problems, "workerRoleARN: is required", "rolesRef.kmsProviderARN: is required")
}

func TestNamesThatROSARefusesAreProblems(t *testing.T) {
	for _, name := range []string{"1st", strings.Repeat("n", 55)} {
		c := starter(t)
		c.Spec.Name = name
		expectProblems(t, drivertest.Build(d, c).Problems, "cluster: must start with a letter and be at most 54")
	}
}
