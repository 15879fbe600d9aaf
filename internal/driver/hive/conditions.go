package hive

import (
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

// faults are bad when True. Those that best explain a stuck cluster come first.
var faults = strings.Fields(`
	AuthenticationFailure InstallerImageResolutionFailed InstallImagesNotResolved InstallLaunchError DNSNotReady
	AWSPrivateLinkFailed PrivateLinkFailed ClusterInstallFailed ClusterInstallStopped ProvisionFailed ProvisionStopped
	DeprovisionLaunchError Unreachable SyncSetFailed RelocationFailed ControlPlaneCertificateNotFound IngressCertificateNotFound
	MissingDependencies NotEnoughReplicas InvalidSubnets UnsupportedConfiguration NoMachinePoolNameLeasesAvailable
	HubDeniedManagedCluster`)

var polarities = func() driver.Polarities {
	all := driver.Polarities{
		"Hibernating": driver.Informative, "DeletionPossible": driver.Informative,
		"Pending": driver.BusyWhenTrue, "Deleting": driver.BusyWhenTrue,
	}
	for _, fault := range faults {
		all[fault] = driver.BadWhenTrue
	}
	return all
}()

// inProgressReasons are the reasons with which a condition is False although nothing is wrong.
var inProgressReasons = strings.Fields(`
	Provisioning Deprovisioning Deprovisioned ResumingOrRunning WaitingForMachines WaitingForNodes
	PausingForClusterOperatorsToSettle WaitingForClusterOperators Resuming ManagedClusterImporting ManagedClusterWaitForImporting`)

const (
	goingToSleep = "StoppingOrHibernating"
	failedToStop = "FailedToStop"
)

func conditionsOf(object *driver.Object) driver.Conditions {
	if object == nil {
		return nil
	}
	conditions := driver.ReadConditions(object, polarities, "status", "conditions")
	for i, c := range conditions {
		switch {
		case c.Reason == failedToStop:
			conditions[i].Tone = cluster.Bad
		case c.Tone != cluster.Bad || !c.False():
		case c.Reason == goingToSleep:
			conditions[i].Tone = cluster.Neutral
		case slices.Contains(inProgressReasons, c.Reason):
			conditions[i].Tone = cluster.Busy
		}
	}
	return conditions
}

// Conditions reads the conditions of any of the kinds that make up a cluster.
func (Driver) Conditions(object *driver.Object) []cluster.Condition {
	return conditionsOf(object).ForTimeline()
}

// Parents leads from a pool's cluster to its claim or, while it is spare, to the pool. Claims and MachinePools lead to what they name.
func (Driver) Parents(object *driver.Object) []cluster.Ref {
	in := func(kind driver.GroupKind, namespace, name string) []cluster.Ref {
		if name == "" {
			return nil
		}
		return []cluster.Ref{{Group: kind.Group, Kind: kind.Kind, Namespace: namespace, Name: name}}
	}
	switch driver.KindOf(object) {
	case deploymentKind:
		if claim := poolRef(object, "claimName"); claim != "" {
			return in(claimKind, poolRef(object, "namespace"), claim)
		}
		return in(poolKind, poolRef(object, "namespace"), poolRef(object, "poolName"))
	case claimKind:
		return in(poolKind, object.GetNamespace(), driver.Field[string](object.Object, "spec", "clusterPoolName"))
	case machinePoolKind:
		return in(deploymentKind, object.GetNamespace(), driver.Field[string](object.Object, "spec", "clusterDeploymentRef", "name"))
	case managedClusterKind:
		return in(deploymentKind, object.GetName(), object.GetName())
	}
	return nil
}

func poolRef(cd *driver.Object, key string) string {
	return driver.Field[string](cd.Object, "spec", "clusterPoolRef", key)
}

// faultOf returns the message of an object's first fault, or "".
func faultOf(object *driver.Object) string {
	conditions := conditionsOf(object)
	for _, name := range faults {
		if c := conditions.Get(name); c.True() {
			return explain(c)
		}
	}
	return ""
}

// explain returns a condition's message as the end of a sentence.
func explain(c driver.Condition) string {
	for _, text := range []string{c.Message, c.Reason} {
		text = strings.TrimRight(strings.Join(strings.Fields(text), " "), ".")
		if text != "" {
			return text + "."
		}
	}
	return c.Type + "."
}
