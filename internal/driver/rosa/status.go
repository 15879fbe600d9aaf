package rosa

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
)

const (
	controlPlaneReady     = "ROSAControlPlaneReady"
	controlPlaneUpgrading = "ROSAControlPlaneUpgrading"
)

// Releases of the provider up to v2.7 misspell a pool's conditions.
var (
	poolReady     = []string{"RosaMachinePoolReady", "RosaMchinePoolReady"}
	poolUpgrading = []string{"RosaMachinePoolUpgrading", "RosaMchinePoolUpgrading"}
)

var prerequisiteReady = []string{"ROSANetworkReady", "RosaRoleConfigReady"}

var polarities = driver.Polarities{
	controlPlaneUpgrading: driver.BusyWhenTrue, poolUpgrading[0]: driver.BusyWhenTrue, poolUpgrading[1]: driver.BusyWhenTrue,
}

// Conditions reads the conditions of Cluster API's objects and of the provider's.
func (Driver) Conditions(object *driver.Object) []cluster.Condition {
	return conditionsOf(object).ForTimeline()
}

func conditionsOf(object *driver.Object) driver.Conditions {
	conditions := clusterapi.Conditions(object, polarities)
	for i, c := range conditions {
		// An upgrade that could not be scheduled rests at False, as a finished one does.
		if c.False() && (c.Reason == "failed" || c.Reason == "InvalidConfiguration") {
			conditions[i].Tone = cluster.Bad
		}
	}
	return conditions
}

// Assess reads a cluster's health from the ROSAControlPlane and its pools, since the Cluster and the ROSACluster report little of an
// install.
func (Driver) Assess(main *driver.Object, others []*driver.Object) cluster.Health {
	s := clusterStatus{main: main, controlPlane: &driver.Object{}}
	byName := func(a, b *driver.Object) int { return cmp.Compare(a.GetName(), b.GetName()) }
	for _, object := range slices.SortedFunc(slices.Values(others), byName) {
		switch driver.KindOf(object) {
		case controlPlaneKind:
			s.controlPlane = object
		case networkKind, roleConfigKind:
			s.prerequisites = append(s.prerequisites, object)
		case poolKind:
			s.pools = append(s.pools, object)
		case clusterapi.MachinePool:
			s.machinePools = append(s.machinePools, object)
		}
	}
	s.conditions = conditionsOf(s.controlPlane)
	phase, summary := s.phaseAndSummary()
	return cluster.Health{Phase: phase, Summary: summary, Version: cmp.Or(s.version("status"), s.version("spec"))}
}

// clusterStatus holds a Cluster and the objects that its health is read from. A control plane that has not been seen is an empty
// object.
type clusterStatus struct {
	main, controlPlane *driver.Object
	// conditions are the control plane's.
	conditions                         driver.Conditions
	prerequisites, pools, machinePools []*driver.Object
}

func (s clusterStatus) version(section string) string {
	return driver.Field[string](s.controlPlane.Object, section, "version")
}

func (s clusterStatus) phaseAndSummary() (cluster.Phase, string) {
	ready := s.conditions.Get(controlPlaneReady)
	valid := s.conditions.Get("ROSAControlPlaneValid")
	running := driver.Field[bool](s.controlPlane.Object, "status", "ready")
	pause := s.pause()
	switch failure := failureOf(s.controlPlane); {
	case s.main.GetDeletionTimestamp() != nil, s.controlPlane.GetDeletionTimestamp() != nil:
		return cluster.Deleting, s.removal()
	case failure != "" && !ready.True():
		return cluster.Failed, failure
	case pause != "" && running:
		return cluster.Degraded, pause
	case pause != "":
		return cluster.Provisioning, pause
	case valid.Reason == "InvalidConfiguration" && running:
		return cluster.Degraded, "Needs an edit: " + detail(valid)
	case valid.Reason == "InvalidConfiguration":
		return cluster.Failed, "Needs an edit: " + detail(valid)
	case !running || !ready.True():
		return s.waitingReason()
	}
	if fault := s.fault(); fault != "" {
		return cluster.Degraded, fault
	}
	if change := s.pendingChange(); change != "" {
		return cluster.Updating, change
	}
	return cluster.Ready, "The cluster is available"
}

func failureOf(object *driver.Object) string {
	return strings.TrimSpace(driver.Field[string](object.Object, "status", "failureMessage"))
}

func detail(c driver.Condition) string {
	return cmp.Or(strings.TrimSpace(c.Message), c.Reason, c.Type+" is "+c.Status)
}

func (s clusterStatus) removal() string {
	switch ready := s.conditions.Get(controlPlaneReady); {
	case s.pause() != "":
		return "The deletion has to wait. " + s.pause()
	case ready.Reason == "DeletionFailed":
		return "ROSA could not delete the cluster, and is being asked again: " + detail(ready)
	case s.controlPlane.GetDeletionTimestamp() != nil:
		return "ROSA is uninstalling the cluster"
	}
	return "Waiting for Cluster API to remove the cluster"
}

// waitingReason names what keeps the control plane from being ready.
func (s clusterStatus) waitingReason() (cluster.Phase, string) {
	ready := s.conditions.Get(controlPlaneReady)
	// The control plane says nothing of a network that is not ready.
	for _, object := range s.prerequisites {
		switch c := conditionsOf(object).Get(prerequisiteReady...); {
		case !c.False():
		case driver.KindOf(object) == roleConfigKind:
			return cluster.Provisioning, "Waiting for the IAM roles: " + detail(c)
		case c.Reason == "Failed" && ready.Type == "":
			return cluster.Failed, "The VPC could not be built: " + detail(c)
		default:
			return cluster.Provisioning, "Waiting for the VPC: " + detail(c)
		}
	}
	switch valid := s.conditions.Get("ROSAControlPlaneValid"); {
	case ready.Reason == "ReconciliationFailed":
		return cluster.Provisioning, "Trying again after an error: " + detail(ready)
	case ready.False():
		return cluster.Provisioning, strings.TrimSuffix(fmt.Sprintf("ROSA reports the cluster as %s: %s", ready.Reason, ready.Message), ": ")
	case valid.True():
		return cluster.Provisioning, "Waiting for ROSA to accept the cluster"
	}
	return cluster.Provisioning, "Waiting for the ROSA controller. If this lasts, check its feature gate and its Red Hat credentials"
}

// fault names what is wrong with a cluster that runs, if anything.
func (s clusterStatus) fault() string {
	if upgrading := s.conditions.Get(controlPlaneUpgrading); upgrading.Tone == cluster.Bad {
		return "The upgrade could not be scheduled: " + detail(upgrading)
	}
	if auth := s.conditions.Get("ExternalAuthConfigured"); auth.Tone == cluster.Bad {
		return "The identity provider could not be set up: " + detail(auth)
	}
	for _, pool := range s.pools {
		if failure := failureOf(pool); failure != "" {
			return poolTitle(pool) + ": " + failure
		}
		for _, c := range conditionsOf(pool) {
			if c.Tone == cluster.Bad {
				return poolTitle(pool) + ": " + detail(c)
			}
		}
	}
	return ""
}

// pendingChange names what a cluster that runs is still working on, if anything.
func (s clusterStatus) pendingChange() string {
	running := parseVersion(s.version("status"))
	wanted := parseVersion(s.version("spec"))
	if s.conditions.Get(controlPlaneUpgrading).True() || running != nil && wanted != nil && running.LessThan(wanted) {
		return "Upgrading the control plane to " + s.version("spec")
	}
	machinePoolOf := map[string]*driver.Object{}
	for _, machinePool := range s.machinePools {
		machinePoolOf[poolNameIn(machinePool)] = machinePool
		// Either of a pool's two objects can be the last to go.
		if machinePool.GetDeletionTimestamp() != nil {
			return poolTitle(cmp.Or(named(s.pools, poolKind, poolNameIn(machinePool)), machinePool)) + " is being removed"
		}
	}
	for _, pool := range s.pools {
		if change := pendingPoolChange(pool, cmp.Or(machinePoolOf[pool.GetName()], &driver.Object{})); change != "" {
			return poolTitle(pool) + " " + change
		}
	}
	return ""
}

// pause says what the controllers have been told to leave alone, if anything. Its status is then no longer kept up to date.
func (s clusterStatus) pause() string {
	if clusterapi.IsPaused(s.main) || clusterapi.IsPaused(s.controlPlane) {
		return "Cluster API is paused for this cluster"
	}
	for _, pool := range slices.Concat(s.pools, s.machinePools) {
		if clusterapi.IsPaused(pool) {
			return poolTitle(pool) + " is paused"
		}
	}
	return ""
}
