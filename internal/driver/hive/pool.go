package hive

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
)

const (
	claimsPath cluster.Path = "clusters"
	sizePath   cluster.Path = "size"
)

func (e *entry) poolObjects() []driver.RenderedObject {
	size, running := e.spares()
	labels := map[string]string{
		"cloud": e.cloud.key, "region": e.text("platform", e.cloud.key, "region"), "vendor": "OpenShift", clusterSetLabel: e.group,
	}
	main := e.mainObject(labels, "10", map[string]any{
		"size":                           size,
		"runningCount":                   running,
		"imageSetRef":                    reference(imageSetOf(e.text(string(versionPath)))),
		"installConfigSecretTemplateRef": reference(e.name + installConfigSuffix),
		"skipMachinePools":               true,
	})
	objects := slices.Concat(
		[]driver.RenderedObject{e.installConfigSecret()},
		e.externalSecrets(e.cloud.account, pullSecret),
		[]driver.RenderedObject{e.clusterSet(), main},
	)
	for _, claim := range e.claims() {
		objects = append(objects, e.claim(e.claimName(claim)))
	}
	return objects
}

// claim leaves out spec.namespace, where Hive records the cluster that it hands over.
func (e *entry) claim(name string) driver.RenderedObject {
	object := driver.NewObject(claimKind, "v1", e.namespace, name, e.placementLabels(claimLabel, name), map[string]any{
		"spec": map[string]any{"clusterPoolName": e.name},
	})
	annotations := argoAnnotations("20")
	annotations[ocmGroup+"/createmanagedcluster"] = "true"
	object.SetAnnotations(annotations)
	return driver.RenderedObject{Object: object, Teardown: destroy}
}

func (e *entry) claims() []string { return driver.Items[string](e.Merged, string(claimsPath)) }

func (e *entry) claimName(claim string) string { return strings.ToLower(claim) + "-" + e.group }

// spares returns how many unclaimed clusters Hive keeps, and how many of them it may keep running.
func (e *entry) spares() (size, running int64) {
	running = int64(len(e.claims()))
	if size, given := e.Merged[string(sizePath)].(int64); given {
		return size, running
	}
	return running, running
}

func (e *entry) checkPool() {
	seen := map[string]bool{}
	for i, claim := range e.claims() {
		switch name := e.claimName(claim); {
		case claim == "":
		case len(validation.IsDNS1123Label(strings.ToLower(claim))) > 0:
			e.problems.Add(claimsPath.Index(i), "must be letters, digits or dashes, with no dash first or last")
		case len(name) > longestName:
			e.problems.Add(claimsPath.Index(i), "is too long: with its group it becomes %s, and the limit is %d characters", name, longestName)
		case seen[name]:
			e.problems.Add(claimsPath.Index(i), "is in the list twice, since claims are named in lower case")
		}
		seen[e.claimName(claim)] = true
	}
	if !e.usesStore() {
		e.problems.WarnIn(cluster.InCredential, "names existing Secrets, which ACM deletes along with the last pool that uses them")
	}
	claimed := int64(len(e.claims()))
	if claimed == 0 && len(e.Spec.Labels) > 0 {
		e.noteLabels("go on the pool's claims, and it has none yet")
	}

	switch size, running := e.spares(); {
	case size < 0:
	case size+claimed == 0:
		e.problems.Warn(sizePath, "leaves the pool with no cluster: add a claim or a spare")
	default:
		running = min(running, size)
		total := count(claimed+running, "cluster")
		cost := fmt.Sprintf("adds to the claims, so the pool keeps %s running: %d claimed and %d spare", total, claimed, running)
		if size > running {
			cost += fmt.Sprintf(", with %d more installed and hibernating", size-running)
		}
		e.problems.Note(sizePath, "%s", cost)
	}
}

func count(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
