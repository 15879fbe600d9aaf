package clusterapi_test

import (
	"testing"

	"sigs.k8s.io/yaml"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
)

func TestTones(t *testing.T) {
	for condition, want := range map[string]cluster.Tone{
		`type: Available, status: "True"`:                                                       cluster.Good,
		`type: Available, status: Unknown`:                                                      cluster.Neutral,
		`type: Available, status: "False", lastTransitionTime: "2030-01-01T09:00:00Z"`:          cluster.Busy,
		`type: Available, status: "False", lastTransitionTime: "2030-01-01T11:00:00Z"`:          cluster.Bad,
		`type: MachinesReady, status: "False", lastTransitionTime: "2030-01-01T11:00:00Z"`:      cluster.Busy,
		`type: RemoteConnectionProbe, status: "False", reason: ProbeFailed`:                     cluster.Busy,
		`type: InfrastructureReady, status: "False", reason: InternalError`:                     cluster.Bad,
		`type: Ready, status: "False", severity: Error`:                                         cluster.Bad,
		`type: Ready, status: "False", severity: Info, reason: Failed`:                          cluster.Busy,
		`type: TopologyReconciled, status: "False", reason: LifecycleHookBlocking`:              cluster.Busy,
		`type: TopologyReconciled, status: "False", reason: ReconcileFailed`:                    cluster.Bad,
		`type: TopologyReconciled, status: "False", reason: TopologyReconcileFailed`:            cluster.Bad,
		`type: NodeReady, status: Unknown, reason: NodeReadyUnknown`:                            cluster.Bad,
		`type: NodeReady, status: Unknown, reason: NodeReadyUnknown, message: not yet reported`: cluster.Neutral,
		`type: RollingOut, status: "True"`:                                                      cluster.Busy,
		`type: RollingOut, status: "False"`:                                                     cluster.Neutral,
		`type: ScalingUp, status: "False"`:                                                      cluster.Neutral,
		`type: ScalingDown, status: "False"`:                                                    cluster.Neutral,
		`type: Remediating, status: "False"`:                                                    cluster.Neutral,
		`type: Deleting, status: "False"`:                                                       cluster.Neutral,
		`type: Paused, status: "False"`:                                                         cluster.Neutral,
		`type: OutOfQuota, status: "True"`:                                                      cluster.Bad,
		`type: OutOfQuota, status: "False"`:                                                     cluster.Good,
	} {
		object := &driver.Object{}
		err := yaml.Unmarshal([]byte(`
kind: Cluster
spec: {availabilityGates: [{conditionType: OutOfQuota, polarity: Negative}]}
status:
  conditions:
    - {`+condition+`}
    - {type: ControlPlaneInitialized, status: "True", lastTransitionTime: "2030-01-01T10:00:00Z"}
`), object)
		if err != nil {
			t.Fatal(err)
		}
		if got := clusterapi.Conditions(object, nil)[0].Tone; got != want {
			t.Errorf("%s is %s, want %s", condition, got, want)
		}
	}
}
