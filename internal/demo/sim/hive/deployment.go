package hive

import (
	"cmp"
	"strings"

	"slipway.dev/slipway/internal/demo/sim"
)

const deprovisionFinalizer = hiveGroup + "/deprovision"

func stepDeployment(s *sim.Step, cd *sim.Object) error {
	if paused(cd) {
		return nil
	}
	if sim.Deleting(cd) {
		return deprovision(s, cd)
	}
	if err := s.AddFinalizer(cd, deprovisionFinalizer); err != nil {
		return err
	}
	if installed(cd) {
		return power(s, cd)
	}
	return install(s, cd)
}

func paused(cd *sim.Object) bool { return cd.GetAnnotations()[hiveGroup+"/reconcile-pause"] == "true" }

func installed(cd *sim.Object) bool { return sim.Field[bool](cd, "spec", "installed") }

func running(cd *sim.Object) bool { return sim.ConditionOf(cd, "Ready").Holds() }

func install(s *sim.Step, cd *sim.Object) error {
	imageSet := sim.Text(cd, "spec", "provisioning", "imageSetRef", "name")
	version := strings.TrimSuffix(strings.TrimPrefix(imageSet, "img"), "-multi-appsub")
	outcome := outcomeOf(s, cd)

	switch provisioned, attempt := sim.ConditionOf(cd, "Provisioned"), sim.ConditionOf(cd, "ProvisionFailed"); {
	case provisioned.Type == "":
		var unknown []sim.Condition
		types := []string{"RequirementsMet", "Provisioned", "ProvisionFailed", "ProvisionStopped", "Hibernating", "Unreachable", "Ready"}
		for _, name := range types {
			unknown = append(unknown, sim.Unknown(name, "Initialized", "Condition Initialized"))
		}
		return report(s, cd, nil, unknown...)
	case s.Get(imageSetKind, "", imageSet) == nil:
		return report(s, cd, nil, sim.False("RequirementsMet", "ClusterImageSetNotFound", "ClusterImageSet "+imageSet+" is not available"))
	case !sim.ConditionOf(cd, "RequirementsMet").Holds():
		met := sim.True("RequirementsMet", "AllRequirementsMet", "All pre-provision requirements met")
		return report(s, cd, sim.Map{"installVersion": version}, met)
	case provisioned.Reason == "Initialized":
		return report(s, cd, nil,
			sim.False("Provisioned", "Provisioning", "Cluster provision created"),
			sim.False("ProvisionStopped", "ProvisionNotStopped", "Provision is not stopped"))
	case outcome == sim.Slow, provisioned.Reason == "ProvisionStopped":
		return nil
	case outcome == sim.Fail && !attempt.Holds():
		failed := sim.True("ProvisionFailed", "ResourceLimitExceeded", "The account's quota of virtual CPUs in the region is used up")
		return report(s, cd, nil, failed)
	case outcome == sim.Fail && sim.Field[int64](cd, "spec", "installAttemptsLimit") == 0:
		return nil // With no limit, as in a pool, Hive never stops trying.
	case outcome == sim.Fail:
		const why = "Install attempts limit reached"
		return report(s, cd, sim.Map{"installRestarts": sim.Field[int64](cd, "spec", "installAttemptsLimit")},
			sim.True("ProvisionStopped", "InstallAttemptsLimitReached", why), sim.False("Provisioned", "ProvisionStopped", why))
	case !provisioned.Holds():
		domain := cd.GetName() + "." + sim.Text(cd, "spec", "baseDomain")
		urls := sim.Map{
			"apiURL":        "https://api." + domain + ":6443",
			"webConsoleURL": "https://console-openshift-console.apps." + domain,
		}
		return report(s, cd, urls,
			sim.False("ProvisionFailed", "ProvisionSucceeded", "Provision succeeded"),
			sim.True("Provisioned", "Provisioned", "Cluster is provisioned"))
	}
	kubeconfig := s.Kubeconfig(cd, cd.GetName()+"-admin-kubeconfig", "kubeconfig")
	if err := s.Apply(kubeconfig); err != nil {
		return err
	}
	metadata := sim.Map{
		"clusterID": string(cd.GetUID()), "infraID": cd.GetName(),
		"adminKubeconfigSecretRef": sim.Map{"name": kubeconfig.GetName()},
	}
	labels := sim.Map{hiveGroup + "/version": version}
	return s.Patch(cd, sim.Map{"metadata": sim.Map{"labels": labels}, "spec": sim.Map{"installed": true, "clusterMetadata": metadata}})
}

// outcomeOf looks where a request's labels go: on the ManagedCluster, or on a pool's claims.
func outcomeOf(s *sim.Step, cd *sim.Object) sim.Outcome {
	labelled := s.Get(managedClusterKind, "", cd.GetName())
	poolNamespace := sim.Text(cd, "spec", "clusterPoolRef", "namespace")
	if pool := s.Get(poolKind, poolNamespace, sim.Text(cd, "spec", "clusterPoolRef", "poolName")); pool != nil {
		if claims := claimsOn(s, pool); len(claims) > 0 {
			labelled = claims[0]
		}
	}
	return sim.OutcomeOf(cmp.Or(labelled, cd))
}

func power(s *sim.Step, cd *sim.Object) error {
	asleep := sim.False("Ready", "StoppingOrHibernating", "Cluster is shutting down or hibernating")
	awake := sim.False("Hibernating", "ResumingOrRunning", "Cluster is resuming or running")
	switch state, sleep := sim.Text(cd, "status", "powerState"), sim.Text(cd, "spec", "powerState") == "Hibernating"; {
	case sleep && state != "Hibernating" && outcomeOf(s, cd) == sim.Fail:
		refused := sim.False("Hibernating", "FailedToStop", "Failed to stop machines: the account may not stop instances")
		return report(s, cd, sim.Map{"powerState": "FailedToStop"}, asleep, refused)
	case sleep && state != "Stopping" && state != "Hibernating":
		return report(s, cd, sim.Map{"powerState": "Stopping"}, asleep, sim.False("Hibernating", "Stopping", "Stopping the cluster's machines"))
	case sleep:
		return report(s, cd, sim.Map{"powerState": "Hibernating"}, sim.True("Hibernating", "Hibernating", "Cluster is stopped"))
	case state == "Stopping" || state == "Hibernating":
		waiting := sim.False("Ready", "WaitingForNodes", "Waiting for nodes to be ready")
		return report(s, cd, sim.Map{"powerState": "WaitingForNodes"}, awake, waiting)
	}
	if outcomeOf(s, cd) == sim.Fail {
		lost := sim.True("Unreachable", "ErrorConnectingToCluster", "The cluster's API server does not answer")
		return report(s, cd, sim.Map{"powerState": "Running"}, awake, lost, sim.True("Ready", "Running", "Cluster is running"))
	}
	return report(s, cd, sim.Map{"powerState": "Running"}, awake,
		sim.False("Unreachable", "ClusterReachable", "Cluster is reachable"), sim.True("Ready", "Running", "Cluster is running"))
}

func deprovision(s *sim.Step, cd *sim.Object) error {
	if sim.ConditionOf(cd, "Provisioned").Reason != "Deprovisioning" {
		return report(s, cd, nil, sim.False("Provisioned", "Deprovisioning", "Cluster is deprovisioning"))
	}
	// The namespace of a pool's cluster goes first, so that the pool does not fill it again.
	namespace := s.Get(sim.Namespace, "", cd.GetNamespace())
	if namespace != nil && namespace.GetLabels()[poolLabel] != "" && !sim.Deleting(namespace) {
		return s.Delete(namespace)
	}
	return s.RemoveFinalizer(cd, deprovisionFinalizer)
}

func stepMachinePool(s *sim.Step, workers *sim.Object) error {
	cd := s.Get(deploymentKind, workers.GetNamespace(), sim.Text(workers, "spec", "clusterDeploymentRef", "name"))
	if !running(cd) || paused(cd) {
		return nil
	}
	replicas := sim.Field[int64](workers, "spec", "replicas")
	set := sim.Map{
		"name": workers.GetName(), "replicas": replicas, "minReplicas": replicas, "maxReplicas": replicas, "readyReplicas": replicas,
	}
	switch outcome := outcomeOf(s, cd); {
	case replicas == 0:
	case outcome == sim.Fail:
		set["readyReplicas"] = int64(0)
		set["errorReason"] = "InsufficientResources"
		set["errorMessage"] = "The zone has no capacity for this machine type"
	case outcome == sim.Slow:
		set["readyReplicas"] = int64(0)
	}
	return report(s, workers, sim.Map{"replicas": replicas, "machineSets": []any{set}},
		sim.True("MachineSetsGenerated", "MachineSetGenerationSucceeded", "Machine sets are generated"),
		sim.True("Synced", "SyncSucceeded", "Machine sets are synced"))
}

func stepManagedCluster(s *sim.Step, managed *sim.Object) error {
	const imported, available = "ManagedClusterImportSucceeded", "ManagedClusterConditionAvailable"
	joined := sim.ConditionOf(managed, "ManagedClusterJoined").Holds()
	switch up := running(s.Get(deploymentKind, managed.GetName(), managed.GetName())); {
	case !up && joined:
		return report(s, managed, nil, sim.Unknown(available, "ManagedClusterLeaseUpdateStopped", "The cluster's agent has stopped reporting"))
	case !up:
		return report(s, managed, nil, sim.True("HubAcceptedManagedCluster", "HubClusterAdminAccepted", "Accepted by the hub"))
	case sim.ConditionOf(managed, imported).Type == "":
		return report(s, managed, nil, sim.False(imported, "ManagedClusterImporting", "Installing the cluster's agent"))
	}
	return report(s, managed, nil, sim.True(imported, "ManagedClusterImported", "Import succeeded"),
		sim.True("ManagedClusterJoined", "ManagedClusterJoined", "Managed cluster joined"),
		sim.True(available, "ManagedClusterAvailable", "Managed cluster is available"))
}

// stepExternalSecret makes no Secret: nothing in the demo reads one.
func stepExternalSecret(s *sim.Step, secret *sim.Object) error {
	return report(s, secret, nil, sim.True("Ready", "SecretSynced", "Secret synced"))
}
