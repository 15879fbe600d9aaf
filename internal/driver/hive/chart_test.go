package hive_test

import (
	"encoding/base64"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/e2e/rig"
	"slipway.dev/slipway/internal/values"
)

// chartSuite is a file of the chart's own unit tests.
type chartSuite struct {
	Tests []struct {
		It      string
		Set     map[string]any
		Asserts []struct {
			DocumentIndex    int
			DocumentSelector *struct{ Value string }
			HasDocuments     *struct{ Count int }
			IsKind           *struct{ Of string }
			Equal            *struct {
				Path  string
				Value any
			}
		}
	}
}

var quotedKey = regexp.MustCompile(`^(.*)\["(.*)"\]$`)

func TestTheChartsOwnCasesPass(t *testing.T) {
	for name, subject := range map[string]struct {
		template string
		// kinds are those of the chart's file under test.
		kinds []string
	}{
		"acm-chart-clusterdeployment-cases.yaml": {deployment, []string{"Namespace", cd, "ManagedCluster"}},
		"acm-chart-clusterpool-cases.yaml":       {pool, []string{"ClusterPool", "ClusterClaim"}},
	} {
		var suite chartSuite
		if err := yaml.Unmarshal(corpus(t, name).Bytes, &suite); err != nil || len(suite.Tests) == 0 {
			t.Fatalf("reading %s: %v", name, err)
		}
		for _, test := range suite.Tests {
			t.Run(test.It, func(t *testing.T) {
				input, _ := yaml.Marshal(test.Set)
				all, problems := renderAll(t, subject.template, "", file(string(input)))
				if problems.HasBlocker() && len(all) > 0 {
					t.Errorf("refused: %v", problems)
				}
				objects := ofKind(all, subject.kinds...)
				for _, a := range test.Asserts {
					if a.DocumentSelector != nil {
						a.DocumentIndex = slices.IndexFunc(objects, func(o *driver.Object) bool { return o.GetName() == a.DocumentSelector.Value })
					}
					var got, want any
					switch {
					case a.HasDocuments != nil:
						got, want = len(objects), a.HasDocuments.Count
					case a.IsKind != nil:
						got, want = objects[a.DocumentIndex].GetKind(), a.IsKind.Of
					default:
						path := cluster.Path(a.Equal.Path)
						if parts := quotedKey.FindStringSubmatch(a.Equal.Path); parts != nil {
							path = cluster.Path(parts[1]).Key(parts[2])
						}
						got, _ = values.Get(objects[a.DocumentIndex].Object, path)
						want = a.Equal.Value
					}
					if fmt.Sprintf("%#v", got) != fmt.Sprintf("%#v", want) {
						t.Errorf("document %d, %+v: got %#v, want %#v", a.DocumentIndex, a.Equal, got, want)
					}
				}
			})
		}
	}
}

// provisioned gives the clusters of the chart's recorded output.
const provisioned = `
managedClusterGroups:
  - name: acm-provision-edge
    acmlabels: [{name: clusterGroup, value: region}]
    clusterPools:
      a: {<<: &old {openshiftVersion: 4.10.18, baseDomain: blueprints.rhecoeng.com}, name: aws-ap, size: 3,
          platform: {aws: {region: ap-southeast-2}}, controlPlane: {count: 1}, workers: {count: 0}}
      b: {<<: *old, name: azure-us, clusters: [Two, Three], platform: {azure: {region: eastus, baseDomainResourceGroupName: dojo-dns-zones}}}
    clusterDeployments:
      c: {<<: *old, name: aws-cd-one-w-pool, platform: {aws: {region: ap-southeast-1}}}
  - name: acm-provision-on-deploy
    clusterDeployments:
      d: {<<: *old, name: aws-cd-two-wo-pool, platform: {aws: {region: ap-southeast-3}}}
`

// leavesOf returns an object's leaves, with its install config unpacked and without Slipway's labels.
func leavesOf(t *testing.T, object *driver.Object) map[cluster.Path]any {
	fields := values.Merge(object.Object)
	if object.GetKind() == "Secret" {
		text, err := base64.StdEncoding.DecodeString(driver.Field[string](fields, "data", "install-config.yaml"))
		config, problems := values.Parse("", string(text)+driver.Field[string](fields, "stringData", "install-config.yaml"))
		if err != nil || config == nil {
			t.Fatal(err, problems)
		}
		fields = values.Merge(fields, map[string]any{"data": nil, "stringData": nil, "config": config.Data(nil)})
	}
	leaves := map[cluster.Path]any{}
	for path, value := range values.Walk(fields) {
		if !strings.Contains(string(path), "slipway") {
			leaves[path] = value
		}
	}
	return leaves
}

func TestTheChartsRecordedOutputDiffersOnlyAsDocumented(t *testing.T) {
	recorded := corpus(t, "common-acm-chart-output.yaml")
	theirs := ofKind(rig.Objects(t, string(recorded.Bytes)), "Namespace", "Secret", "ExternalSecret", cd, "ClusterPool", "ClusterClaim", "ManagedCluster", "ManagedClusterSet")
	want := []string{
		"ClusterClaim metadata.namespace", "ClusterPool metadata.namespace", "ExternalSecret metadata.namespace", "Secret metadata.namespace",
		// The recording is older than the chart's own cases, which expect the group here.
		`ClusterPool metadata.labels.cluster\.open-cluster-management\.io/clusterset`,
		"ExternalSecret apiVersion",
		"Secret config.compute[0].platform.aws.type",
		"lacks the infra-creds", "lacks the pool's ssh-private-key",
	}
	slices.Sort(want)
	for name, source := range map[string]values.Source{"from values": file(provisioned), "from the output itself": recorded} {
		t.Run(name, func(t *testing.T) {
			ours, problems := renderAll(t, deployment, "", source)
			expectProblems(t, serious(problems))
			var differences []string
			for _, their := range theirs {
				i := slices.IndexFunc(ours, func(o *driver.Object) bool { return o.GetKind() == their.GetKind() && o.GetName() == their.GetName() })
				switch {
				case i < 0 && strings.HasSuffix(their.GetName(), "-infra-creds"):
					differences = append(differences, "lacks the infra-creds")
				case i < 0 && strings.HasSuffix(their.GetName(), "-ssh-private-key") && their.GetNamespace() == "":
					differences = append(differences, "lacks the pool's ssh-private-key")
				case i < 0:
					t.Errorf("%s is missing", driver.RefOf(their))
				default:
					a, b := leavesOf(t, their), leavesOf(t, ours[i])
					for _, side := range []map[cluster.Path]any{a, b} {
						for path := range side {
							if !reflect.DeepEqual(a[path], b[path]) {
								differences = append(differences, their.GetKind()+" "+string(path))
							}
						}
					}
				}
			}
			slices.Sort(differences)
			if !slices.Equal(slices.Compact(differences), want) {
				t.Errorf("differences:\n%s", strings.Join(differences, "\n"))
			}
		})
	}
}
