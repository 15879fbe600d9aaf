package k0rdent

import (
	"slices"

	"slipway.dev/slipway/internal/demo/sim"
)

func adopts(template *sim.Object) bool {
	return slices.Contains(sim.Field[[]any](template, "status", "providers"), any("infrastructure-internal"))
}

// adopt stands in for the chart adopted-cluster, and for the admin who put a kubeconfig in the Credential's Secret.
func adopt(s *sim.Step, deployment, identity *sim.Object) error {
	secret := sim.Text(identity, "spec", "identityRef", "name")
	adopted := sveltosCluster.New(deployment.GetNamespace(), deployment.GetName(), sim.Map{"spec": sim.Map{"kubeconfigName": secret}})
	adopted.SetLabels(map[string]string{releaseLabel: deployment.GetName(), sim.OutcomeLabel: string(sim.OutcomeOf(deployment))})
	return s.Apply(s.Kubeconfig(identity, secret, "value"), sim.Own(deployment, adopted))
}

func stepSveltosCluster(s *sim.Step, adopted *sim.Object) error {
	if sim.OutcomeOf(adopted) == sim.Slow {
		return s.SetStatus(adopted, sim.Map{"connectionFailures": int64(1), "failureMessage": "the API server did not answer in time"})
	}
	return s.SetStatus(adopted, sim.Map{"ready": true, "connectionStatus": "Healthy", "version": "v1.36.1"})
}
