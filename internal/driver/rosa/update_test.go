package rosa_test

import (
	"reflect"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/drivertest"
	"slipway.dev/slipway/internal/e2e/rig"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/values"
)

const managedBy cluster.Path = `metadata.annotations.cluster\.x-k8s\.io/replicas-managed-by`

// edited returns a running cluster's Spec with more values merged over its own. A null removes a value.
func edited(t *testing.T, running drivertest.TestCluster, text string) cluster.Spec {
	t.Helper()
	document, problems := values.Parse("", text)
	if document == nil {
		t.Fatal(problems)
	}
	spec := running.Spec
	spec.Values = values.Marshal(values.Merge(running.Overrides, document.Data(nil)))
	return spec
}

func update(t *testing.T, running drivertest.TestCluster, text string) plan.Result {
	t.Helper()
	return running.Update(edited(t, running, text))
}

func withEveryField(t *testing.T) drivertest.TestCluster {
	c := withExisting(t)
	c.Spec.Values = everyField
	return drivertest.Deliver(t, d, c)
}

func gpuEdit(fields string) string { return "machinePools: {gpu: {" + fields + "}}" }

func TestAnEditThatROSAWouldIgnoreIsRefused(t *testing.T) {
	running := withEveryField(t)
	for text, want := range map[string]string{
		"endpointAccess: Private": "endpointAccess: must stay",
		"etcdEncryptionKMSARN: arn:aws:kms:us-west-2:012345678901:key/mrk-0123456789abcdef0123456789abcdef": "etcdEncryptionKMSARN: must stay",
		"additionalTags: {team: shop}":                              "additionalTags: must stay",
		"workerRoleARN: other":                                      "workerRoleARN: must stay",
		"rolesRef: {ingressARN: other}":                             "rolesRef: must stay",
		"channelGroup: fast":                                        "channelGroup: has no effect while channel is set",
		"{channel: null, channelGroup: null}":                       "channel: cannot be removed",
		"autoNode: {roleARN: null}":                                 "autoNode.roleARN: cannot be removed",
		"clusterRegistryConfig: {allowedRegistriesForImport: null}": "allowedRegistriesForImport: must keep an entry",
		"clusterRegistryConfig: {additionalTrustedCAs: null}":       "additionalTrustedCAs: must keep an entry",
		gpuEdit("availabilityZone: us-west-2b"):                     "gpu.availabilityZone: must stay",
		gpuEdit("instanceType: r5.xlarge"):                          "gpu.instanceType: must stay",
		gpuEdit("taints: null"):                                     "gpu.taints: must keep one taint",
		gpuEdit("taints: []"):                                       "gpu.taints: must keep one taint",
	} {
		t.Run(text, func(t *testing.T) {
			expectProblems(t, update(t, running, text).Problems.Where(cluster.Problem.Blocks), want)
		})
	}
	upgraded := running.After(update(t, running, gpuEdit("version: 4.18.0")))
	expectProblems(t, update(t, upgraded, gpuEdit("version: 4.17.0")).Problems, "gpu.version: cannot go back from 4.18.0")
}

func TestTheVPCAndTheRolesCannotBeEdited(t *testing.T) {
	running := drivertest.Deliver(t, d, starter(t))
	for options, want := range map[string]string{
		"network: {stackTags: {team: shop}}":           "options.network.stackTags: must stay",
		"roleConfig: {accountRoleConfig: {path: /a/}}": "options.roleConfig.accountRoleConfig.path: must stay",
	} {
		spec := running.Spec
		spec.Options = options
		expectProblems(t, running.Update(spec).Problems, want)
	}
}

func TestEditsThatReachROSAAreAccepted(t *testing.T) {
	running := withEveryField(t)
	for _, text := range []string{
		"version: 4.19.3", "auditLogRoleARN: null", "channel: fast-4.19", "s3LogForwarder: null", "deleteProtection: Enabled",
		"externalAuthProviders: null", "machinePools: {idle: null, added: {instanceType: r5.xlarge}}", "machinePools: {idle: {replicas: 4}}",
		gpuEdit("taints: [{key: other, effect: PreferNoSchedule}], autoRepair: true, updateConfig: null, nodeDrainGracePeriod: null"),
	} {
		t.Run(text, func(t *testing.T) { expectProblems(t, update(t, running, text).Problems) })
	}
}

func TestARemovedSettingIsResetFromThenOn(t *testing.T) {
	running := withEveryField(t)
	removal := update(t, running, `
autoNode: null
clusterRegistryConfig: {registrySources: null}
machinePools: {gpu: {labels: null, tuningConfigs: null}}`)
	later := update(t, running.After(removal), "auditLogRoleARN: other")
	for _, result := range []plan.Result{removal, later} {
		for _, c := range []struct {
			kind string
			path cluster.Path
			want any
		}{
			{"ROSAMachinePool", "spec.labels", map[string]any{"slipway.dev/labels": "none"}},
			{"ROSAMachinePool", "spec.tuningConfigs", []any{}},
			{"ROSAControlPlane", "spec.autoNode.mode", "Disabled"},
			{"ROSAControlPlane", "spec.clusterRegistryConfig.registrySources.allowedRegistries", []any{}},
			{"ROSAControlPlane", "spec.clusterRegistryConfig.registrySources.blockedRegistries", nil},
		} {
			if got, _ := values.Get(objectOf(t, result, c.kind).Object, c.path); !reflect.DeepEqual(got, c.want) {
				t.Errorf("%s has %#v at %s, want %#v", c.kind, got, c.path, c.want)
			}
		}
	}
}

func TestAPoolThatStopsAutoscalingTakesItsSizeBack(t *testing.T) {
	running := withEveryField(t)
	fixed := update(t, running, gpuEdit("autoscaling: null, replicas: 2"))
	expectField(t, fixed, "MachinePool", managedBy, "false")
	expectField(t, fixed, "MachinePool", "spec.replicas", int64(2))
	expectField(t, update(t, running, gpuEdit("autoscaling: null")), "MachinePool", "spec.replicas", int64(1))
	if fields := d.ControllerFields(objectOf(t, fixed, "MachinePool")); len(fields) > 0 {
		t.Errorf("a change to %v would not count as drift", fields)
	}

	running = running.After(fixed)
	expectField(t, update(t, running, gpuEdit("replicas: 3")), "MachinePool", managedBy, "false")
	expectField(t, update(t, running, gpuEdit("replicas: null, autoscaling: {minReplicas: 1, maxReplicas: 2}")), "MachinePool", managedBy, nil)
}

// withPoolOnHub returns a running cluster whose hub shows its pool gpu, and that pool's two objects.
func withPoolOnHub(t *testing.T, fields string) (running drivertest.TestCluster, pool, machinePool *driver.Object) {
	c := withExisting(t)
	c.Spec.Values += gpu(fields)
	c = onHub(t, c, admitAll)
	pool = c.Env.Hub.Get(driver.GroupKind{Group: "infrastructure.cluster.x-k8s.io", Kind: "ROSAMachinePool"}, "rosa-acme-c1", "c1-gpu")
	machinePool = c.Env.Hub.Get(driver.GroupKind{Group: "cluster.x-k8s.io", Kind: "MachinePool"}, "rosa-acme-c1", "c1-gpu")
	return drivertest.Deliver(t, d, c), pool, machinePool
}

func TestScalingTakesOffAMarkThatAutoscalingLeftOnTheHub(t *testing.T) {
	running, pool, machinePool := withPoolOnHub(t, "replicas: 2")
	expectField(t, update(t, running, gpuEdit("replicas: 3")), "MachinePool", managedBy, nil)

	machinePool.SetAnnotations(map[string]string{"cluster.x-k8s.io/replicas-managed-by": "rosa"})
	scaled := update(t, running, gpuEdit("replicas: 3"))
	expectField(t, scaled, "MachinePool", managedBy, "false")
	expectField(t, scaled, "MachinePool", "spec.replicas", int64(3))
	expectField(t, update(t, running, gpuEdit("replicas: null")), "MachinePool", managedBy, nil)

	driver.Field[map[string]any](pool.Object, "spec")["autoscaling"] = map[string]any{"maxReplicas": int64(4)}
	expectField(t, update(t, running, gpuEdit("replicas: 3")), "MachinePool", managedBy, nil)
}

func TestAPoolsInstanceTypeCanBeCorrectedUntilROSACreatesIt(t *testing.T) {
	running, pool, _ := withPoolOnHub(t, "replicas: 2")
	correction := gpuEdit("instanceType: r5.xlarge")
	expectField(t, update(t, running, correction), "ROSAMachinePool", "spec.instanceType", "r5.xlarge")

	pool.Object["status"] = map[string]any{"id": "gpu"}
	expectProblems(t, update(t, running, correction).Problems.Where(cluster.Problem.Blocks), "gpu.instanceType: cannot be changed")

	running.Env.Hub = driver.HubSnapshot{}
	expectProblems(t, update(t, running, correction).Problems.Where(cluster.Problem.Blocks), "remove the pool and add one")
}

const unsentSettings = `endpointAccess: Private
machinePools: {gpu: {instanceType: m5.xlarge, volumeSize: 75, availabilityZone: us-east-1b}}
`

func TestSettingsThatNeverReachROSAAreRefusedOnlyWhenNew(t *testing.T) {
	c := starter(t)
	c.Spec.Values += unsentSettings
	expectProblems(t, drivertest.Build(d, c).Problems, "endpointAccess: cannot be Private with a new VPC",
		"gpu.volumeSize: must be at least 76", "gpu.availabilityZone: does not place the pool")

	in := plan.Input{
		Driver: d, Template: c.Template, Env: c.Env, Operation: cluster.Adopt,
		Spec: cluster.Spec{Name: "c1", Target: "hub", Values: c.Spec.Values},
	}
	in.Env.Org, in.Env.Namespace = "acme", "org-acme"
	adopted := plan.Build(in)
	expectProblems(t, adopted.Problems)

	in.Operation, in.Spec = cluster.Update, adopted.Spec
	in.Current = &plan.Revision{Spec: adopted.Spec, Template: c.Template, Built: true, Delivered: adopted.Plan.Objects}
	in.Set = []string{"machinePools.gpu.replicas=3"}
	expectProblems(t, plan.Build(in).Problems)
}

func TestAPoolsZoneIsRefusedWithTheSubnetThatWouldPlaceIt(t *testing.T) {
	c := starter(t)
	c.Spec.Options = "network: {availabilityZoneCount: 2}"
	c.Spec.Values += gpu("")
	c = onHub(t, c, admitAll)
	vpc := c.Env.Hub.Get(driver.GroupKind{Group: "infrastructure.cluster.x-k8s.io", Kind: "ROSANetwork"}, "rosa-acme-c1", "network")
	vpc.Object["status"] = map[string]any{"subnets": []any{
		map[string]any{"availabilityZone": "us-east-1a", "privateSubnet": "subnet-a"},
		map[string]any{"availabilityZone": "us-east-1b", "privateSubnet": "subnet-b"},
	}}
	expectProblems(t, change(c, gpu("availabilityZone: us-east-1b")).Problems, "set subnet to subnet-b")
	expectProblems(t, change(withExisting(t), gpu("availabilityZone: us-west-2a")).Problems)
}

func TestDeleteProtectionHoldsTheClusterAndItsPools(t *testing.T) {
	open := withEveryField(t)
	if reason := d.Protection(open.RunningCluster); reason != "" {
		t.Errorf("an unprotected cluster is held: %s", reason)
	}
	enabled := update(t, open, "deleteProtection: Enabled")
	protected := open.After(enabled)
	drivertest.ExpectText(t, d.Protection(protected.RunningCluster), "Its values set deleteProtection")
	const held = "machinePools.idle: cannot be removed while deleteProtection is Enabled"
	expectProblems(t, update(t, protected, "{deleteProtection: Disabled, machinePools: {idle: null}}").Problems, held)
	lifted := protected.After(update(t, protected, "deleteProtection: Disabled"))
	expectProblems(t, update(t, lifted, "machinePools: {idle: null}").Problems)

	open.Live = rig.Objects(t, enabled.Plan.Manifests())
	drivertest.ExpectText(t, d.Protection(open.RunningCluster), "on the hub has deleteProtection Enabled")
	open.Env.Hub = drivertest.Snapshot(open.Live...)
	expectProblems(t, update(t, open, "machinePools: {idle: null}").Problems.Where(cluster.Problem.Blocks), held)
}

func TestAnImportNamesEachSettingThatWouldDiffer(t *testing.T) {
	manifests := change(starter(t), "deleteProtection: Enabled").Plan.Manifests()
	kept := paste(t, text(manifests))
	expectField(t, kept, "ROSAControlPlane", "spec.deleteProtection", "Enabled")
	expectProblems(t, kept.Problems)

	changed := strings.NewReplacer("rosaClusterName: c1", "rosaClusterName: shop", "  controlPlaneRef:", "  paused: true\n  controlPlaneRef:")
	expectProblems(t, paste(t, text(changed.Replace(manifests))).Problems.Where(cluster.Problem.IsLostSetting),
		"loses spec.rosaClusterName", "loses spec.paused")
	expectProblems(t, paste(t, text(bare("c1", "vpc"))).Problems.Where(cluster.Problem.IsLostSetting),
		"refers to the ROSARoleConfig roles", "refers to the ROSANetwork vpc")
}
