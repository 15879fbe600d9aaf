package editor_test

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/usecasetest"
	"slipway.dev/slipway/internal/values"
)

func capiManifest(name, labels string) string {
	return fmt.Sprintf(`apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: %s, labels: {%s}}
spec:
  topology: {classRef: {name: starter}, version: v1.34.1}
`, name, labels)
}

func k0rdentManifest(name, labels, services string) string {
	return fmt.Sprintf(`apiVersion: k0rdent.mirantis.com/v1beta1
kind: ClusterDeployment
metadata: {name: %s, labels: {%s}}
spec:
  credential: demo
  config: {region: us-east-2}
%s`, name, labels, services)
}

func TestASecondPasteOfManifestsReplacesTheFirstAndKeepsWhatWasTyped(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		f := openNew(t, p, "k0rdent-aws")
		f.post("values", k0rdentManifest("first", "team: a, tier: gold, zone: x", "  serviceSpec: {services: [{name: ingress, template: nginx}]}\n"))
		expect.Contains(t, f.Spec.Options, "ingress")
		f.post("labels:tier", "typed")
		f = f.reopened()
		f.post("values", k0rdentManifest("second", "team: b", ""))
		expect.Equal(t, "the name", f.Spec.Name, "second")
		expect.Equal(t, "the labels", f.Spec.Labels, map[string]string{"team": "b", "tier": "typed"})
		expect.Equal(t, "the first one's service stays", strings.Contains(f.Spec.Options, "ingress"), false)
	}, "k0rdent")
}

func TestAFieldThatIsEditedJustAfterAPasteOfManifestsReachesTheValues(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		f := openNew(t, p, starter)
		f.post("values", capiManifest("c", ""), replicas, "3")
		expect.Contains(t, f.Values.Text, "v1.34.1", three)
		expect.Equal(t, "reviewable", f.Reviewable(), true)
	})
}

func TestANameThatIsTypedInTheYAMLFollowsIt(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		f := openNew(t, p, "giantswarm-starter")
		for _, name := range []string{"s", "shop"} {
			f.post("values", "global:\n  metadata:\n    name: "+name+"\n", "typing", "true")
		}
		f.post("values", "global: [\n")
		expect.Equal(t, "the name", f.Spec.Name, "shop")
	}, "giantswarm")
}

func hiveManifests(name, secretData string) string {
	return fmt.Sprintf(`apiVersion: hive.openshift.io/v1
kind: ClusterDeployment
metadata: {name: %[1]s, namespace: %[1]s}
spec:
  clusterName: %[1]s
  baseDomain: example.com
  platform: {aws: {region: us-east-1}}
  provisioning:
    imageSetRef: {name: img4.20.24-multi-appsub}
    installConfigSecretRef: {name: %[1]s-install-config}
---
apiVersion: v1
kind: Secret
metadata: {name: %[1]s-install-config, namespace: %[1]s}
%[2]s
---
apiVersion: v1
kind: Secret
metadata: {name: %[1]s-aws, namespace: %[1]s}
stringData: {aws_key: hunter2}
---
`, name, secretData)
}

func TestAClusterThatIsPickedFromSeveralKeepsItsInstallConfig(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		const config = "apiVersion: v1\nplatform: {aws: {region: us-east-1}}\ncontrolPlane:\n  name: master\n  replicas: 3\n  platform:\n    aws:\n      type: m7i.4xlarge\npullSecret: hunter2\n"
		plain := "stringData:\n  install-config.yaml: |\n    " + strings.ReplaceAll(config, "\n", "\n    ")
		encoded := "data:\n  install-config.yaml: " + base64.StdEncoding.EncodeToString([]byte(config))
		list := openNew(t, p, "hive-deployment")
		list.post("values", hiveManifests("east", plain)+hiveManifests("west", encoded))
		expect.Equal(t, fmt.Sprint("the clusters to pick from, beside ", list.Problems, list.Notes), len(list.Found), 2)
		expect.Equal(t, "a secret is shown", strings.Contains(list.Values.Text, "hunter2"), false)
		for _, found := range list.Found {
			picked := *list
			picked.post("pick", fmt.Sprint(found.Pick))
			expect.Contains(t, picked.Values.Text, "m7i.4xlarge")
			expect.Equal(t, "it shares the list's draft", picked.Stored.ID == list.Stored.ID, false)
		}
	}, "hive")
}

func TestInputOverTheLimitLeavesAClustersValuesAsTheyAre(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Apply(p.Create("c", usecasetest.HubTarget, "controlPlane.replicas=3"))
		huge := "# " + strings.Repeat("x", values.MaxBytes) + "\n"
		f := openForm(t, p, p.Update("c"))
		for _, add := range []func(){func() { f.post("values", huge) }, func() { f.upload(huge) }} {
			add()
			f.expectValues(three)
			expect.Contains(t, f.Notes, "was not taken", "1 MiB")
			expect.Equal(t, "reviewable", f.Reviewable(), false)
		}
		f.post("values", three+"version: [\n")
		f.post("values", huge)
		f.expectValues(three + "version: [\n")
	})
}

func TestAnUploadKeepsItsCommentsAndThoseOfTheText(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		const file = "# Our shop\ncontrolPlane: # etcd too\n  # An odd number\n  replicas: 5 # for quorum\n\n# Pinned\nversion: v1.34.1\n# The end\n"
		f := openNew(t, p, starter)
		f.post("values", "# Typed\n"+three)
		f.upload(file)
		f.upload(file)
		for _, comment := range []string{"Typed", "Our shop", "etcd too", "An odd number", "for quorum", "Pinned", "The end"} {
			expect.Equal(t, comment+" in\n"+f.Values.Text, strings.Count(f.Values.Text, "# "+comment), 1)
		}
		expect.Contains(t, f.Values.Text, "  # An odd number\n  replicas: 5")
	})
}

func TestLinesAreThoseOfTheTextOnThePage(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		const text = "password: hunter2\ncontrolPlane:\n  replicas: many\n"
		lineOfProblem := func(f *tab) int {
			for _, problem := range f.Problems {
				if problem.Path == "controlPlane.replicas" {
					return problem.Line
				}
			}
			return 0
		}
		f := openNew(t, p, starter)
		f.post("values", text, "typing", "true")
		expect.Equal(t, "the line while it is typed", lineOfProblem(f), 3)
		expect.Equal(t, "notes that outlast the typing", f.HiddenFields()["note"], nil)
		f.post("values", text)
		expect.Equal(t, "the line once the secret is gone", lineOfProblem(f), 2)
		f.post("values", "version: [\ntoken: hunter2\n")
		expect.Contains(t, f.Notes, "line 2")
	})
}

func TestALinkFillsInTheForm(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		p.Submit(p.Create("original", usecasetest.GitTarget, "controlPlane.replicas=3"))
		f := openNew(t, p, starter)
		page, err := f.service.Open(t.Context(), f.form, url.Values{"from": {"original"}, "set": {"version=v1.34.1"}})
		expect.NoError(t, err)
		expect.Equal(t, "the copy", page.Spec.Name+page.Spec.Target+page.Values.Text, "git"+three+"version: v1.34.1\n")
	})
}
