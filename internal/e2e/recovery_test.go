package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/demo"
	"slipway.dev/slipway/internal/demo/demotest"
	"slipway.dev/slipway/internal/e2e/rig"
)

func TestClustersAreTakenBackAfterTheDatabaseIsLost(t *testing.T) {
	t.Parallel()
	options := demo.Options{Data: t.TempDir()}
	d := demotest.Start(t, options)
	as := func(account string) user { return user{t, d.URL, d.Token(t, account), "acme"} }
	names := orderOnEveryBackEnd(as("acme-dev"), as("acme-admin"))
	update := func(name, patch string) {
		as("acme-admin").deliver(as("acme-dev").submit(fields{"kind": "update", "cluster": name, "labels": fields{"patch": patch}}))
		as("acme-dev").awaitPhase(name, "Ready")
	}
	update("ring0-hub", "1")
	update("ring0-git", "1")
	tip := runGit(t, d.Data.Repository(), "rev-parse", "main")
	manifests := map[string]string{}
	for _, name := range names {
		manifests[name] = as("acme-dev").request(as("acme-dev").cluster(name).LastRequest).Manifests
	}
	d.Stop()
	files, err := filepath.Glob(filepath.Join(options.Data, "slipway.db*"))
	must(t, err)
	for _, file := range files {
		must(t, os.Remove(file))
	}

	d = demotest.Start(t, options)
	admin, second := as("acme-admin"), as("acme-admin2")
	var found apitypes.List[apitypes.ListedCluster]
	eventually(t, &found, func() bool {
		found = decode[apitypes.List[apitypes.ListedCluster]](admin.get("/clusters?q=ring"))
		return len(found.Items) == len(names)
	})
	admin.shell(install(t)).run("slipway recover", 0)
	for _, r := range decode[apitypes.List[apitypes.Request]](admin.get("/requests")).Items {
		second.deliver(r)
	}
	// On a hub, the count of revisions starts again.
	own := func(manifests string) (text string) {
		for _, object := range rig.Objects(t, manifests) {
			annotations := object.GetAnnotations()
			delete(annotations, cluster.RevisionAnnotation)
			unstructured.RemoveNestedField(object.Object, "metadata", "annotations")
			text += fmt.Sprintln(object.Object, annotations)
		}
		return text
	}
	for _, name := range names {
		adopted := admin.request(admin.cluster(name).LastRequest).Manifests
		equal(t, "the manifests of "+name, own(adopted), own(manifests[name]))
		equal(t, name+" is read-only", admin.awaitPhase(name, "Ready").ReadOnly, false)
	}
	equal(t, "the last commit", runGit(t, d.Data.Repository(), "rev-parse", "main"), tip)
	update("ring0-hub", "2")
	update("ring0-git", "2")
}
