package giantswarm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/clusterapi"
)

// Parents leads from a Cluster's parts to the Cluster, and from there to the App of its name.
func (d Driver) Parents(object *driver.Object) []cluster.Ref {
	switch driver.KindOf(object) {
	case appKind:
		return nil
	case clusterapi.Cluster:
		return []cluster.Ref{driver.SiblingRef(object, appKind, object.GetName())}
	default:
		return d.Base.Parents(object)
	}
}

// Conditions gives an App, which has none, the one condition Deployed.
func (d Driver) Conditions(object *driver.Object) []cluster.Condition {
	if driver.KindOf(object) != appKind {
		return d.Base.Conditions(object)
	}
	if deployed := deployedCondition(object); deployed.Reason != "" {
		return []cluster.Condition{deployed}
	}
	return nil
}

// faults are the release statuses of an App that mean something is wrong. Operators may report others, which count as unknown.
var faults = []string{
	"failed", "not-installed", "values-schema-violation", "validation-failed", "invalid-manifest", "already-exists",
	"chart-pull-failed", "app-not-found", "app-version-not-found", "resource-not-found", "configmap-merge-failed",
	"secret-merge-failed", "index-not-found", "catalog-empty", "unknown-error",
}

const pausedApp = "The App is paused or cordoned on the hub, so it takes no changes"

func isPaused(app *driver.Object) bool {
	return app.GetAnnotations()["app-operator.giantswarm.io/paused"] == "true" || deployedCondition(app).Reason == "cordoned"
}

func deployedCondition(app *driver.Object) cluster.Condition {
	text := func(key string) string { return driver.Field[string](app.Object, "status", "release", key) }
	c := cluster.Condition{Type: "Deployed", Status: "False", Reason: strings.ToLower(text("status")), Message: text("reason")}
	switch {
	case c.Reason == "deployed":
		c.Status = "True"
		c.Tone = cluster.Good
		c.Since, _ = time.Parse(time.RFC3339, text("lastDeployed"))
	case slices.Contains(faults, c.Reason):
		c.Tone = cluster.Bad
	case strings.HasPrefix(c.Reason, "pending-"), c.Reason == "uninstalling":
		c.Tone = cluster.Busy
	default:
		c.Status = "Unknown"
		c.Tone = cluster.Neutral
	}
	return c
}

// Assess takes faults from the App, and readiness from the Cluster: deployed only means that Helm has finished.
func (d Driver) Assess(app *driver.Object, others []*driver.Object) cluster.Health {
	health := cluster.Health{Phase: cluster.Provisioning, Summary: "Waiting for the chart's Cluster to appear"}
	wanted := app.GetAnnotations()[releaseAnnotation]
	running := ""
	inner := driver.FirstOfKind(others, clusterapi.Cluster)
	if inner != nil {
		health = d.Base.Assess(inner, others)
		running = strings.TrimPrefix(inner.GetLabels()[releaseLabel], "v")
	}
	health.Version = cmp.Or(running, wanted, health.Version)
	healthOf := func(phase cluster.Phase, summary string) cluster.Health {
		return cluster.Health{Phase: phase, Summary: summary, Version: health.Version}
	}

	helm := deployedCondition(app)
	available := health.Phase == cluster.Ready || health.Phase == cluster.Updating
	switch {
	case health.Phase == cluster.Deleting:
		return health
	case app.GetDeletionTimestamp() != nil:
		return healthOf(cluster.Deleting, "Waiting for Helm to uninstall the chart")
	case isPaused(app) && (available || health.Phase == cluster.Degraded):
		return healthOf(cluster.Degraded, pausedApp)
	case isPaused(app):
		return healthOf(cluster.Provisioning, pausedApp)
	case inner != nil && clusterapi.IsPaused(inner):
		return health
	case helm.Tone == cluster.Bad && (available || health.Phase == cluster.Degraded):
		return healthOf(cluster.Degraded, describeRelease(helm))
	case helm.Tone == cluster.Bad:
		return healthOf(cluster.Failed, describeRelease(helm))
	case inner == nil && helm.Tone != cluster.Good, helm.Reason == "":
		return healthOf(cluster.Provisioning, describeRelease(helm))
	case !available:
		return health
	case helm.Tone != cluster.Good:
		return healthOf(cluster.Updating, describeRelease(helm))
	case wanted != "" && running != "" && wanted != running:
		return healthOf(cluster.Updating, fmt.Sprintf("Waiting for Helm to move the cluster from release %s to %s", running, wanted))
	}
	return health
}

func describeRelease(helm cluster.Condition) string {
	cause := strings.Join(strings.Fields(helm.Message), " ")
	switch {
	case helm.Reason == "":
		return "Waiting for the hub to pick up the App"
	case helm.Reason == "pending-install":
		return "Helm is installing the chart"
	case helm.Reason == "pending-upgrade":
		return "Helm is applying the change"
	case cause == "":
		return "The App reports " + helm.Reason
	}
	return "The App reports " + helm.Reason + ": " + cause
}
