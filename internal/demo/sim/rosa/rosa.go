// Package rosa simulates the ROSA controllers of Cluster API's AWS provider.
// The Cluster and its MachinePools are left to the simulation of Cluster API. ROSA's default pools get no objects.
package rosa

import (
	"encoding/json"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/config"
	"slipway.dev/slipway/internal/demo/sim"
	"slipway.dev/slipway/internal/driver"
)

const (
	infrastructureGroup = "infrastructure.cluster.x-k8s.io"
	version             = "v1beta2"
	identityName        = "rosa-demo"
)

var (
	controlPlaneKind   = sim.Kind{Group: "controlplane.cluster.x-k8s.io", Version: version, Name: "ROSAControlPlane"}
	infrastructureKind = sim.Kind{Group: infrastructureGroup, Version: version, Name: "ROSACluster"}
	poolKind           = sim.Kind{Group: infrastructureGroup, Version: version, Name: "ROSAMachinePool"}
	networkKind        = sim.Kind{Group: infrastructureGroup, Version: version, Name: "ROSANetwork"}
	roleConfigKind     = sim.Kind{Group: infrastructureGroup, Version: version, Name: "ROSARoleConfig"}
	identityKind       = sim.Kind{
		Group: infrastructureGroup, Version: version, Name: "AWSClusterRoleIdentity", ClusterScoped: true, NoStatus: true,
	}
)

// New seeds an AWS identity that admits the namespaces that Slipway makes, and has the demo's credentials name it.
func New(sim.Site) (sim.Backend, error) {
	identity := identityKind.New("", identityName, sim.Map{"spec": sim.Map{
		"roleARN": "arn:aws:iam::000000000000:role/demo",
		"allowedNamespaces": sim.Map{"selector": sim.Map{
			"matchExpressions": []any{sim.Map{"key": cluster.OrgLabel, "operator": "Exists"}},
		}},
	}})
	return sim.Backend{
		Kinds: []sim.Kind{controlPlaneKind, infrastructureKind, poolKind, networkKind, roleConfigKind, identityKind},
		Seeds: []*sim.Object{identity},
		Controllers: []sim.Controller{
			{Kind: controlPlaneKind, Step: stepControlPlane},
			{Kind: infrastructureKind, Step: stepInfrastructure},
			{Kind: poolKind, Step: stepPool},
			{Kind: networkKind, Step: stepNetwork},
			{Kind: roleConfigKind, Step: stepRoleConfig},
		},
		Configure: func(c *config.Config) {
			sim.EditCredentials(c, "rosa", func(credential *config.Credential) {
				credential.Settings = json.RawMessage(`{"identityName": "` + identityName + `"}`)
			})
		},
	}, nil
}

// stepInfrastructure reports ready whatever the install does, as the real controller does.
func stepInfrastructure(s *sim.Step, infrastructure *sim.Object) error {
	if sim.Deleting(infrastructure) {
		return nil
	}
	return s.SetStatus(infrastructure, sim.Map{"ready": true})
}

const (
	networkReady    = "ROSANetworkReady"
	roleConfigReady = "RosaRoleConfigReady"
)

func stepNetwork(s *sim.Step, network *sim.Object) error {
	if sim.Deleting(network) {
		return nil
	}
	next := sim.True(networkReady, "Created", "")
	if sim.ConditionOf(network, networkReady).Type == "" {
		next = sim.False(networkReady, "Creating", "The CloudFormation stack is being created")
	}
	return report(s, network, sim.Map{}, next)
}

func stepRoleConfig(s *sim.Step, roles *sim.Object) error {
	if sim.Deleting(roles) {
		return nil
	}
	return report(s, roles, sim.Map{}, sim.True(roleConfigReady, "Created", "RosaRoleConfig is ready"))
}

// report writes conditions in Cluster API's older form, where a False one has a severity.
func report(s *sim.Step, object *sim.Object, status sim.Map, conditions ...sim.Condition) error {
	var list []any
	for _, c := range conditions {
		fields := driver.OmitEmpty(sim.Map{"type": c.Type, "status": c.Status, "reason": c.Reason, "message": c.Message})
		fields["lastTransitionTime"] = sim.Since(object, c.Type, c.Status)
		if c.Reason == stateError {
			fields["severity"] = "Error"
		} else if !c.Holds() {
			fields["severity"] = "Info"
		}
		list = append(list, fields)
	}
	status["conditions"] = list
	return s.SetStatus(object, status)
}
