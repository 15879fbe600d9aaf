package hive_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/drivertest"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/e2e/rig"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/values"
)

const (
	inAWSNetwork = common + `platform:
  aws:
    region: us-east-1
    userTags: {team: shop}
    vpc:
      subnets:
        - {id: subnet-nodes, roles: [{type: ClusterNode}]}
        - {id: subnet-ingress, roles: [{type: IngressControllerLB}]}
    defaultMachinePlatform: {type: r6g.xlarge, zones: [us-east-1b], rootVolume: {size: 300}}
controlPlane: {architecture: arm64}
workers: {architecture: arm64, platform: {aws: {rootVolume: {iops: 5000}, spotMarketOptions: {maxPrice: "0.2"}}}}
`
	inAzureNetwork = common + `platform:
  azure:
    region: eastus
    baseDomainResourceGroupName: dns
    networkResourceGroupName: networks
    virtualNetwork: shop
    outboundType: UserDefinedRouting
    subnets: [{name: masters, role: control-plane}, {name: nodes, role: node}]
`
	inGCPNetwork = common + `platform:
  gcp:
    region: europe-west4
    projectID: shop
    networkProjectID: networks
    userTags: [{parentID: "1", key: team, value: shop}]
    defaultMachinePlatform: {tags: [web], secureBoot: Enabled}
`
	private = "installConfig: {publish: Internal, fips: true, networking: {machineNetwork: [{cidr: 192.168.0.0/20}]}}\n"
)

// withInstallConfig adds the content of the install config, as an object of the kind InstallConfig.
func withInstallConfig(t *testing.T, objects []*driver.Object) []*driver.Object {
	t.Helper()
	document, problems := values.Parse("", driver.Field[string](ofKind(objects, "Secret")[0].Object, "stringData", "install-config.yaml"))
	if document == nil {
		t.Fatal(problems)
	}
	config := &driver.Object{Object: document.Data(nil)}
	config.SetKind("InstallConfig")
	return append(objects, config)
}

func TestTheMachinePoolRepeatsTheInstallConfig(t *testing.T) {
	for text, want := range map[string][]string{
		inAWSNetwork: {
			"MachinePool spec.platform.aws", "map[rootVolume:map[iops:5000 size:300 type:gp3] spotMarketOptions:map[maxPrice:0.2] " +
				"subnets:[subnet-nodes] type:r6g.xlarge userTags:map[team:shop] zones:[us-east-1b]]",
			"InstallConfig compute[0].platform.aws", "map[rootVolume:map[iops:5000] type:r6g.xlarge]",
			"InstallConfig controlPlane.platform.aws.type", "r6g.xlarge",
		},
		inAzureNetwork: {"MachinePool spec.platform.azure", "map[computeSubnet:nodes networkResourceGroupName:networks osDisk:map[diskSizeGB:128] " +
			"outboundType:UserDefinedRouting type:Standard_D8s_v3 virtualNetwork:shop]"},
		inGCPNetwork: {"MachinePool spec.platform.gcp", "map[networkProjectID:networks osDisk:map[diskSizeGB:128] secureBoot:Enabled tags:[web] " +
			"type:n2-standard-4 userTags:[map[key:team parentID:1 value:shop]]]"},
		onAWS + "controlPlane: {architecture: arm64}\nworkers: {architecture: arm64}": {"MachinePool spec.platform.aws.type", "m6g.xlarge"},
	} {
		c := order(t, deployment, cluster.Spec{Values: text})
		expectFields(t, withInstallConfig(t, objectsOf(t, c)), want...)
		expectProblems(t, serious(drivertest.Build(d, c).Problems))
	}
}

func TestASettingThatOnlyTheMachinePoolHasSaysSo(t *testing.T) {
	result := drivertest.Build(d, order(t, deployment, cluster.Spec{Values: inAWSNetwork}))
	expectProblems(t, result.Problems, "workers.platform.aws.spotMarketOptions: notice: reaches only the MachinePool")
}

func TestRulesSeeTheDefaultMachines(t *testing.T) {
	outline := drivertest.Outline(t, d, order(t, deployment, cluster.Spec{Values: inAWSNetwork}))
	if size, _ := values.Get(outline.Defaulted, "workers.platform.aws.rootVolume.size"); size != int64(300) || outline.Pools[1].Machine != "r6g.xlarge" {
		t.Errorf("the workers are %s, with a disk of %v", outline.Pools[1].Machine, size)
	}
}

func TestAClusterOfTheFirstReleaseKeepsItsMachinePool(t *testing.T) {
	today := order(t, deployment, cluster.Spec{Values: inAWSNetwork})
	stored := today
	stored.Template.Settings = json.RawMessage(`{"kind": "ClusterDeployment"}`)
	expectFields(t, objectsOf(t, stored), "MachinePool spec.platform.aws", "map[rootVolume:map[iops:5000 size:120 type:gp3] type:m5.xlarge]")

	running := drivertest.Deliver(t, d, stored)
	scaled := running.Take("scale", plan.Answers{"worker.nodes": "5"})
	if scaled.Problems.HasBlocker() || strings.Contains(scaled.Plan.Manifests(), "- subnet-nodes") {
		t.Errorf("got %v and:\n%s", scaled.Problems, scaled.Plan.Manifests())
	}
	running.Templates = []cluster.Template{today.Template}
	drivertest.ExpectProblem(t, running.Update(running.Spec).Problems, cluster.Blocker, "workers.platform: cannot be changed")
}

const pastedDeployment = `apiVersion: hive.openshift.io/v1
kind: ClusterDeployment
metadata: {name: c1-acme}
spec:
  baseDomain: example.com
  platform: {aws: {region: us-east-1}}
  provisioning: {imageSetRef: {name: img4.20.24-multi-appsub}, installConfigSecretRef: {name: c1-acme-install-config}}
---
apiVersion: v1
kind: Secret
metadata: {name: c1-acme-install-config}
stringData:
  install-config.yaml: |
    metadata: {name: c1}
    platform: {aws: {region: us-east-1}}
`

func pastedMachinePool(name, spec string) string {
	return hiveObject + "MachinePool\nmetadata: {name: c1-acme-" + name + "}\nspec: {clusterDeploymentRef: {name: c1-acme}, name: " + name + ", " + spec + "}\n"
}

func TestAnImportKeepsEachSettingOrNamesIt(t *testing.T) {
	for name, c := range map[string]struct {
		config, more string
		fields, lost []string
	}{
		"install settings": {
			config: `publish: Internal
fips: true
networking: {machineNetwork: [{cidr: 192.168.0.0/20}], serviceCIDR: 172.31.0.0/16}
proxy: {httpsProxy: "http://proxy.example.com"}
additionalTrustBundle: |
  one
  two
controlPlane: {name: master, architecture: arm64}
compute: [{name: worker, architecture: arm64, hyperthreading: Disabled}]`,
			fields: []string{
				"InstallConfig publish", "Internal", "InstallConfig fips", "true", "InstallConfig networking.machineNetwork[0].cidr", "192.168.0.0/20",
				"InstallConfig networking.serviceNetwork", "<nil>", "InstallConfig proxy.httpsProxy", "http://proxy.example.com",
				"InstallConfig additionalTrustBundle", "one\ntwo\n", "InstallConfig controlPlane.architecture", "arm64",
				"InstallConfig compute[0].hyperthreading", "Disabled", "MachinePool spec.platform.aws.type", "m6g.xlarge",
			},
		},
		"a MachinePool that has outgrown the install config": {
			config: "compute: [{name: worker, replicas: 2, platform: {aws: {type: m6i.large}}}]",
			more:   pastedMachinePool("worker", "replicas: 4, platform: {aws: {type: m5.xlarge, zones: [us-east-1a], subnets: [subnet-a], spotMarketOptions: {}, future: 1}}"),
			fields: []string{
				"MachinePool spec.platform.aws", "map[rootVolume:map[size:120 type:gp3] spotMarketOptions:map[] subnets:[subnet-a] type:m5.xlarge zones:[us-east-1a]]",
				"MachinePool spec.replicas", "4", "InstallConfig compute[0].platform.aws.subnets", "<nil>",
			},
			lost: []string{"gets another compute[0].platform.aws.type: m5.xlarge", "gets another compute[0].replicas: 4", "loses spec.platform.aws.future"},
		},
		"a MachinePool without a setting of the installer's workers": {
			config: "compute: [{name: worker, platform: {aws: {type: m5.xlarge, amiID: ami-1}}}]",
			more:   pastedMachinePool("worker", "replicas: 3, platform: {aws: {type: m5.xlarge}}"),
			lost:   []string{"gains spec.platform.aws.amiID: ami-1"},
		},
		"other pools, and an autoscaler": {
			config: "compute: [{name: edge, replicas: 1}, {name: worker, replicas: 7}]",
			more:   pastedMachinePool("worker", "autoscaling: {minReplicas: 1, maxReplicas: 9}") + pastedMachinePool("gpu", "replicas: 1"),
			fields: []string{"MachinePool spec.replicas", "7"},
			lost:   []string{"loses compute[0]", "loses spec.autoscaling", "MachinePool/c1-acme-gpu is left out"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			config := "    " + strings.ReplaceAll(c.config, "\n", "\n    ") + "\n"
			objects, problems := renderAll(t, deployment, "", file(pastedDeployment+config+c.more))
			if problems.HasBlocker() {
				t.Fatal(problems)
			}
			expectFields(t, withInstallConfig(t, objects), c.fields...)
			expectProblems(t, problems.Where(cluster.Problem.IsLostSetting), c.lost...)
			drivertest.ExpectProblem(t, problems, cluster.Notice, "controlPlane.platform.aws.type: m")
		})
	}
}

func TestAnImportedMachinePoolStaysWithoutWhatItLacks(t *testing.T) {
	const shared = "defaultMachinePlatform: {type: r5.xlarge, zones: [us-east-1b], rootVolume: {size: 300, iops: 4000}}"
	for _, text := range []string{
		common + "platform: {aws: {region: us-east-1, userTags: {team: shop}, subnets: [subnet-a]}}\n",
		common + "platform: {aws: {region: us-east-1, " + shared + "}}\n",
		inAzureNetwork, inGCPNetwork,
	} {
		firstRelease := order(t, deployment, cluster.Spec{Values: text})
		firstRelease.Template.Settings = json.RawMessage(`{"kind": "ClusterDeployment"}`)
		existing := drivertest.MustBuild(t, d, firstRelease)

		imported := drivertest.Build(d, order(t, deployment, cluster.Spec{}), file(existing.Plan.Manifests()))
		if imported.Plan.Manifests() != existing.Plan.Manifests() {
			t.Fatalf("the hub has:\n%s\nand the import gives:\n%s%v", existing.Plan.Manifests(), imported.Plan.Manifests(), imported.Problems)
		}
		expectProblems(t, serious(imported.Problems), "options.machinePoolOmits: warning: keeps ")

		running := drivertest.Deliver(t, d, order(t, deployment, imported.Spec))
		scaled := running.After(running.Take("scale", plan.Answers{"worker.nodes": "5"}))
		was := ofKind(objectsOf(t, firstRelease), "MachinePool")[0].Object
		expectFields(t, rig.Objects(t, scaled.Update(scaled.Spec).Plan.Manifests()), "MachinePool spec.replicas", "5",
			"MachinePool spec.platform", fmt.Sprint(driver.Field[any](was, "spec", "platform")))

		cleared := running.Spec
		cleared.Options = ""
		drivertest.ExpectProblem(t, running.Update(cleared).Problems, cluster.Blocker, "workers.platform: cannot be changed")
	}
}

func TestAPastedMachinePoolKeepsItsOwnTags(t *testing.T) {
	tagged := strings.Replace(pastedDeployment, "    platform: {aws: {", "    platform: {aws: {userTags: {team: a, example.com/cost: b}, ", 1)
	workers := pastedMachinePool("worker", "replicas: 3, platform: {aws: {type: m5.xlarge, userTags: {team: a}}}")
	objects, _ := renderAll(t, deployment, "", file(tagged+workers))
	expectFields(t, objects, "MachinePool spec.platform.aws.userTags", "map[team:a]")
}

func TestTheWorkersOwnSettingsCannotBeOmitted(t *testing.T) {
	spec := cluster.Spec{Values: inAWSNetwork, Options: "machinePoolOmits: [type, rootVolume]"}
	expectFields(t, objectsOf(t, order(t, deployment, spec)), "MachinePool spec.platform.aws.type", "r6g.xlarge",
		"MachinePool spec.platform.aws.rootVolume", "map[iops:5000 size:120 type:gp3]")
}

func TestAPastedMinimumAboveItsMaximumIsRefused(t *testing.T) {
	_, problems := renderAll(t, deployment, "", file(pastedDeployment+pastedMachinePool("worker", "autoscaling: {minReplicas: 5, maxReplicas: 2}")))
	expectProblems(t, serious(problems), "minReplicas above its maxReplicas")
}

func TestPeoplesOwnFilesKeepTheirMeaning(t *testing.T) {
	for name, want := range map[string][]string{
		"hive-default-machine":  {"MachinePool spec.platform.aws", "map[rootVolume:map[size:500 type:gp3] type:r6i.4xlarge zones:[eu-west-1a]]"},
		"hive-existing-vpc":     {"MachinePool spec.platform.aws.subnets", "[subnet-0aaa subnet-0bbb]"},
		"hive-machinepool-type": {"MachinePool spec.platform.aws.type", "c6i.large"},
		"hive-drops-private-fips": {
			"InstallConfig publish", "Internal", "InstallConfig fips", "true", "InstallConfig networking.machineNetwork", "[map[cidr:172.20.0.0/20]]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			input, err := os.ReadFile(need.Corpus(t, "..", "inputs", name, "input.yaml"))
			if err != nil {
				t.Fatal(err)
			}
			objects, problems := renderAll(t, deployment, "demo", file(string(input)))
			if problems.HasBlocker() {
				t.Fatal(problems)
			}
			t.Log(problems)
			expectFields(t, withInstallConfig(t, objects), want...)
		})
	}
}
