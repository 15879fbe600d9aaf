package k0rdent

import (
	"cmp"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
)

const (
	// releaseLabel is Flux's, on all that the chart renders. The release has the ClusterDeployment's name.
	releaseLabel = "helm.toolkit.fluxcd.io/name"

	clusterSummary = "CAPIClusterSummary"
	releaseReady   = "HelmReleaseReady"
	servicesReady  = "ServicesInReadyState"
	sveltosReady   = "SveltosClusterReady"
)

var polarities = driver.Polarities{
	"Deleting":             driver.BusyWhenTrue,
	"Paused":               driver.BadWhenTrue,
	"HelmChartNameChanged": driver.BadWhenTrue,
}

// inputs are the conditions of what must be right before anything is built, with the words that introduce their failure.
var inputs = map[string]string{
	"TemplateReady":              "The template cannot be used",
	"CredentialReady":            "The credential cannot be used",
	"HelmChartReady":             "The chart cannot be rendered",
	releaseReady:                 "The Helm release failed",
	"PredeclaredSecretsExist":    "A Secret is missing",
	"ClusterAuthenticationReady": "The authentication settings cannot be used",
	"ClusterAuditPolicyReady":    "The audit policy cannot be used",
	"DataSourceReady":            "The data source cannot be used",
}

// Parents leads from the parts of a Cluster to the Cluster, and from there or a SveltosCluster to its ClusterDeployment.
func (d Driver) Parents(object *driver.Object) []cluster.Ref {
	switch kind, release := driver.KindOf(object), object.GetLabels()[releaseLabel]; {
	case kind == deploymentKind:
		return nil
	case (kind == clusterapi.Cluster || kind == sveltosClusterKind) && release != "":
		return []cluster.Ref{driver.SiblingRef(object, deploymentKind, release)}
	default:
		return d.Base.Parents(object)
	}
}

// Conditions reads the conditions of a ClusterDeployment, a SveltosCluster, or one of Cluster API's objects.
func (d Driver) Conditions(object *driver.Object) []cluster.Condition {
	switch driver.KindOf(object) {
	case deploymentKind:
		return deploymentConditions(object).ForTimeline()
	case sveltosClusterKind:
		return []cluster.Condition{connectedCondition(object)}
	default:
		return d.Base.Conditions(object)
	}
}

// deploymentConditions shows False as bad only for a fault. Ready's own reason
// is no guide: it also says Failed when machines are merely slow to start.
func deploymentConditions(deployment *driver.Object) driver.Conditions {
	conditions := driver.ReadConditions(deployment, polarities, "status", "conditions")
	faulty := slices.ContainsFunc(conditions, isFault)
	for i, c := range conditions {
		switch {
		case c.Type == "Ready" && deployment.GetDeletionTimestamp() != nil:
			conditions[i].Tone = cluster.Busy
		case c.Type == "Ready" && faulty, isFault(c):
		case c.False() && c.Tone == cluster.Bad, c.Reason == "Progressing":
			conditions[i].Tone = cluster.Busy
		}
	}
	return conditions
}

func isFault(c driver.Condition) bool {
	failed := strings.HasSuffix(c.Reason, "Failed") || c.Reason == "RetriesExceeded"
	return c.False() && (c.Reason == "CAPIClusterMissing" || inputs[c.Type] != "" && failed)
}

// Assess judges a ClusterDeployment, with the help of its Cluster or SveltosCluster unless that lives on a regional hub.
func (d Driver) Assess(main *driver.Object, others []*driver.Object) cluster.Health {
	s := clusterStatus{main: main, conditions: deploymentConditions(main)}
	if inner := driver.FirstOfKind(others, clusterapi.Cluster); inner != nil {
		s.inner = d.Base.Assess(inner, others)
		s.initialized = clusterapi.Conditions(inner, nil).Get("ControlPlaneInitialized").True()
	}
	if sveltos := adoptedIn(others); sveltos != nil {
		s.inner = assessAdopted(sveltos)
	}
	phase, summary := s.phaseAndSummary()
	version := cmp.Or(s.inner.Version, driver.Field[string](main.Object, "status", "k8sVersion"))
	return cluster.Health{Phase: phase, Summary: summary, Version: version}
}

type clusterStatus struct {
	main       *driver.Object
	conditions driver.Conditions
	// inner is the health of the Cluster or SveltosCluster, and initialized whether a Cluster has ever run. Both are zero if neither is
	// on this hub.
	inner       cluster.Health
	initialized bool
}

func (s clusterStatus) phaseAndSummary() (cluster.Phase, string) {
	ready := s.conditions.Get("Ready")
	deleting := s.conditions.Get("Deleting")
	switch {
	case s.main.GetDeletionTimestamp() != nil, deleting.True():
		return cluster.Deleting, cmp.Or(deleting.Message, "Waiting for k0rdent to remove the cluster")
	case driver.IsStatusStale(s.main), ready.Stale:
		return "", "Waiting for k0rdent to read the latest change"
	case s.conditions.Get(clusterSummary).Reason == "CAPIClusterMissing":
		return cluster.Failed, "The Cluster was deleted without k0rdent's knowledge"
	}
	if fault := s.fault(); fault != "" {
		if s.initialized || s.available() {
			return cluster.Degraded, fault
		}
		return cluster.Failed, fault
	}
	switch release := s.conditions.Get(releaseReady); {
	case s.conditions.Get("Paused").True():
		return cluster.Provisioning, "k0rdent is paused for this cluster"
	case s.inner.Phase != "" && s.inner.Phase != cluster.Ready && s.inner.Phase != cluster.Deleting:
		return s.inner.Phase, s.inner.Summary
	case !s.available():
		// Ready can be True for a moment before there is a Cluster to sum up.
		return cluster.Provisioning, s.waitingReason()
	case s.inner.Phase == "" && s.inner.Summary != "":
		return "", s.inner.Summary
	case !release.True():
		return cluster.Updating, cmp.Or(release.Message, "Waiting for Helm to apply the chart")
	}
	for _, service := range driver.Items[map[string]any](s.main.Object, "status", "services") {
		if service["state"] == "Failed" {
			cause := cmp.Or(driver.Field[string](service, "failureMessage"), "k0rdent gives no cause")
			return cluster.Degraded, "The add-on " + driver.Field[string](service, "name") + " failed: " + cause
		}
	}
	if services := s.conditions.Get(servicesReady); services.False() {
		return cluster.Updating, "Installing add-ons: " + clusterapi.ConditionDetail(services) + " ready"
	}
	if !ready.True() {
		return cluster.Provisioning, s.waitingReason()
	}
	return cluster.Ready, "The cluster is available"
}

// fault names what stops k0rdent until someone acts, if anything.
func (s clusterStatus) fault() string {
	if driver.Field[bool](s.main.Object, "spec", "dryRun") {
		return "The ClusterDeployment has spec.dryRun set on the hub, so k0rdent builds and changes nothing"
	}
	if i := slices.IndexFunc(s.conditions, isFault); i >= 0 {
		return inputs[s.conditions[i].Type] + ": " + strings.Join(strings.Fields(cmp.Or(s.conditions[i].Message, s.conditions[i].Reason)), " ")
	}
	return ""
}

// available reports whether there is a working cluster. An adopted one has no Cluster, and older hubs no summary of it.
func (s clusterStatus) available() bool {
	if c := s.conditions.Get(clusterSummary, sveltosReady); c.Type != "" {
		return c.True()
	}
	if s.inner == (cluster.Health{}) && adopts(driver.Field[string](s.main.Object, "spec", "template")) {
		// With its SveltosCluster out of sight, as on a regional hub, k0rdent's word is all that there is.
		return s.conditions.Get(releaseReady).True()
	}
	return s.inner.Phase == cluster.Ready
}

func (s clusterStatus) waitingReason() string {
	for _, conditionType := range []string{clusterSummary, sveltosReady, releaseReady, "Ready"} {
		if c := s.conditions.Get(conditionType); !c.True() && c.Message != "" {
			return clusterapi.ConditionDetail(c)
		}
	}
	return "Waiting for k0rdent to build the cluster"
}
