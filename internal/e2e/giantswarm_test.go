package e2e

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"slipway.dev/slipway/internal/e2e/rig"
)

func appYAML(namespace, name string) string {
	return fmt.Sprintf(`{apiVersion: application.giantswarm.io/v1alpha1, kind: App, metadata: {namespace: %s, name: %s},
  spec: {catalog: cluster, name: cluster-aws, version: "", namespace: %[1]s, kubeConfig: {inCluster: true}}}`, namespace, name)
}

// addAWSRelease puts a Release on the hub, without which no cluster of that release can be ordered.
func addAWSRelease(t *testing.T, hub *rig.RealHub, number, state string) {
	hub.Apply(t, fmt.Sprintf(`{apiVersion: release.giantswarm.io/v1alpha1, kind: Release, metadata: {name: aws-%s},
  spec: {state: %s, date: "2026-01-01T00:00:00Z", apps: [], components: [{name: cluster-aws, catalog: cluster, version: 7.7.3}]}}`, number, state))
}

// requireConfigMaps simulates the webhook that reads an App's release from its ConfigMap, and refuses the App without one.
func requireConfigMaps(t *testing.T, hub *rig.RealHub) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
			t.Error(err)
			return
		}
		configMaps := hub.Client.Resource(corev1.SchemeGroupVersion.WithResource("configmaps")).Namespace(review.Request.Namespace)
		_, err := configMaps.Get(r.Context(), review.Request.Name+"-userconfig", metav1.GetOptions{})
		review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: err == nil, Result: &metav1.Status{Message: fmt.Sprint(err)}}
		if err := json.NewEncoder(w).Encode(review); err != nil {
			t.Error(err)
		}
	}))
	t.Cleanup(server.Close)
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	hub.Apply(t, fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: apps},
  webhooks: [{name: apps.example.com, admissionReviewVersions: [v1], sideEffects: None, clientConfig: {url: %q, caBundle: %q},
    rules: [{apiGroups: [application.giantswarm.io], apiVersions: ["*"], resources: [apps], operations: [CREATE, UPDATE]}]}]}`,
		server.URL, base64.StdEncoding.EncodeToString(certificate)))
	eventually(t, "a webhook that is not yet called", func() bool {
		_, err := hub.DryRun(t, rig.Objects(t, appYAML("default", "probe"))[0])
		return err != nil && strings.Contains(err.Error(), "probe-userconfig")
	})
}

func TestConformance_AGiantSwarmClusterHasAHubWideNameAndIsAdmittedAfterItsValues(t *testing.T) {
	t.Parallel()
	hub := rig.StartHub(t, corpus(t, "crds", "giantswarm"))
	hub.Apply(t, appYAML("org-elsewhere", "theirs"))
	addAWSRelease(t, hub, "34.5.0", "active")
	requireConfigMaps(t, hub)
	s := startSite(t, hub, "    templates: [\"*\"]\n", "    templates: [\"*\"]\n    credentials: [{name: default, driver: giantswarm, settings: {kind: identity}}]\n")
	dev, globex := s.as("dev"), s.as("globex")
	globex.org = "globex"
	order := func(name, target string) fields {
		return fields{"kind": "create", "cluster": name, "template": "giantswarm-starter", "target": target, "values": "global: {release: {version: 34.5.0}}"}
	}

	for _, target := range []string{"hub", "git"} {
		if reply := dev.post("/requests", order("theirs", target)).expect(http.StatusConflict, "The name is taken"); strings.Contains(reply.body, "elsewhere") {
			t.Errorf("the refusal names another org: %s", reply.body)
		}
	}
	request := dev.submit(order("shop", "hub"))
	if !strings.Contains(request.Unchecked, "App/shop") {
		t.Errorf("the dry run reads %q", request.Unchecked)
	}
	globex.post("/requests", order("shop", "git")).expect(http.StatusConflict, "The name is taken")
	s.as("admin").deliver(request)
}
