package k0rdent

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/demo/sim"
	"slipway.dev/slipway/internal/demo/sim/capi"
)

const (
	finalizer      = group + "/cluster-deployment"
	releaseReady   = "HelmReleaseReady"
	clusterSummary = "CAPIClusterSummary"
)

func stepDeployment(s *sim.Step, deployment *sim.Object) error {
	namespace := deployment.GetNamespace()
	cluster := s.Get(capi.Cluster, namespace, deployment.GetName())
	if cluster != nil && cluster.GetLabels()[releaseLabel] != deployment.GetName() {
		cluster = nil
	}
	if sim.Deleting(deployment) {
		return deleteDeployment(s, deployment, cluster)
	}
	if err := s.AddFinalizer(deployment, finalizer); err != nil {
		return err
	}
	template := s.Get(clusterTemplate, namespace, sim.Text(deployment, "spec", "template"))
	identity := s.Get(credential, namespace, sim.Text(deployment, "spec", "credential"))
	conditions := []sim.Condition{
		checked("TemplateReady", sim.Field[bool](template, "status", "valid"), "the ClusterTemplate is missing or not valid"),
		checked("CredentialReady", sim.Field[bool](identity, "status", "ready"), "the Credential is missing or not ready"),
	}
	if !conditions[0].Holds() || !conditions[1].Holds() {
		return report(s, deployment, conditions, nil)
	}
	conditions = append(conditions, sim.True("HelmChartReady", "Succeeded", ""))
	if sim.Field[bool](deployment, "spec", "dryRun") {
		return report(s, deployment, conditions, nil)
	}

	release, installed := nextRelease(deployment, cluster != nil)
	var err error
	switch {
	case installed && adopts(template):
		err = adopt(s, deployment, identity)
	case installed:
		cluster, err = provide(s, deployment, template)
	}
	if err != nil {
		return err
	}
	conditions = append(conditions, release)
	if cluster != nil {
		conditions = append(conditions, summarise(cluster))
	}
	services, servicesReady := nextServices(deployment, adopts(template) && installed)
	return report(s, deployment, append(conditions, servicesReady), services)
}

func checked(conditionType string, holds bool, complaint string) sim.Condition {
	if !holds {
		return sim.False(conditionType, "Failed", complaint)
	}
	return sim.True(conditionType, "Succeeded", "")
}

// nextRelease spends one tick on each change before Helm succeeds or fails.
func nextRelease(deployment *sim.Object, exists bool) (release sim.Condition, installed bool) {
	action := "install"
	reason := "Install"
	if exists {
		action = "upgrade"
		reason = "Upgrade"
	}
	switch before := sim.ConditionOf(deployment, releaseReady); {
	case before.Type == "", sim.Field[int64](deployment, "status", "observedGeneration") != deployment.GetGeneration():
		return sim.Unknown(releaseReady, "Progressing", fmt.Sprintf("Running the Helm %s", action)), false
	case sim.OutcomeOf(deployment) == sim.Fail:
		return sim.False(releaseReady, reason+"Failed", fmt.Sprintf(
			"Helm %s failed for release %s/%s: the Cluster is forbidden: exceeded quota: clusters, limited to 5",
			action, deployment.GetNamespace(), deployment.GetName())), false
	case before.Holds():
		return before, true
	}
	return sim.True(releaseReady, reason+"Succeeded", fmt.Sprintf("Helm %s succeeded", action)), true
}

func summarise(cluster *sim.Object) sim.Condition {
	var issues []string
	types := []string{
		"InfrastructureReady", "ControlPlaneInitialized", "ControlPlaneAvailable", "WorkersAvailable", "RemoteConnectionProbe",
	}
	for _, conditionType := range types {
		switch c := sim.ConditionOf(cluster, conditionType); {
		case c.Type == "":
			return sim.Unknown(clusterSummary, "UnknownReported", "* "+conditionType+": Condition not yet reported")
		case !c.Holds():
			issues = append(issues, capi.Bullet(conditionType, c.Message))
		}
	}
	if len(issues) > 0 {
		return sim.False(clusterSummary, "IssuesReported", strings.Join(issues, "\n"))
	}
	return sim.True(clusterSummary, "InfoReported", "")
}

// nextServices deploys the add-ons on the tick after the cluster has come up.
func nextServices(deployment *sim.Object, adopted bool) ([]any, sim.Condition) {
	const conditionType = "ServicesInReadyState"
	wanted := slices.DeleteFunc(sim.Items(deployment, "spec", "serviceSpec", "services"), func(service *sim.Object) bool {
		return sim.Field[bool](service, "disable")
	})
	state := "Pending"
	ready := sim.False(conditionType, "Progressing", fmt.Sprintf("0/%d", len(wanted)))
	all := sim.True(conditionType, "Succeeded", fmt.Sprintf("%d/%[1]d", len(wanted)))
	up := adopted || sim.ConditionOf(deployment, clusterSummary).Holds()
	if len(wanted) == 0 || up || sim.ConditionOf(deployment, conditionType) == all {
		state = "Deployed"
		ready = all
	}
	var services []any
	for _, service := range wanted {
		services = append(services, sim.Map{
			"name": sim.Text(service, "name"), "namespace": cmp.Or(sim.Text(service, "namespace"), "default"),
			"template": sim.Text(service, "template"), "type": "Helm", "state": state,
			"lastStateTransitionTime": sim.Since(deployment, conditionType, ready.Status),
		})
	}
	return services, ready
}

func report(s *sim.Step, deployment *sim.Object, conditions []sim.Condition, services []any) error {
	status := sim.Map{
		"observedGeneration": deployment.GetGeneration(),
		"conditions":         sim.Conditions(deployment, append(conditions, sumUp(conditions))...),
	}
	if len(services) > 0 {
		status["services"] = services
	}
	// The annotation stands in for a ClusterTemplateChain.
	template := s.Get(clusterTemplate, deployment.GetNamespace(), sim.Text(deployment, "spec", "template"))
	if next := sim.Text(template, "metadata", "annotations", "demo/upgrade"); next != "" {
		status["availableUpgrades"] = []any{next}
	}
	return s.SetStatus(deployment, status)
}

func sumUp(conditions []sim.Condition) sim.Condition {
	ready := sim.True("Ready", "Succeeded", "Object is ready")
	for _, c := range conditions {
		switch {
		case c.Type == "Deleting":
			return sim.False("Ready", "Deleting", c.Message)
		case strings.HasSuffix(c.Reason, "Failed"):
			return sim.False("Ready", "Failed", c.Message)
		case !c.Holds() && ready.Holds():
			ready = sim.Condition{Type: "Ready", Status: c.Status, Reason: "Progressing", Message: c.Message}
		}
	}
	return ready
}

func deleteDeployment(s *sim.Step, deployment, cluster *sim.Object) error {
	completed := sim.True("Deleting", "DeletionCompleted", "Deletion completed")
	switch {
	case !slices.Contains(deployment.GetFinalizers(), finalizer):
		return nil
	case cluster != nil:
		if err := s.Delete(cluster); err != nil {
			return err
		}
		waiting := sim.True("Deleting", "WaitingForClusterDeletion", "Waiting for the Cluster to be deleted")
		return report(s, deployment, []sim.Condition{waiting}, nil)
	case sim.ConditionOf(deployment, "Deleting") != completed:
		return report(s, deployment, []sim.Condition{completed}, nil)
	}
	return s.RemoveFinalizer(deployment, finalizer)
}
