package giantswarm

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"slipway.dev/slipway/internal/demo/sim"
	"slipway.dev/slipway/internal/demo/sim/capi"
)

const (
	finalizer = "operatorkit.giantswarm.io/app-operator-app"
	// checksumAnnotation on a Cluster stands for Helm's record of what it last installed.
	checksumAnnotation = "demo/values-checksum"
)

func stepApp(s *sim.Step, app *sim.Object) error {
	_, provider, _ := strings.Cut(sim.Text(app, "spec", "name"), "-")
	paused := app.GetAnnotations()["app-operator.giantswarm.io/paused"] == "true"
	if paused || app.GetLabels()["app-operator.giantswarm.io/version"] != "0.0.0" {
		return nil
	}
	cluster := s.Get(capi.Cluster, app.GetNamespace(), app.GetName())
	if cluster != nil && cluster.GetAnnotations()[checksumAnnotation] == "" {
		if sim.Deleting(app) {
			return s.RemoveFinalizer(app, finalizer)
		}
		reason := fmt.Sprintf("Cluster %q exists and cannot be imported into the current release", app.GetName())
		return report(s, app, "already-exists", reason, "")
	}
	if sim.Deleting(app) {
		return uninstall(s, app, cluster)
	}
	if err := s.AddFinalizer(app, finalizer); err != nil {
		return err
	}

	name := sim.Text(app, "spec", "userConfig", "configMap", "name")
	configMap := s.Get(sim.ConfigMap, app.GetNamespace(), name)
	if configMap == nil {
		return report(s, app, "configmap-merge-failed", fmt.Sprintf("config map %q in namespace %q not found", name, app.GetNamespace()), "")
	}
	text := sim.Text(configMap, "data", "values")
	c, err := readChart(s, app, provider, text)
	if err != nil {
		return report(s, app, "configmap-merge-failed", err.Error(), "")
	}
	checksum := fmt.Sprintf("%x", sha256.Sum256([]byte(text+c.release)))
	status := sim.Text(app, "status", "release", "status")
	switch {
	case status == "":
		return report(s, app, "pending-install", "", c.version)
	case c.release != "" && s.Get(Release, "", provider+"-"+c.release) == nil:
		return report(s, app, "failed", fmt.Sprintf("the hub has no Release %s-%s", provider, c.release), c.version)
	case sim.OutcomeOf(app) == sim.Fail:
		reason := `admission webhook "validate.kyverno.svc-fail" denied the request: ` +
			fmt.Sprintf("Cluster %s would exceed the organization's quota of clusters", app.GetName())
		return report(s, app, "failed", reason, c.version)
	case cluster != nil && cluster.GetAnnotations()[checksumAnnotation] != checksum && status != "pending-upgrade":
		return report(s, app, "pending-upgrade", "", c.version)
	}
	if _, err := capi.Provide(s, c.cluster(app, checksum), c.shape()); err != nil {
		return err
	}
	return report(s, app, "deployed", "", c.version)
}

func uninstall(s *sim.Step, app, cluster *sim.Object) error {
	if cluster == nil {
		return s.RemoveFinalizer(app, finalizer)
	}
	if err := report(s, app, "uninstalling", "", sim.Text(app, "status", "version")); err != nil {
		return err
	}
	return s.Delete(cluster)
}

func report(s *sim.Step, app *sim.Object, status, reason, version string) error {
	release := sim.Map{"status": status}
	if reason != "" {
		release["reason"] = reason
	}
	last := sim.Text(app, "status", "release", "lastDeployed")
	if status == "deployed" && sim.Text(app, "status", "release", "status") != status {
		release["lastDeployed"] = time.Now().UTC().Format(time.RFC3339)
	} else if last != "" {
		release["lastDeployed"] = last
	}
	return s.SetStatus(app, sim.Map{"release": release, "version": version, "appVersion": ""})
}
