package git_test

import (
	"crypto/rand"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
)

// next is the update that follows a plan. The order says what it accepts, if anything.
func (r *repo) next(previous cluster.Plan, order delivery.LayoutInput, object cluster.Object) delivery.Job {
	r.t.Helper()
	order.Previous, order.Plan = previous, cluster.Plan{Operation: cluster.Update, Org: "acme", Cluster: "c1", Objects: []cluster.Object{object}}
	plan, problems := r.LayOut(order)
	if problems.HasBlocker() {
		r.t.Fatal(problems)
	}
	return delivery.Job{RequestID: rand.Text(), Plan: plan, Previous: previous}
}

func (r *repo) find(path string) delivery.FoundCluster {
	r.t.Helper()
	found, err := r.Find(r.t.Context(), delivery.GitAdoptionQuery{Org: "acme", Path: path})
	must(r.t, err)
	return found
}

func (r *repo) adopt(path string, object cluster.Object) cluster.Plan {
	r.t.Helper()
	plan, problems := r.LayOut(delivery.LayoutInput{Plan: cluster.Plan{Operation: cluster.Adopt, Org: "acme", Cluster: "c1", Objects: []cluster.Object{object}}, Found: r.find(path)})
	if problems.HasBlocker() {
		r.t.Fatal(problems)
	}
	return plan
}

func mainObject(value string) cluster.Object {
	object := configMap("c1", value)
	object.Main = true
	return object
}

func TestAnAcceptanceDoesNotBringBackWhatWasUndone(t *testing.T) {
	const file = "clusters/acme/c1/configmap-c1.yaml"
	for _, adopted := range []bool{false, true} {
		r := newRepo(t)
		created := create(r.Target, "c1")
		r.deliver(created, "c1")
		if adopted {
			// With a kustomization that is not Slipway's own, the folder is adopted as anyone else's.
			r.write("clusters/acme/c1/kustomization.yaml", "resources: [configmap-c1.yaml]\n")
			r.push()
			created.Plan = r.adopt("clusters/acme/c1", mainObject("1"))
		}
		r.write(file, mainObject("2").Manifest)
		r.push()
		order := delivery.LayoutInput{Accepts: []cluster.File{{Path: file, Content: r.show(file)}}}
		if adopted {
			order = delivery.LayoutInput{Found: r.find("clusters/acme/c1")}
		}
		acceptance := r.next(created.Plan, order, mainObject("2"))
		r.git("revert", "--no-edit", "HEAD")
		r.git("push", "-q", "origin", "main")
		r.refuses(acceptance, cluster.Conflict, "no longer as this request accepts it")

		r.write(file, mainObject("2").Manifest)
		r.push()
		r.deliver(acceptance, "c1")
		r.deliver(r.next(acceptance.Plan, delivery.LayoutInput{}, mainObject("3")), "c1")
	}
}

func TestAcceptingLeavesAFileThatWasTakenOutOfTheBuild(t *testing.T) {
	const folder = "clusters/acme/old"
	for _, notes := range []string{configMap("notes", "1").Manifest, "# For later\n"} {
		r := newRepo(t)
		r.write(indexFile, "resources: [old]\n")
		r.write(folder+"/kustomization.yaml", "resources: [c1.yaml, notes.yaml]\n")
		r.write(folder+"/c1.yaml", mainObject("1").Manifest)
		r.write(folder+"/notes.yaml", configMap("notes", "1").Manifest)
		r.push()
		adopted := r.adopt(folder, mainObject("1"))
		r.write(folder+"/kustomization.yaml", "resources: [c1.yaml]\n")
		r.write(folder+"/notes.yaml", notes)
		r.push()
		r.deliver(r.next(adopted, delivery.LayoutInput{Found: r.find(folder)}, mainObject("1")), "c1")
		if got := r.show(folder + "/notes.yaml"); got != notes {
			t.Errorf("the file is now %q", got)
		}
	}
}

func TestVariablesThatOnlyTheHubKnowsAreNotTakenForText(t *testing.T) {
	const folder = giantSwarmHome + "/c1"
	r := newGiantSwarmRepo(t)
	r.write(giantSwarmHome+"/kustomization.yaml", "resources: [c1.yaml]\n")
	r.write(folder+".yaml", "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nspec:\n  path: "+folder+"\n  postBuild: {substituteFrom: [{kind: Secret, name: settings}]}\n")
	r.write(folder+"/kustomization.yaml", "resources: [c1.yaml]\n")
	r.write(folder+"/c1.yaml", mainObject("1").Manifest)
	r.push()
	adopted, variable := r.adopt(folder, mainObject("1")), mainObject("${region}")
	plan := cluster.Plan{Operation: cluster.Update, Org: "acme", Cluster: "c1", Objects: []cluster.Object{variable}}
	if _, problems := r.LayOut(delivery.LayoutInput{Plan: plan, Previous: adopted}); !problems.HasBlocker() || !strings.Contains(problems[0].Message, "Flux would replace") {
		t.Errorf("writing a variable gives %v", problems)
	}
	r.write(folder+"/c1.yaml", variable.Manifest)
	r.push()
	_, err := r.Find(t.Context(), delivery.GitAdoptionQuery{Org: "acme", Path: folder})
	wantError(t, err, cluster.Conflict, "cannot fill in")
}

func TestAGiantSwarmAdoptionReadsNothingAboveTheOrgsFolder(t *testing.T) {
	r := newGiantSwarmRepo(t)
	for _, name := range []string{".yaml", "..yaml", "...yaml"} {
		_, err := r.Find(t.Context(), delivery.GitAdoptionQuery{Org: "acme", Path: giantSwarmHome + "/" + name})
		wantError(t, err, cluster.Invalid, "cannot be a cluster's folder")
	}
}
